#include <cmath>

#include "harness.hpp"

namespace shadergen::reference {
namespace {

constexpr ops::Medium kMedia[] = {ops::Medium::buffer, ops::Medium::texture};

TEST(Pad, EveryKernelIsLaunchedRightlyOnRandomShapes) {
  Dice dice(3);
  const auto margins = [&] { return ops::Margins{dice(0, 5), dice(0, 3)}; };
  std::set<std::string> ran;
  for (int round = 0; round < rounds(8); ++round) {
    ops::PadShape shape{
        {dice(1, 3), dice(1, 21), dice(1, 19), dice(1, 35)}, margins(), margins(), margins()};
    shape.c.before = round % 8;
    for (const ops::Medium medium : kMedia) {
      ran.merge(check_every_kernel(Pad{shape, medium}, kTypes[round / 4 % 2], {}, &dice));
    }
  }
  if (testing::Test::IsSkipped()) return;
  EXPECT_THAT(ran, testing::IsSupersetOf({"pad_buffer_float", "pad_buffer_half",
                                          "pad_texture_float", "pad_texture_half"}));
}

TEST(Pad, AnEmptyInputGivesOnlyMargins) {
  for (const ops::Medium medium : kMedia) {
    check_every_kernel(Pad{{{2, 0, 3, 3}, {1, 2}, {}, {1, 0}}, medium}, Scalar::f32);
    check_every_kernel(Pad{{{2, 5, 0, 3}, {1, 0}, {2, 1}, {}}, medium}, Scalar::f32);
    check_every_kernel(Pad{{{2, 5, 3, 0}, {}, {}, {2, 1}}, medium}, Scalar::f32);
    check_every_kernel(Pad{{{0, 2, 3, 3}, {1, 2}}, medium}, Scalar::f32);
  }
}

TEST(Pad, RoundsTheValueToF16AsTheHostDoes) {
  Device& device = test_device();
  if (skips_without(device, {"storageBuffer16BitAccess"})) return;
  const auto y = device.buffer<Half>(1);
  // Subnormals, ties at both ends of the range, and what lies past the largest number.
  for (const float value : {0.1F, -0.0F, 1e-40F, 0x1p-25F, 0x1.8p-24F, 0x1.000002p-25F, -1e-6F,
                            0x1.ffcp-15F, 0x1.002p0F, 65519.0F, 65520.0F, -1e30F, -INFINITY, NAN}) {
    Commands commands = device.record();
    ops::pad(device, commands, {{1, 0, 1, 1}, {1, 0}}, value, device.buffer<Half>(0), y);
    commands.submit().wait();
    EXPECT_EQ(device.download(y)[0].bits, Half(value).bits) << value;
  }
}

TEST(Pad, AnF16TextureTakesInfinitiesAndNans) {
  Device& device = test_device();
  if (skips_on_swiftshader(device, "stores infinities and NaNs in rgba16f wrongly")) return;
  const Image x = device.image({Format::rgba16f, ImageShape::d3, {1, 1, 1}});
  const Image y = device.image({Format::rgba16f, ImageShape::d3, {1, 1, 1}});
  device.upload(std::array<Half, 4>{INFINITY, NAN}, x);
  Commands commands = device.record();
  ops::pad(device, commands, {{1, 2, 1, 1}, {1, 0}}, -INFINITY, x, y);
  commands.submit().wait();
  const std::vector<Half> texel = device.download<Half>(y);
  EXPECT_THAT(std::vector<float>(texel.begin(), texel.end()),
              testing::ElementsAre(-INFINITY, INFINITY, testing::IsNan(), 0));
}

// Lavapipe keeps subnormals and NaNs in floats too, so results alone could not show this.
TEST(Pad, MovesBuffersAsIntegers) {
  for (const char* name : {"pad_buffer_float", "pad_buffer_half"}) {
    for (const BindingInfo& binding : ops::find_kernel(name)->bindings)
      EXPECT_EQ(facts(binding.scalar).kind, 'u') << name;
  }
}

TEST(Pad, RefusesATextureOfTheWrongSize) {
  Device& device = test_device();
  const ops::PadShape shape{{1, 4, 2, 2}, {1, 0}};
  const ImageOptions options{Format::rgba32f, ImageShape::d3, {2, 2, 1}};
  Commands commands = device.record();
  expect_refusal(
      [&] { ops::pad(device, commands, shape, 0, device.image(options), device.image(options)); },
      "pad: y is 2x2x1 texels, and its shape 2x2x2");
}

TEST(Pack, EveryKernelIsLaunchedRightlyOnRandomShapes) {
  Dice dice(4);
  std::set<std::string> ran;
  for (int round = 0; round < rounds(12); ++round) {
    const ops::PackShape shape{{dice(1, 38), dice(1, 30), dice(1, 5), dice(1, 7)},
                               round % 2 == 0 ? ops::PackLayout::wide : ops::PackLayout::tall,
                               round / 2 % 2 == 0};
    for (const Scalar type : kTypes) ran.merge(check_every_kernel(shape, type, {}, &dice));
  }
  if (testing::Test::IsSkipped()) return;
  EXPECT_THAT(ran, testing::IsSupersetOf({"pack_float", "pack_half", "pack_float_transposed",
                                          "pack_half_transposed"}));
}

TEST(Pack, RefusesAnImageOfAnotherFormat) {
  Device& device = test_device();
  Commands commands = device.record();
  const Image image = device.image({Format::rgba8, ImageShape::d2, {4, 1}});
  expect_refusal([&] { ops::pack(device, commands, {}, device.buffer<float>(4), image); },
                 "pack: y must be a 2D image of rgba32f or rgba16f");
}

}  // namespace
}  // namespace shadergen::reference
