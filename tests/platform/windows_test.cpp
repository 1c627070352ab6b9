// What only Windows has.
#include <gmock/gmock.h>

#include <future>

#include "platform/bare/windows/win32.hpp"
#include "platform/process.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

// As a compiler opens it, which lets nobody remove or replace it meanwhile.
win32::Handle held_open(const fs::path& path, DWORD shared = FILE_SHARE_READ) {
  return win32::Handle(
      CreateFileW(path.c_str(), GENERIC_READ, shared, nullptr, OPEN_EXISTING, 0, nullptr));
}

TEST(Windows, TextHasForwardSlashesAndKeepsItsRoot) {
  EXPECT_EQ(path_text(R"(C:\a/é\c)"), "C:/a/é/c");
  EXPECT_EQ(path_text(R"(\\server\share\a)"), "//server/share/a");
  EXPECT_EQ(path_text(R"(\\?\C:\a)"), "C:/a");
  EXPECT_EQ(path_text(R"(\\?\UNC\server\share)"), "//server/share");
}

TEST(Windows, AFileThatIsHeldForAMomentIsReplacedAfterIt) {
  const Scratch dir;
  auto holder = std::async(std::launch::async, [file = held_open(dir.write("a", "one"))]() mutable {
    Sleep(100);
    file = {};
  });
  write_file(dir / "a", "two");
  EXPECT_EQ(dir.read("a"), "two");
}

TEST(Windows, AFileThatIsNotSharedForAMomentIsReadAfterIt) {
  const Scratch dir;
  auto holder =
      std::async(std::launch::async, [file = held_open(dir.write("a", "1"), 0)]() mutable {
        Sleep(100);
        file = {};
      });
  EXPECT_EQ(try_read_file(dir / "a"), "1");
}

TEST(Windows, AFileThatStaysHeldIsAnErrorAndStaysWhole) {
  const Scratch dir;
  const win32::Handle file = held_open(dir.write("a", "one"));
  EXPECT_THAT(error_of([&] { write_file(dir / "a", "two"); }), testing::HasSubstr("cannot write"));
  EXPECT_EQ(dir.read("a"), "one");
  EXPECT_EQ(std::distance(fs::directory_iterator(dir.root()), {}), 1);
}

TEST(Windows, AReadOnlyFileIsReplacedAndStaysSo) {
  const Scratch dir;
  SetFileAttributesW(dir.write("a", "one").c_str(), FILE_ATTRIBUTE_READONLY);
  write_file(dir / "a", "two");
  EXPECT_EQ(dir.read("a"), "two");
  EXPECT_EQ(status_of(dir / "a").access.permissions, DWORD{FILE_ATTRIBUTE_READONLY});
  EXPECT_FALSE(remove_file(dir / "a"));
}

TEST(Windows, LetterCaseDoesNotMakeAnotherFile) {
  const Scratch dir;
  dir.write("Folder/Name.h", "");
  EXPECT_EQ(file_id(dir / "FOLDER/name.H"), file_id(dir / "Folder/Name.h"));
  EXPECT_EQ(name_on_disk(dir / "FOLDER/name.H"), "Name.h");
}

TEST(Windows, DevicesAreNoFiles) {
  for (const char* name : {"aux.hpp", "spv/CON.spv", "nul/a", "com1", "a:b", "a?", "a."}) {
    EXPECT_FALSE(can_name_a_file(name)) << name;
  }
  EXPECT_TRUE(can_name_a_file("auxiliary/conv.com1"));
  EXPECT_EQ(error_of([] { write_file("NUL", "gone"); }), "no error");
}

TEST(Windows, ThreadsTakeSlotsFromAJobserversSemaphoreAndGiveThemBack) {
  const std::string name = "slots-" + unique_name();
  const win32::Handle slots(CreateSemaphoreW(nullptr, 2, 9, win32::wide(name).c_str()));
  ChildProcess child(
      {{SHADERGEN_CHILD, "threads"}, {{"MAKEFLAGS", "-j --jobserver-auth=" + name}}});
  EXPECT_EQ(child.wait().code, 3);
  LONG left = 0;
  ReleaseSemaphore(slots.get(), 1, &left);
  EXPECT_EQ(left, 2);
}

TEST(Windows, ACrashIsNamed) {
  EXPECT_EQ(ChildProcess({{SHADERGEN_CHILD, "crash"}}).wait().signal, "Access violation");
}

TEST(CommandText, QuotesWhatAShellWouldRead) {
  EXPECT_EQ(command_text({"a/b.yaml", "", R"(say "x"\)"}), R"(a/b.yaml "" "say \"x\"\\")");
}

}  // namespace
}  // namespace shadergen::tool
