#include "base/files.hpp"

#include <gmock/gmock.h>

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

TEST(Files, ASourcePastTheLimitIsRefused) {
  const Scratch dir;
  fs::resize_file(dir.write("big", ""), kMaxSourceBytes + 1);
  EXPECT_THAT(error_of([&] { read_source(dir / "big"); }), testing::HasSubstr("limit of 16 MiB"));
}

}  // namespace
}  // namespace shadergen::tool
