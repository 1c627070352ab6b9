#include "harness.hpp"

namespace shadergen::reference {
namespace {

using ops::Pooling;

ops::Pool2dShape random_pool(Dice& dice, int round) {
  ops::Pool2dShape shape{{dice(1, 2), dice(1, 5), dice(9, 20), dice(9, 30)}};
  shape.pooling = round / 2 % 2 == 0 ? Pooling::max : Pooling::average;
  shape.count_include_pad = dice.one_in(2);
  ops::Window& window = shape.window;
  window = {{dice(1, 4), dice(1, 5)}, {dice(1, 3), dice(1, 3)}, {}, {dice(1, 2), dice(1, 2)}};
  window.padding = {dice(0, window.size.h / 2), dice(0, window.size.w / 2)};
  if (round % 2 == 1) {
    // Both widths come to multiples of four.
    shape.input.w = 24;
    window.size.w = dice(0, 2) * 2 + 1;
    window.padding.w = window.size.w / 2;
    window.dilation.w = 1;
  }
  if (round % 3 == 2) {
    shape.layout = ops::Layout::nhwc;
    shape.input.c *= round % 2 == 1 ? 4 : 3;
  }
  return shape;
}

TEST(Pool2d, EveryKernelIsLaunchedRightlyOnRandomShapes) {
  Dice dice(2);
  std::set<std::string> ran;
  for (int round = 0; round < rounds(6); ++round) {
    for (const Scalar type : kTypes) {
      ran.merge(check_every_kernel(random_pool(dice, round), type, {}, &dice));
    }
  }
  if (testing::Test::IsSkipped()) return;
  EXPECT_THAT(ran, testing::IsSupersetOf({"pool2d_tiled_float_x1", "pool2d_tiled_float_x4",
                                          "pool2d_tiled_half_x1", "pool2d_tiled_half_x4",
                                          "pool2d_reduce_float", "pool2d_reduce_half"}));
}

TEST(Pool2d, PoolsWholePlanes) {
  for (const Pooling pooling : {Pooling::max, Pooling::average}) {
    check_every_kernel(ops::Pool2dShape::global({3, 37, 7, 7}, pooling), Scalar::f16);
    check_every_kernel(ops::Pool2dShape::global({2, 37, 7, 7}, pooling, ops::Layout::nhwc),
                       Scalar::f16);
    check_every_kernel(ops::Pool2dShape::global({1, 3, 301, 200}, pooling), Scalar::f32,
                       {.low = 0});
  }
}

TEST(Pool2d, FoldsMoreWorkgroupsThanAnAxisTakes) {
  Trial trial(test_device(), ops::Pool2dShape{{1, 1, 263, 257}, Pooling::max, {.size = {2, 2}}},
              Scalar::f32);
  const KernelChoice one_each{"pool2d_tiled_float_x1", {{"THREADS", 1}, {"ROWS", 1}}};
  EXPECT_EQ(trial.error(trial.prepare({.choice = one_each})), 0);
}

TEST(Pool2d, RefusesPaddingOfMoreThanHalfAWindow) {
  const ops::Pool2dShape shape{{1, 1, 8, 8}, Pooling::max, {.size = {3, 3}, .padding = {2, 0}}};
  expect_refusal([&] { shape.output(); }, "at most half the window's size");
}

}  // namespace
}  // namespace shadergen::reference
