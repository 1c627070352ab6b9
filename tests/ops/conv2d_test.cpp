#include "harness.hpp"

namespace shadergen::reference {
namespace {

ops::Conv2dShape random_conv(Dice& dice, int round) {
  ops::Conv2dShape shape;
  ops::Window& window = shape.window;
  shape.groups = dice.one_in(4) ? dice(2, 3) : 1;
  // Few channels, widths that allow vectors, and pointwise filters each have code of their own.
  const std::uint32_t unit = round % 2 == 0 ? 1 : 4;
  const std::uint32_t channels = round % 4 == 2 ? dice(1, 4) : dice(9, 40);
  shape.input = {dice(1, 3), channels * shape.groups, dice(5, 13), unit * dice(5, 20 / unit + 1)};
  shape.out_channels = dice(1, 40) * shape.groups;
  if (round % 6 == 5) return shape;
  window.size = {dice(1, 3), dice(2, 3)};
  window.stride = {dice(1, 2), dice.one_in(3) ? dice(2, 3) : 1};
  window.dilation = {dice(1, 2), dice(1, 2)};
  window.padding = {dice(0, 3), unit == 1 ? dice(0, 3) : window.dilation.w};
  if (unit > 1) window.size.w = 3;
  shape.padding = dice.one_in(3) ? ops::Padding::circular : ops::Padding::zeros;
  return shape;
}

constexpr ops::Window kThreeByThree{.size = {3, 3}, .padding = {1, 1}};

constexpr const char* kConvKernels[] = {"conv2d_direct_float",       "conv2d_direct_half",
                                        "conv2d_tiled_float",        "conv2d_tiled_half",
                                        "conv2d_tensor_half_patch",  "conv2d_tensor_half_gather",
                                        "conv2d_tensor_float_patch", "conv2d_tensor_float_gather"};

// A case for each kernel, so that one that this device cannot run shows as skipped.
using Conv2dKernel = testing::TestWithParam<const char*>;

TEST_P(Conv2dKernel, IsLaunchedRightlyOnRandomShapes) {
  if (const auto reason = reason_to_skip(GetParam())) GTEST_SKIP() << *reason;
  Dice dice(1);
  std::set<std::string> offered;
  for (int round = 0; round < rounds(6); ++round) {
    for (const Scalar type : kTypes) {
      const ops::Conv2dShape shape = random_conv(dice, round);
      offered.merge(check_every_kernel(shape, type, {.bias = !dice.one_in(3)}, &dice, GetParam()));
    }
  }
  EXPECT_THAT(offered, testing::Contains(GetParam())) << "it never ran";
  EXPECT_THAT(offered, testing::IsSubsetOf(kConvKernels)) << "a kernel has no case";
}

INSTANTIATE_TEST_SUITE_P(Each, Conv2dKernel, testing::ValuesIn(kConvKernels),
                         [](const auto& kernel) { return std::string(kernel.param); });

TEST(Conv2d, HandlesDepthwiseAndLargeFilters) {
  check_every_kernel(ops::Conv2dShape{{2, 6, 9, 11}, 6, kThreeByThree, 6}, Scalar::f16);
  check_every_kernel(ops::Conv2dShape{{1, 3, 23, 23}, 9, {{11, 11}, {4, 4}, {2, 2}}}, Scalar::f32);
}

TEST(Conv2d, AnEmptyBatchDoesNothing) {
  Trial trial(test_device(), ops::Conv2dShape{{0, 4, 5, 5}, 4, kThreeByThree}, Scalar::f32);
  EXPECT_EQ(trial.error(trial.prepare()), 0);
}

TEST(Conv2d, PortableKeepsOffTensorCores) {
  if (skips_without(test_device(), {"storageBuffer16BitAccess"})) return;
  const ops::Conv2dShape shape{{1, 16, 8, 8}, 16, kThreeByThree};
  const Trial trial(test_device(), shape, Scalar::f16);
  Commands commands = test_device().record();
  const ops::Conv2d conv(test_device(), commands, shape, trial.weights.buffer(), {},
                         {.portable = true});
  EXPECT_EQ(conv.choice().kernel, "conv2d_tiled_half");
}

TEST(Conv2d, RefusesShapesThatMakeNoSense) {
  const auto refused = [](const ops::Conv2dShape& shape, const std::string& text) {
    expect_refusal([&] { ops::choices(test_device(), shape, Scalar::f32); }, text);
  };
  refused({{1, 5, 8, 8}, 4, {}, 2}, "5 input and 4 output channels do not make 2 equal groups");
  refused({{1, 4, 8, 8}, 4, {}, 0}, "do not make 0 equal groups");
  refused({{1, 4, 2, 8}, 4, {.size = {3, 3}}}, "the window spans 3, and the padded input only 2");
  refused({{1, 4, 8, 8}, 4, {.stride = {0, 1}}}, "must be at least 1");
  refused({{1, 4, 2, 2}, 4, {.padding = {3, 3}}, 1, ops::Padding::circular}, "only once");
  expect_refusal([] { ops::Nchw{65536, 65536, 65536, 65536}.elements(); }, "larger than the limit");
}

TEST(Conv2d, RefusesTensorsThatDoNotMatchTheShape) {
  Device& device = test_device();
  const auto x = device.buffer<float>(16);
  const auto y = device.buffer<float>(16);
  const auto weights = device.buffer<float>(4);
  const auto refused = [&](const BufferRange& input, const BufferRange& bias,
                           const BufferRange& output, const std::string& text) {
    Commands commands = device.record();
    expect_refusal(
        [&] { ops::conv2d(device, commands, {{1, 2, 2, 4}, 2}, input, weights, bias, output); },
        text);
  };
  refused(x.slice(0, 15), {}, y, "conv2d: x has 15 elements, and its shape 16");
  refused(x, {}, y.as<Half>(), "conv2d: y holds f16, not f32");
  refused(x, weights, y, "conv2d: bias has 4 elements, and its shape 2");
  refused({}, {}, y, "conv2d: x is missing");
  refused(x, {}, x, "the output overlaps the input");
  Commands commands = device.record();
  expect_refusal([&] { ops::Conv2d(device, commands, {}, device.buffer(4), {}); },
                 "conv2d: weights has no type");
}

}  // namespace
}  // namespace shadergen::reference
