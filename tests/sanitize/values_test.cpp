// What lavapipe cannot be asked about, against values that are worked out here.
#include <cmath>

#include "frontend/glsl/glsl.hpp"
#include "sanitize/code/small_floats.hpp"
#include "sanitize/kernel.hpp"

namespace shadergen::tool::sanitize {
namespace {

TEST(SmallFloats, EveryHalfSurvivesAndEveryTieRoundsAsHalfDoes) {
  for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
    ASSERT_EQ(to_half(from_half(bits)), bits);
    if ((bits & 0x7fff) >= 0x7c00) continue;
    const float next =
        (bits & 0x7fff) == 0x7bff ? from_half(bits) * (65536.0F / 65504) : from_half(bits + 1);
    const float tie = (from_half(bits) + next) / 2;
    for (const float value : {std::nextafter(tie, 0.0F), tie, std::nextafter(tie, next)}) {
      ASSERT_EQ(to_half(round_half(value)), Half(value).bits) << value;
    }
  }
}

TEST(SmallFloats, EightAndFourBitsHaveTheirStandardValues) {
  for (uint32_t bits = 0; bits <= 0xff; ++bits) {
    EXPECT_EQ(to_e4m3(from_e4m3(bits)), bits);
    EXPECT_EQ(to_e5m2(from_half(bits << 8)), bits);
    EXPECT_EQ(to_e2m1(from_e2m1(bits % 16)), bits % 16);
  }
  EXPECT_EQ(from_e4m3(0x7e), 448);
  EXPECT_EQ(from_e4m3(1), 0x1p-9F);
  EXPECT_EQ(from_e2m1(15), -6);
  EXPECT_EQ(from_e2m1(to_e2m1(2.5F)), 2);
}

TEST(Values, IntegerDotProductsSaturate) {
  if (!glsl_has_extension("GL_EXT_integer_dot_product")) GTEST_SKIP() << "this glslang has none";
  Trial trial = kernel(1, "", R"(int packed = int(y[0]);
    y[1] = dotPacked4x8EXT(packed, packed); y[2] = dotPacked4x8EXT(y[0], y[0]);
    y[3] = dotPacked4x8AccSatEXT(packed, packed, 0x7ffffffe);)");
  EXPECT_THAT(trial.input({0xff020304, 0, 0, 0}).run(), IsEmpty());
  EXPECT_THAT(trial.values(0), ElementsAre(0xff020304, 30, 255 * 255 + 29, 0x7fffffff));
}

TEST(Values, SamplersFilterWrapAndBlendLevels) {
  const auto sampled = [](Sampler sampler, float u, float lod) {
    Trial trial =
        kernel(1, "layout(binding = 1) uniform sampler1D line;",
               fmt::format("y[0] = floatBitsToUint(textureLod(line, {:f}, {:f}).x);", u, lod));
    trial.output(1)
        .input<float>({10, 20, 100})
        .as_image({Format::r32f, ImageShape::d1, {2, 1, 1}, 1, 2}, sampler);
    EXPECT_THAT(trial.run(), IsEmpty());
    return trial.values<float>(0)[0];
  };
  EXPECT_EQ(sampled({.linear = true}, 0.375F, 0), 12.5F);
  EXPECT_EQ(sampled({.address = {AddressMode::repeat}}, 1.25F, 0), 10);
  EXPECT_EQ(sampled({.address = {AddressMode::mirrored_repeat}}, 1.25F, 0), 20);
  EXPECT_EQ(sampled({.address = {AddressMode::clamp_to_border}, .border = {7}}, -0.25F, 0), 7);
  EXPECT_EQ(sampled({}, 0.25F, 0.75F), 100);
  EXPECT_EQ(sampled({.linear_between_levels = true}, 0.25F, 0.5F), 55);
}

}  // namespace
}  // namespace shadergen::tool::sanitize
