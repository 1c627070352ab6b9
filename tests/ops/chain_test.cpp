#include "common/chain.hpp"
#include "common/planners.hpp"
#include "harness.hpp"

namespace shadergen::reference {
namespace {

using ops::Layout;

constexpr ops::Nchw kTensor{1, 16, 7, 6};
constexpr ops::Conv2dShape kDepthwise{.input = kTensor,
                                      .out_channels = 16,
                                      .window = kThreeByThree,
                                      .groups = 16,
                                      .layout = Layout::nhwc,
                                      .residual = true,
                                      .activation = ops::Activation::clamp(-2, 2)};
constexpr ops::Conv2dShape kDense{.input = kTensor,
                                  .out_channels = 16,
                                  .layout = Layout::nhwc,
                                  .activation = ops::Activation::clamp(-1, 1)};
constexpr ops::Pool2dShape kPool{kTensor, ops::Pooling::average, kThreeByThree, true, Layout::nhwc};

bool is_chained(const KernelChoice& choice) { return choice.kernel.ends_with("_chained"); }

class Chained : public testing::Test {
 protected:
  void SetUp() override {
    if (skips_without(device,
                      {"bufferDeviceAddress", "vulkanMemoryModel", "storageBuffer16BitAccess"}))
      return;
    if (!device.info().chains_dispatches) GTEST_SKIP() << "the device does not chain dispatches";
  }

  // A validation layer may hide cooperative matrices.
  Device& device = bare_device();
};

TEST_F(Chained, EachKernelIsLaunchedRightly) {
  std::set<std::string> ran;
  Dice dice(3);
  ops::Conv2dShape padded = kDense;
  padded.input = {1, 16, 3, 15};
  padded.window = {.size = {1, 2}, .padding = {0, 1}};
  padded.residual = true;
  for (const Task& task : std::initializer_list<Task>{
           kDepthwise, padded, kPool, ops::Pool2dShape::global(kTensor, ops::Pooling::max)}) {
    for (int round = 0; round < rounds(1); ++round) {
      for (const Scalar type : kTypes) ran.merge(check_every_chained_kernel(task, type, dice));
    }
  }
  EXPECT_THAT(ran, testing::IsSupersetOf(
                       {"conv2d_depthwise_half_x2_chained", "conv2d_depthwise_float_x1_chained",
                        "pool2d_tiled_half_x4_chained", "pool2d_reduce_float_chained"}));
  for (const char* kernel :
       {"conv2d_tensor_half_patch_chained", "conv2d_tensor_half_gather_chained"}) {
    if (const auto reason = reason_to_skip(kernel)) GTEST_SKIP() << *reason;
    EXPECT_THAT(ran, testing::Contains(kernel));
  }
}

TEST_F(Chained, EachLaunchTakesOneSlotOfEveryMultiprocessor) {
  for (const ops::Layer& layer : std::initializer_list<ops::Layer>{kDepthwise, kDense, kPool}) {
    const auto planner = std::visit(
        [&](const auto& shape) { return ops::planner_for(device, shape, Scalar::f16); }, layer);
    for (const auto& [slot, slots] : {std::pair(ops::Slot::half, 2), {ops::Slot::whole, 1}}) {
      for (const KernelChoice& choice : planner->choices(SIZE_MAX, {.chained = true}, slot)) {
        if (!is_chained(choice)) continue;
        const ops::Launch launch = planner->plan({.choice = choice}).launch;
        ASSERT_EQ(launch.groups.x, ops::units_of(device.info())) << to_string(choice);
        const double bytes = launch.pipeline.choice().constants["SLOT_BYTES"];
        ASSERT_EQ(static_cast<int>(device.info().limits().maxComputeSharedMemorySize / bytes),
                  slots)
            << to_string(choice);
      }
    }
  }
}

TEST_F(Chained, AWholeSlotGivesTheRightResult) {
  for (const ops::Conv2dShape& shape : {kDepthwise, kDense}) {
    const auto all = ops::planner_for(device, shape, Scalar::f16)
                         ->choices(SIZE_MAX, {.chained = true}, ops::Slot::whole);
    const auto found = std::ranges::find_if(all, is_chained);
    // A dense one needs tensor cores.
    if (found == all.end() && shape.groups == 1) continue;
    ASSERT_NE(found, all.end());
    Trial trial(device, shape, Scalar::f16);
    EXPECT_LE(trial.error(trial.prepare({.choice = *found})), trial.tolerance());
  }
}

// Between layers that are too large to chain, it would have a barrier on either side anyway.
TEST_F(Chained, APreparedNetworkIsOnlyIfThatPaysAsAWhole) {
  ops::Conv2dShape large = kDepthwise;
  large.input = {64, 16, 224, 224};
  const auto chains = [&](const std::vector<ops::Layer>& layers) {
    const Tuning chosen = ops::prepare(device, layers, Scalar::f32, {.chained = true});
    return std::ranges::any_of(chosen.entries(),
                               [](const TunedChoice& entry) { return is_chained(entry.choice); });
  };
  EXPECT_TRUE(chains({large, kDepthwise, kDepthwise, kDepthwise, kPool, large}));
  EXPECT_FALSE(chains({large, kPool, large}));
}

// Each layer overwrites what the one before it has read. A layer that started early, or that read
// from a stale cache, would change the result.
TEST_F(Chained, LayersGiveTheSameBitsAsWithBarriers) {
  const auto first_chained = [&](const auto& shape) {
    const auto all = ops::choices(device, shape, Scalar::f16, SIZE_MAX, {.chained = true});
    const auto found = std::ranges::find_if(all, is_chained);
    return ops::Options{.choice = found != all.end() ? *found : all[0]};
  };
  const Trial depthwise(device, kDepthwise, Scalar::f16);
  const Trial dense(device, kDense, Scalar::f16);
  const ops::Options pooling = first_chained(kPool);
  Commands set_up = device.record();
  const ops::Conv2d spread(device, set_up, kDepthwise, depthwise.weights.buffer(), {},
                           first_chained(kDepthwise));
  const ops::Conv2d mix(device, set_up, kDense, dense.weights.buffer(), dense.bias.buffer(),
                        first_chained(kDense));
  set_up.submit();

  constexpr std::size_t kBlocks = 20;
  const auto a = device.buffer<Half>(kTensor.elements());
  const auto b = device.buffer<Half>(kTensor.elements());
  const auto record = [&](bool with_barriers) {
    Commands commands = device.record();
    commands.copy(dense.x.buffer(), a);
    const auto next = [&]() -> Commands& { return with_barriers ? commands.barrier() : commands; };
    for (std::size_t block = 0; block < kBlocks; ++block) {
      spread(next(), a, a, b);
      mix(next(), b, a);
      ops::pool2d(device, next(), kPool, a, b, pooling);
      spread(next(), b, b, a);
    }
    return commands;
  };
  record(true).submit();
  const std::vector<std::uint16_t> expected = device.download(a.as<std::uint16_t>());
  ASSERT_GT(std::set(expected.begin(), expected.end()).size(), expected.size() / 4);
  Commands commands = record(false);
  EXPECT_LE(commands.barrier_count(), is_chained(mix.choice()) ? 1 : 1 + 2 * kBlocks);
  for (int run = 0; run < rounds(20); ++run) {
    commands.submit();
    ASSERT_EQ(device.download(a.as<std::uint16_t>()), expected) << "in run " << run;
  }
}

TEST_F(Chained, OnlyShortLayersAreAndOnlyOnRequest) {
  const auto chains = [&](const ops::Layer& layer, const ops::Options& options) {
    return std::visit(
        [&](const auto& shape) {
          return is_chained(ops::choices(device, shape, Scalar::f16, 1, options)[0]);
        },
        layer);
  };
  ops::Conv2dShape large = kDepthwise;
  large.input = {64, 16, 224, 224};
  ops::Pool2dShape large_pool = kPool;
  large_pool.input = large.input;
  for (const auto& [small, big] :
       {std::pair<ops::Layer, ops::Layer>(kDepthwise, large), {kPool, large_pool}}) {
    EXPECT_TRUE(chains(small, {.chained = true}));
    EXPECT_FALSE(chains(small, {}));
    EXPECT_FALSE(chains(small, {.portable = true, .chained = true}));
    EXPECT_FALSE(chains(big, {.chained = true}));
  }
}

TEST_F(Chained, APreparedTuningChainsUnlessThePortableOptionIsSet) {
  const ops::Layer layers[] = {kDepthwise, kPool};
  const Tuning chosen = ops::prepare(device, layers, Scalar::f32, {.chained = true});
  const std::size_t prepared = device.statistics().pipelines;
  Trial conv(device, kDepthwise, Scalar::f32);
  Trial pool(device, kPool, Scalar::f32);
  const auto barriers_between = [&](const ops::Options& options) {
    Commands commands = device.record();
    const Recorder convolve = conv.prepare(options);
    EXPECT_LE(conv.error(convolve), conv.tolerance());
    convolve(commands);
    const std::size_t first = commands.barrier_count();
    pool.prepare(options)(commands);
    convolve(commands);
    return commands.barrier_count() - first;
  };
  EXPECT_EQ(barriers_between({.tuning = &chosen}), 0);
  EXPECT_EQ(device.statistics().pipelines, prepared);
  EXPECT_EQ(barriers_between({.tuning = &chosen, .portable = true}), 1);
}

TEST_F(Chained, RefusesATensorThatIsNotAligned) {
  const auto x = device.buffer<float>(kTensor.elements() + 1);
  const auto y = device.buffer<float>(kTensor.elements());
  Commands commands = device.record();
  expect_refusal(
      [&] { ops::pool2d(device, commands, kPool, x.slice(1, y.size()), y, {.chained = true}); },
      "pool2d: x starts at byte 4, and a chained or tensor-core kernel needs a multiple of 16");
}

}  // namespace
}  // namespace shadergen::reference
