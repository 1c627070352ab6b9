#include "harness.hpp"

namespace shadergen::reference {
namespace {

TEST(Prepare, LeavesTheLayersNoPipelineToMake) {
  Device& device = test_device();
  const ops::Conv2dShape wide{.input = {1, 8, 6, 7},
                              .out_channels = 12,
                              .layout = ops::Layout::nhwc,
                              .activation = ops::Activation::relu()};
  const ops::Conv2dShape depthwise{{1, 12, 6, 7}, 12, {.size = {3, 3}}, 12};
  const ops::Pool2dShape pool{{1, 12, 6, 7}, ops::Pooling::max, {.size = {2, 3}}};
  ops::Conv2dShape linear = wide;
  linear.activation = {};
  const ops::Layer layers[] = {wide, depthwise, wide, linear, pool};

  const std::size_t before = device.statistics().pipelines;
  const Tuning chosen = ops::prepare(device, layers, Scalar::f32);
  const std::size_t prepared = device.statistics().pipelines;
  EXPECT_GE(prepared, before + 3);
  EXPECT_EQ(chosen.entries().size(), 3);
  for (const Task& task : std::initializer_list<Task>{wide, depthwise, linear, pool}) {
    Trial trial(device, task, Scalar::f32);
    EXPECT_LE(trial.error(trial.prepare({.tuning = &chosen})), trial.tolerance());
    EXPECT_LE(trial.error(trial.prepare()), trial.tolerance());
  }
  EXPECT_EQ(device.statistics().pipelines, prepared);
}

TEST(Prepare, KeepsATunedEntryThatNamesOnlySomeOptionalSizes) {
  const ops::Layer layer =
      ops::Conv2dShape{.input = {1, 8, 6, 7}, .out_channels = 12, .layout = ops::Layout::nhwc};
  TunedChoice entry = ops::prepare(test_device(), {&layer, 1}, Scalar::f32).entries()[0];
  entry.microseconds = 12;
  ASSERT_EQ(entry.problem.erase("FINITE_INPUT"), 1);
  Tuning tuning;
  tuning.set(entry);
  EXPECT_EQ(ops::prepare(test_device(), {&layer, 1}, Scalar::f32, {.tuning = &tuning}).entries(),
            tuning.entries());
}

TEST(Prepare, ReportsABadLayerFromAnyThread) {
  const ops::Layer unfit[] = {ops::Pool2dShape{}, ops::Conv2dShape{}};
  const ops::Options options{.choice =
                                 ops::choices(test_device(), ops::Pool2dShape{}, Scalar::f32)[0]};
  expect_refusal([&] { ops::prepare(test_device(), unfit, Scalar::f32, options); },
                 "conv2d cannot run as pool2d");
  const ops::Layer layers[] = {ops::Pool2dShape{}, ops::Conv2dShape{{1, 5, 8, 8}, 4, {}, 2}};
  expect_refusal([&] { ops::prepare(test_device(), layers, Scalar::f32); }, "equal groups");
}

TEST(Prepare, TakesANetworkWithNoLayers) {
  EXPECT_THAT(ops::prepare(test_device(), {}, Scalar::f16).entries(), testing::IsEmpty());
}

}  // namespace
}  // namespace shadergen::reference
