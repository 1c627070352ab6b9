#include <algorithm>

#include "harness.hpp"

namespace shadergen::reference {
namespace {

using ops::Activation;
using ops::Layout;

constexpr Activation kActivations[] = {{},
                                       Activation::relu(),
                                       Activation::clamp(-0.5F, 2),
                                       Activation::silu(),
                                       Activation::hard_swish(),
                                       Activation::gelu()};

ops::Conv2dShape random_conv(Dice& dice, int round) {
  ops::Conv2dShape shape{.layout = round % 3 == 1 ? Layout::nhwc : Layout::nchw,
                         .residual = dice.one_in(2),
                         .activation = kActivations[round % std::size(kActivations)],
                         .finite_input = true};
  ops::Window& window = shape.window;
  shape.groups = dice.one_in(4) ? dice(2, 3) : 1;
  // Few channels, widths that allow vectors, and pointwise filters each have code of their own.
  const std::uint32_t unit = round % 2 == 0 ? 1 : 4;
  const bool vectors = shape.layout == Layout::nhwc && !dice.one_in(3);
  const std::uint32_t channels = vectors          ? 8 * dice(1, 9)
                                 : round % 4 == 2 ? dice(1, 4)
                                                  : dice(9, 40);
  shape.input = {dice(1, 3), channels * shape.groups, dice(5, 13), unit * dice(5, 20 / unit + 1)};
  shape.out_channels = (vectors ? 4 * dice(1, 12) : dice(1, 40)) * shape.groups;
  if (round % 6 == 5 || round % 12 == 4) return shape;
  window.size = {dice(1, 3), dice(2, 3)};
  window.stride = {dice(1, 2), dice.one_in(3) ? dice(2, 3) : 1};
  window.dilation = {dice(1, 2), dice(1, 2)};
  window.padding = {dice(0, 3), unit == 1 ? dice(0, 3) : window.dilation.w};
  if (unit > 1) window.size.w = 3;
  shape.padding = dice.one_in(3) ? ops::Padding::circular : ops::Padding::zeros;
  return shape;
}

constexpr const char* kConvKernels[] = {
    "conv2d_direct_float",         "conv2d_direct_half",         "conv2d_direct_float_residual",
    "conv2d_direct_half_residual", "conv2d_tiled_float",         "conv2d_tiled_half",
    "conv2d_tiled_float_residual", "conv2d_tiled_half_residual", "conv2d_tensor_half_patch",
    "conv2d_tensor_half_gather",   "conv2d_tensor_float_patch",  "conv2d_tensor_float_gather"};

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
  std::erase_if(offered,
                [](const std::string& name) { return name.starts_with("conv2d_depthwise"); });
  EXPECT_THAT(offered, testing::IsSubsetOf(kConvKernels)) << "a kernel has no case";
}

INSTANTIATE_TEST_SUITE_P(Each, Conv2dKernel, testing::ValuesIn(kConvKernels),
                         [](const auto& kernel) { return std::string(kernel.param); });

// The stride decides how a pixel is padded in shared memory.
TEST(Conv2d, TakesAPatchOfFewChannelsAtAnyStride) {
  const std::string kernel = "conv2d_tensor_half_patch";
  if (const auto reason = reason_to_skip(kernel)) GTEST_SKIP() << *reason;
  Dice dice(9);
  int ran = 0;
  for (int round = 0; round < rounds(4); ++round) {
    const std::uint32_t stride = (dice.one_in(4) ? 3U : 1U) << round % 4;
    const std::uint32_t groups = dice(1, 2);
    const ops::Conv2dShape shape{
        .input = {dice(1, 2), groups * dice(1, 3), dice(5, 9), stride * dice(7, 20)},
        .out_channels = groups * 4 * dice(9, 16),
        .window = {{dice(1, 3), dice(2, 5)}, {dice(1, 2), stride}, {dice(0, 2), dice(0, 3)}},
        .groups = groups,
        .padding = dice.one_in(3) ? ops::Padding::circular : ops::Padding::zeros,
        .layout = Layout::nhwc};
    ran += check_every_kernel(shape, Scalar::f16, {}, &dice, kernel).contains(kernel) ? 1 : 0;
  }
  // A CPU is not offered the widest patches.
  EXPECT_GE(2 * ran, rounds(4));
}

TEST(Conv2d, EveryKernelIsLaunchedRightlyOnDepthwiseShapes) {
  Dice dice(5);
  std::set<std::string> ran;
  for (int round = 0; round < rounds(3); ++round) {
    ops::Conv2dShape shape = random_conv(dice, round);
    shape.layout = round % 3 == 2 ? Layout::nchw : Layout::nhwc;
    // A CPU is offered the widest vectors only with a small filter.
    if (round == 0) shape.window = {.size = {2, 3}, .padding = {1, 1}};
    shape.groups = shape.input.c = 4 * dice(1, 6);
    shape.out_channels = shape.groups * (shape.layout == Layout::nchw ? 2 : 1);
    ran.merge(check_every_kernel(shape, kTypes[round % 2], {}, &dice));
  }
  if (testing::Test::IsSkipped()) return;
  EXPECT_THAT(ran, testing::IsSupersetOf({"conv2d_depthwise_float_x1", "conv2d_depthwise_float_x2",
                                          "conv2d_depthwise_float_x4", "conv2d_depthwise_half_x1",
                                          "conv2d_depthwise_half_x2", "conv2d_depthwise_half_x4"}));
}

// A CPU is offered this kernel only with a small filter.
TEST(Conv2d, TakesAGroupOfTwoOrFourChannelsAsOneVector) {
  for (const Scalar type : kTypes) {
    for (const std::uint32_t width : {2, 4}) {
      const ops::Conv2dShape shape{.input = {2, 5 * width, 5, 7},
                                   .out_channels = 5 * width,
                                   .window = {.size = {4 / width, 4 / width}, .padding = {1, 0}},
                                   .groups = 5,
                                   .layout = Layout::nhwc,
                                   .residual = true};
      const std::set<std::string> ran = check_every_kernel(shape, type);
      if (testing::Test::IsSkipped()) return;
      const std::string chosen = ops::choices(test_device(), shape, type, 1)[0].kernel;
      EXPECT_THAT(chosen, testing::AllOf(testing::StartsWith("conv2d_depthwise"),
                                         testing::EndsWith("_x" + std::to_string(width))));
      EXPECT_THAT(ran, testing::Contains(chosen));
    }
  }
}

TEST(Conv2d, HandlesNarrowGroupsAndLargeFilters) {
  check_every_kernel(
      ops::Conv2dShape{{2, 24, 5, 6}, 24, kThreeByThree, 6, ops::Padding::zeros, Layout::nhwc},
      Scalar::f16);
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

// conv2d_tiled pads each group's five weights to 8 x 4 floats, so they pass the limit on a binding
// long before any tensor does.
TEST(Conv2d, PassesOverAKernelWhoseWeightsTheDeviceCannotHold) {
  Device& device = test_device();
  const DeviceInfo& info = device.info();
  const std::uint64_t limit =
      std::min<std::uint64_t>(info.limits().maxStorageBufferRange, info.max_allocation_bytes);
  const auto shape_of = [](std::uint32_t groups) {
    return ops::Conv2dShape{{1, 5 * groups, 1, 1}, groups, {}, groups};
  };
  const auto most = static_cast<std::uint32_t>(limit / (sizeof(float) * 8 * 4));
  const std::vector<KernelChoice> fitting = ops::choices(device, shape_of(most), Scalar::f32);
  const auto tiled = std::ranges::find(fitting, "conv2d_tiled_float", &KernelChoice::kernel);
  ASSERT_NE(tiled, fitting.end());

  const ops::Layer layer = shape_of(most + 1);
  const auto prepare = [&](const ops::Options& options) {
    return ops::prepare(device, {&layer, 1}, Scalar::f32, options).entries()[0].choice;
  };
  EXPECT_EQ(prepare({}).kernel, "conv2d_direct_float");
  expect_refusal([&] { prepare({.choice = *tiled}); }, "and the limit is " + std::to_string(limit));
}

// These have no residual, which is what a device with only four storage buffers can run.
TEST(Conv2d, RunsDenseAndDepthwiseShapesOnAnyDevice) {
  for (const std::uint32_t groups : {1, 8}) {
    const ops::Conv2dShape shape{{2, 8, 6, 7}, 8, kThreeByThree, groups};
    EXPECT_THAT(check_every_kernel(shape, Scalar::f32, {}, nullptr, "conv2d_tiled_float"),
                testing::Contains("conv2d_tiled_float"));
    Trial trial(test_device(), shape, Scalar::f32);
    EXPECT_LE(trial.error(trial.prepare()), trial.tolerance());
  }
}

TEST(Conv2d, GroupsShareATileOnlyIfTheInputIsPromisedToBeFinite) {
  if (const auto reason = reason_to_skip("conv2d_tensor_half_gather")) GTEST_SKIP() << *reason;
  Device device;  // the validation layer may hide cooperative matrices
  ops::Conv2dShape shape{
      .input = {1, 16, 8, 8}, .out_channels = 16, .groups = 4, .layout = Layout::nhwc};
  const auto is_bundle = [](const KernelChoice& choice) {
    return choice.constants.contains("BUNDLE") && choice.constants.at("BUNDLE") > 1;
  };
  const Trial unpromised(device, shape, Scalar::f16);
  EXPECT_EQ(std::ranges::count_if(unpromised.choices(), is_bundle), 0);

  shape.finite_input = true;
  Trial promised(device, shape, Scalar::f16);
  const std::vector<KernelChoice> choices = promised.choices();
  const auto bundle = std::ranges::find_if(choices, is_bundle);
  ASSERT_NE(bundle, choices.end());
  EXPECT_LE(promised.error(promised.prepare({.choice = *bundle})), promised.tolerance());
  expect_refusal([&] { unpromised.prepare({.choice = *bundle}); }, "it does not fit this problem");
}

TEST(Conv2d, KeepsOffTensorCoresWhereAWindowStartsTooFarBeforeTheInput) {
  if (const auto reason = reason_to_skip("conv2d_tensor_half_gather")) GTEST_SKIP() << *reason;
  const Device device;
  const auto offers_them = [&](std::uint32_t padding) {
    const ops::Conv2dShape shape{
        .input = {1, 3, 1, 100'000},
        .out_channels = 16,
        .window = {.size = {3, 3}, .padding = {padding, 1}, .dilation = {padding, 1}},
        .layout = Layout::nhwc};
    return std::ranges::any_of(ops::choices(device, shape, Scalar::f16), [](const auto& choice) {
      return choice.kernel.starts_with("conv2d_tensor");
    });
  };
  EXPECT_TRUE(offers_them(7000));
  EXPECT_FALSE(offers_them(8000));
}

TEST(Conv2d, OnTensorCoresWaitsOnlyForItsOwnTensors) {
  if (const auto reason = reason_to_skip("conv2d_tensor_half_gather")) GTEST_SKIP() << *reason;
  Device device;
  const ops::Conv2dShape shape{.input = {1, 32, 4, 8}, .out_channels = 32, .residual = true};
  const std::vector<KernelChoice> choices = ops::choices(device, shape, Scalar::f16);
  const auto choice =
      std::ranges::find(choices, "conv2d_tensor_half_gather", &KernelChoice::kernel);
  ASSERT_NE(choice, choices.end());
  const auto tensors = device.buffer<Half>(std::uint64_t{5} * 1024);
  const auto tensor = [&](std::uint64_t index) { return tensors.slice(index * 1024, 1024); };
  Commands commands = device.record();
  const ops::Conv2d conv(device, commands, shape, tensor(0), {}, {.choice = *choice});
  const auto waits = [&](std::uint64_t x, std::uint64_t residual, std::uint64_t y) {
    const std::size_t before = commands.barrier_count();
    conv(commands, tensor(x), tensor(residual), tensor(y));
    return commands.barrier_count() > before;
  };
  EXPECT_TRUE(waits(0, 0, 1)) << "for its weights";
  EXPECT_FALSE(waits(0, 0, 2));
  EXPECT_TRUE(waits(1, 0, 3)) << "for x";
  EXPECT_TRUE(waits(0, 3, 4)) << "for the residual";
  EXPECT_TRUE(waits(1, 1, 0)) << "for a reader of y";
}

TEST(Conv2d, TakesATuningFileThatNamesNoLayoutOrResidual) {
  const Tuning tuning = Tuning::parse(
      "shadergen tuning 1\n\ndevice " + test_device().info().name +
      "\nop conv2d\nproblem BATCH=1 CIRCULAR=0 DILATION_H=1 DILATION_W=1 DTYPE=float GROUPS=1 "
      "IN_C=16 IN_H=8 IN_W=8 KERNEL_H=3 KERNEL_W=3 OUT_C=16 PAD_H=1 PAD_W=1 STRIDE_H=1 STRIDE_W=1"
      "\nkernel conv2d_direct_float\nconstants THREADS=32\nmicroseconds 1\n");
  const auto kernel_for = [&](Layout layout) {
    Commands commands = test_device().record();
    return ops::Conv2d(test_device(), commands,
                       {{1, 16, 8, 8}, 16, kThreeByThree, 1, ops::Padding::zeros, layout},
                       test_device().buffer<float>(std::uint64_t{16} * 16 * 9), {},
                       {.tuning = &tuning})
        .choice()
        .kernel;
  };
  EXPECT_EQ(kernel_for(Layout::nchw), "conv2d_direct_float");
  EXPECT_NE(kernel_for(Layout::nhwc), "conv2d_direct_float");
}

TEST(Conv2d, RefusesAChoiceThatIsForAnotherProblem) {
  const Trial trial(test_device(), ops::Conv2dShape{{1, 4, 4, 4}, 4}, Scalar::f32);
  for (const KernelChoice& choice : std::initializer_list<KernelChoice>{
           {"conv2d_direct_half", {{"THREADS", 64}}},
           {"conv2d_depthwise_float_x1", {{"THREADS", 64}}},
           {"conv2d_tiled_float", {{"THREADS", 1}, {"DEPTH", 0}}},
           {"conv2d_tiled_float", {{"THREADS", 64}, {"THREADS_N", 32}}},
           {"pool2d_reduce_float", {{"THREADS", 64}}}}) {
    expect_refusal([&] { trial.prepare({.choice = choice}); }, "it does not fit this problem");
  }
}

TEST(Conv2d, RefusesAResidualThatDoesNotMatchTheShape) {
  Device& device = test_device();
  const auto x = device.buffer<float>(16);
  const auto y = device.buffer<float>(16);
  const auto refused = [&](bool wanted, const BufferRange& residual, const std::string& text) {
    Commands commands = device.record();
    const ops::Conv2d conv(device, commands,
                           {.input = {1, 2, 2, 4}, .out_channels = 2, .residual = wanted},
                           device.buffer<float>(4), {});
    expect_refusal([&] { conv(commands, x, residual, y); }, text);
  };
  refused(true, {}, "conv2d: the residual is missing");
  refused(true, x.slice(0, 8), "conv2d: the residual has 8 elements, and its shape 16");
  refused(true, y, "the output overlaps the residual");
  refused(false, x, "a residual was given, and the shape has none");
}

TEST(Conv2d, RefusesToRunBeforeItsWeightsHaveBeenCopied) {
  Device& device = test_device();
  const auto y = device.buffer<float>(2);
  Commands set_up = device.record();
  const ops::Conv2d conv(device, set_up, {.input = {1, 1, 1, 2}},
                         device.upload(std::vector<float>{3}), {});
  Commands commands = device.record();
  conv(commands, device.upload(std::vector<float>{1, 2}), y);
  expect_refusal([&] { commands.submit(); },
                 "submit the recording in which a Conv2d was made first");
  set_up.submit();
  commands.submit();
  EXPECT_THAT(device.download(y), testing::ElementsAre(3, 6));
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
  refused({.activation = Activation::clamp(1, 0)}, "low bound must be at most its high one");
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
