// What Windows lacks.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "platform/process.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

TEST(Files, D5_ALinkIsWrittenThroughEvenIfItDangles) {
  const Scratch dir;
  fs::create_symlink("second", dir / "first");
  fs::create_symlink("new/target", dir / "second");
  for (const char* bytes : {"one", "two"}) {
    write_file(dir / "first", bytes);
    EXPECT_EQ(dir.read("new/target"), bytes);
  }
  fs::create_symlink("loop", dir / "loop");
  EXPECT_THAT(error_of([&] { write_file(dir / "loop", "x"); }), testing::HasSubstr("cannot write"));
}

TEST(Files, D5_AFifoIsWrittenThrough) {
  const Scratch dir;
  ASSERT_EQ(mkfifo((dir / "fifo").c_str(), 0600), 0);
  const int reader = open((dir / "fifo").c_str(), O_RDONLY | O_NONBLOCK);
  write_if_changed(dir / "fifo", "abc");
  std::string got(3, '\0');
  EXPECT_EQ(read(reader, got.data(), got.size()), 3);
  EXPECT_EQ(got, "abc");
  close(reader);
}

TEST(Files, D5_PermissionsAreKept) {
  const Scratch dir;
  fs::permissions(dir.write("private", "one"), fs::perms::owner_all);
  write_file(dir / "private", "two");
  EXPECT_EQ(fs::status(dir / "private").permissions(), fs::perms::owner_all);
}

TEST(ChildProcess, TellsTheSignalThatEndedIt) {
  const ExitStatus killed = ChildProcess({{"sh", "-c", "kill -9 $$"}}).wait();
  EXPECT_EQ(killed.code, 128 + SIGKILL);
  EXPECT_THAT(killed.signal, testing::StartsWith("Killed"));
}

TEST(CommandText, QuotesWhatAShellWouldRead) {
  EXPECT_EQ(command_text({"a/b.yaml", "-DX=1", "", "it's $x"}),
            R"(a/b.yaml -DX=1 '' 'it'\''s $x')");
}

}  // namespace
}  // namespace shadergen::tool
