#include "platform/files.hpp"

#include <gmock/gmock.h>

#include "platform/file_clock.hpp"
#include "platform/folders.hpp"
#include "platform/parallel.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

TEST(Files, AnUnchangedFileIsNotWrittenAgain) {
  const Scratch dir;
  EXPECT_TRUE(write_if_changed(dir / "a/b/c", "one"));
  EXPECT_FALSE(write_if_changed(dir / "a/b/c", "one"));
  EXPECT_TRUE(write_if_changed(dir / "a/b/c", "two"));
  EXPECT_EQ(dir.read("a/b/c"), "two");
}

TEST(Files, AFailedWriteLeavesNoTemporaryFile) {
  const Scratch dir;
  dir.write("folder/inner", "");
  EXPECT_THAT(error_of([&] { write_file(dir / "folder", "x"); }),
              testing::HasSubstr("cannot write the file"));
  EXPECT_EQ(std::distance(fs::directory_iterator(dir.root()), {}), 1);
}

TEST(Files, APathMayBeLongAndHoldAnyLetters) {
  const Scratch dir;
  fs::path folder = dir / "é 日本 😀";
  for (int i = 0; i < 6; ++i) folder /= std::string(100, 'x');
  for (const char* bytes : {"one", "\r\n\x1a\n"}) {
    write_file(folder / "ü.h", bytes);
    EXPECT_EQ(read_file(folder / "ü.h"), bytes);
  }
  std::error_code error;
  const std::vector<FolderEntry> entries = folder_entries(folder, error);
  ASSERT_EQ(entries.size(), 1U);
  EXPECT_EQ(path_text(entries[0].path.filename()), "ü.h");
  EXPECT_EQ(real_path(folder / "absent/../ü.h"), real_path(folder) / "ü.h");
  remove_folder(dir / "é 日本 😀");
  EXPECT_TRUE(remove_empty_folder(dir.root()));
}

TEST(Files, DatesKeepFractionsOfASecond) {
  const Scratch dir;
  const FileTime date(std::chrono::microseconds(1'700'000'000'123'456));
  EXPECT_FALSE(set_file_date(dir.write("a", ""), date));
  EXPECT_EQ(status_of(dir / "a").date, date);
}

TEST(Files, AMomentBetweenWritesLiesBetweenTheirDates) {
  const Scratch dir;
  for (int i = 0; i < 20; ++i) {
    const FileTime before = status_of(dir.write("a", "x")).date;
    const FileTime moment = moment_between_writes();
    EXPECT_LE(before, moment);
    EXPECT_LT(moment, status_of(dir.write("a", "x")).date);
  }
}

TEST(Files, AppendsOfManyThreadsStayWhole) {
  const Scratch dir;
  parallel_for(40, 4, [&](size_t i) {
    append_to_file(dir / "a", std::string(1000, static_cast<char>('A' + i)));
  });
  const std::string all = dir.read("a");
  ASSERT_EQ(all.size(), 40'000U);
  for (size_t at = 0; at < all.size(); at += 1000) {
    EXPECT_EQ(all.substr(at, 1000), std::string(1000, all[at]));
  }
}

TEST(FolderLock, HasOneHolderUnderAnyNameOfTheFolder) {
  const Scratch dir;
  dir.write("out/count", "0");
  parallel_for(40, 4, [&](size_t i) {
    const FolderLock lock(dir / (i % 2 == 0 ? "out" : "out/../out"));
    dir.write("out/count", std::to_string(std::stoi(dir.read("out/count")) + 1));
  });
  EXPECT_EQ(dir.read("out/count"), "40");
}

TEST(Files, ASourcePastTheLimitIsRefused) {
  const Scratch dir;
  fs::resize_file(dir.write("big", ""), kMaxSourceBytes + 1);
  EXPECT_THAT(error_of([&] { read_source(dir / "big"); }), testing::HasSubstr("limit of 16 MiB"));
}

}  // namespace
}  // namespace shadergen::tool
