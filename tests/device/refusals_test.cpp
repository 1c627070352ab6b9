#include <fmt/format.h>

#include "device/common.hpp"
#include "support/regex.hpp"

namespace shadergen {
namespace {

class Refusals : public DeviceTest {
 protected:
  template <typename A>
  std::string refusal(const TypedKernel<A>& kernel, const std::type_identity_t<A>& arguments,
                      const Grid& grid = Groups{1}) {
    return refusal_of([&] { commands.dispatch(kernel, arguments, grid); });
  }
  // Whatever was refused has left nothing that the layer minds.
  void TearDown() override { commands.submit().wait(); }

  static auto names_both(uint64_t needed, uint64_t allowed) {
    return AllOf(HasSubstr(fmt::format("needs {} ", needed)),
                 HasSubstr(fmt::format("allows {} ", allowed)));
  }

  const VkPhysicalDeviceLimits& limits = device.info().limits();
  const Buffer<float> floats = device.buffer<float>(256);
  Commands commands = device.record();
};

TEST_F(Refusals, ALimitIsNamedWithBothNumbers) {
  const auto tiled = kernels::tiled::get();
  const uint64_t groups = limits.maxComputeWorkGroupCount[1];
  EXPECT_THAT(refusal(tiled, {.y = floats}, Groups{1, groups + 1}), names_both(groups + 1, groups));
  EXPECT_THAT(refusal(tiled, {.y = floats}, Threads{-1}), HasSubstr("maxComputeWorkGroupCount"));
  const uint32_t wide = limits.maxComputeWorkGroupSize[0];
  EXPECT_THAT(refusal(tiled, {.y = floats, .spec = {.local_size_x = wide + 1}}),
              AllOf(names_both(wide + 1, wide), HasSubstr("threads along x")));
  EXPECT_THAT(refusal(tiled, {.y = floats, .spec = {.local_size_x = 128, .local_size_y = 128}}),
              names_both(16384, limits.maxComputeWorkGroupInvocations));
  EXPECT_THAT(refusal(tiled, {.y = floats, .spec = {.local_size_x = 0}}),
              HasSubstr("size of zero"));
  EXPECT_THAT(refusal(tiled, {.y = floats, .spec = {.TILE = 100'000}}),
              names_both(800'000, limits.maxComputeSharedMemorySize));
  const auto pushy = glsl(
      "layout(push_constant) uniform P { float p[2000]; };"
      "layout(binding = 0) buffer Y { float y; }; void main() { y = p[1999]; }");
  EXPECT_THAT(refusal_of([&] { device.prepare(pushy.kernel()); }),
              names_both(8000, limits.maxPushConstantsSize));
}

TEST(Features, ADeviceWithoutHalfSaysSo) {
  namespace op = kernels::scale;
  Device device(options_without({"shaderFloat16"}));
  EXPECT_FALSE(device.info().has("shaderFloat16"));
  EXPECT_TRUE(device.supports(op::named("scale_float")));
  EXPECT_FALSE(device.supports(op::named("scale_half")));
  const auto x = device.buffer<Half>(4);
  EXPECT_THAT(refusal_of([&] {
                device.record().dispatch(op::named("scale_half"), {.x = x, .y = x}, Threads{4});
              }),
              MatchesRegex("scale_half needs shaderFloat16.*, which the device lacks"));
  EXPECT_THAT(refusal_of([&] { device.info().has("shaderFloat17"); }),
              HasSubstr("knows no device feature"));
}

TEST(Features, OneThatNeedsAnotherGoesWithIt) {
  EXPECT_FALSE(
      Device(options_without({"variablePointersStorageBuffer"})).info().has("variablePointers"));
}

TEST(Features, EachDeviceThatIsTurnedDownHasItsReason) {
  EXPECT_THAT(
      refusal_of([] { Device({.required = {"shaderFloat16"}, .disabled = {"shaderFloat16"}}); }),
      HasSubstr("it lacks shaderFloat16"));
  EXPECT_THAT(refusal_of([] { Device({.device = "abacus"}); }),
              HasSubstr("'abacus' was asked for"));
  EXPECT_EQ(std::ranges::count(list_devices(), "", &DeviceInfo::turned_down), 1);
}

TEST_F(Refusals, ABadResourceIsNamedByItsBinding) {
  const auto scale = kernels::scale::get();
  EXPECT_EQ(refusal(scale, {.x = floats}),
            "scale_float: binding 'y' (storage buffer) is not bound");
  EXPECT_THAT(
      refusal(scale, {.x = floats.slice(1, 8), .y = floats}),
      HasSubstr("'x' (storage buffer) starts at byte 4, and the device needs a multiple of"));
  EXPECT_THAT(refusal(scale, {.x = floats, .y = floats.as<Half>()}),
              HasSubstr("'y' (storage buffer) holds f32, and was given a buffer of f16"));
  Device other;
  EXPECT_THAT(refusal(scale, {.x = other.buffer<float>(1), .y = floats}),
              HasSubstr("of another device"));
  EXPECT_THAT(
      refusal(scale, {.x = device.adopt(floats.handle(), 16, VK_BUFFER_USAGE_TRANSFER_SRC_BIT),
                      .y = floats}),
      HasSubstr("'x' (storage buffer) was given a buffer adopted without that usage"));
  EXPECT_THAT(refusal(kernels::tiled::get(), {.y = floats.as<std::byte>().slice(0, 3)}),
              HasSubstr("'y' (storage buffer) needs 4 bytes, and was given 3"));

  const auto paint = kernels::paint::get();
  const Image volume = device.image({Format::rgba32f, ImageShape::d3});
  EXPECT_THAT(refusal(paint, {.volume = volume, .base = floats.as<std::byte>().slice(0, 2)}),
              HasSubstr("'base' (uniform buffer) needs 4 bytes, and was given 2"));
  EXPECT_THAT(refusal(paint, {.volume = volume, .base = floats.slice(1, 1)}),
              HasSubstr("'base' (uniform buffer) starts at byte 4"));
  NamedArguments by_value(paint);
  by_value.bind("volume", volume).bind("base", Uniform<Half>(Half(1)));
  EXPECT_THAT(refusal_of([&] { commands.dispatch(by_value, Groups{1}); }),
              HasSubstr("'base' (uniform buffer) needs 4 bytes, and was given 2"));
  EXPECT_THAT(
      refusal(paint, {.volume = device.image({Format::rgba16f, ImageShape::d3}), .base = 1.0F}),
      HasSubstr("'volume' (storage image) is declared rgba32f, and was given rgba16f"));
  EXPECT_THAT(refusal(paint, {.volume = device.image({}), .base = 1.0F}),
              HasSubstr("is 3D, and was given a 2D image"));
  EXPECT_THAT(refusal(kernels::sample::get(),
                      {.volume = device.image({Format::r32i, ImageShape::d3}), .y = floats}),
              HasSubstr("'volume' (combined image sampler) yields f32, and was given r32i"));
}

TEST_F(Refusals, TexelsThatCannotBeFilteredAreNot) {
  const auto library = glsl(
      "layout(binding = 0) uniform isampler2D x; layout(binding = 1) buffer Y { int y; };"
      "void main() { y = textureLod(x, vec2(0), 0).x; }");
  const Image image = device.image({Format::r32i});
  NamedArguments arguments(library.kernel());
  arguments.bind("x", image.with(device.sampler({VK_FILTER_LINEAR}))).bind("y", floats.as<int>());
  EXPECT_THAT(refusal_of([&] { commands.dispatch(arguments, Groups{1}); }),
              HasSubstr("cannot filter r32i"));
}

TEST_F(Refusals, TransfersAndSizesAreChecked) {
  const std::pair<std::function<void()>, std::string> cases[] = {
      {[&] { floats.slice(200, 100); }, "does not fit in 256"},
      {[&] { floats.mapped(); }, "Memory::host"},
      {[&] { commands.copy(floats.slice(0, 2), floats.slice(4, 3)); },
       "cannot copy 8 bytes into 12"},
      {[&] { commands.copy(floats.slice(0, 8), floats.slice(4, 8)); }, "overlap"},
      {[&] { commands.fill(floats.as<Half>().slice(1, 2)); }, "multiples of 4"},
      {[&] { commands.fill(Buffer<float>()); }, "never made"},
      {[&] { device.upload(std::vector<float>(3), floats); }, "12 bytes on the host and 1024"},
      {[&] { device.buffer<double>(uint64_t{1} << 62); }, "bytes: the device allows"},
      {[&] { device.image({.extent = {1 << 30, 1}}); }, "the device allows"},
      {[&] { device.image({.extent = {4, 4, 4}}); }, "does not suit the shape"},
      {[&] { device.sampler({VK_FILTER_CUBIC_EXT}); }, "needs an extension"},
      {[&] { commands.submit(), commands.barrier(); }, "takes no more commands"},
  };
  for (const auto& [action, text] : cases) EXPECT_THAT(refusal_of(action), HasSubstr(text));
}

}  // namespace
}  // namespace shadergen
