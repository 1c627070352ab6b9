#include "base/text.hpp"

#include <gmock/gmock.h>

namespace shadergen::tool {
namespace {

TEST(Text, AGlobMatchesWholeNames) {
  EXPECT_TRUE(glob_match("conv*_h?lf", "conv2d_x_half"));
  EXPECT_TRUE(glob_match("*", ""));
  EXPECT_TRUE(glob_match("*ab", "aaab"));
  EXPECT_FALSE(glob_match("conv", "conv2d"));
  EXPECT_FALSE(glob_match("*a?", "ba"));
}

TEST(Text, OnlyANearNameIsSuggested) {
  EXPECT_EQ(did_you_mean("DTPYE", {"STORAGE", "DTYPE"}), "; did you mean 'DTYPE'?");
  EXPECT_EQ(did_you_mean("banana", {"STORAGE", "DTYPE"}), "");
}

}  // namespace
}  // namespace shadergen::tool
