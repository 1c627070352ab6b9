// What the kernel benchmark times.
#pragma once

#include "trial.hpp"

namespace shadergen::reference {

inline ops::Window square(std::uint32_t size, std::uint32_t stride, std::uint32_t padding) {
  return {{size, size}, {stride, stride}, {padding, padding}};
}

// The built-in choices were fitted to these, among others.
inline std::vector<Task> tuned_workloads() {
  using namespace ops;
  constexpr Nchw kTensor{32, 64, 112, 112};
  constexpr PadShape kPad{kTensor, {1, 1}, {1, 1}, {1, 1}};
  return {Conv2dShape{{8, 3, 224, 224}, 64, square(7, 2, 3)},
          Conv2dShape{{8, 64, 56, 56}, 64, square(3, 1, 1)},
          Conv2dShape{{8, 256, 56, 56}, 64, square(1, 1, 0)},
          Conv2dShape{{8, 128, 56, 56}, 128, square(3, 2, 1)},
          Conv2dShape{{8, 256, 14, 14}, 256, square(3, 1, 1)},
          Conv2dShape{{8, 512, 7, 7}, 512, square(3, 1, 1)},
          Conv2dShape{{1, 320, 64, 64}, 320, square(3, 1, 1)},
          Conv2dShape{{1, 128, 512, 512}, 128, square(3, 1, 1)},
          Conv2dShape{{1, 32, 256, 256}, 32, square(3, 1, 1), 1, Padding::circular},
          Conv2dShape{{1, 16, 32, 32}, 16, square(3, 1, 1)},
          Pool2dShape{kTensor, Pooling::max, square(3, 2, 1)},
          Pool2dShape{kTensor, Pooling::average, square(2, 2, 0)},
          Pool2dShape{kTensor, Pooling::average, square(3, 1, 1)},
          Pad{kPad, Medium::buffer},
          Pad{kPad, Medium::texture},
          PackShape{{1024, 512, 7, 7}, PackLayout::wide},
          PackShape{{256, 512, 14, 14}, PackLayout::tall, true}};
}

// No choice was fitted to these.
inline std::vector<Task> untuned_workloads() {
  using namespace ops;
  constexpr PadShape kPad{{16, 96, 150, 150}, {4, 0}, {2, 3}, {3, 2}};
  return {Conv2dShape{{16, 3, 224, 224}, 32, square(3, 2, 1)},
          Conv2dShape{{8, 128, 28, 28}, 128, square(3, 1, 1)},
          Conv2dShape{{8, 512, 28, 28}, 128, square(1, 1, 0)},
          Conv2dShape{{8, 256, 28, 28}, 256, square(3, 2, 1)},
          Conv2dShape{{8, 64, 27, 27}, 192, square(5, 1, 2)},
          Conv2dShape{{8, 512, 7, 7}, 2048, square(1, 1, 0)},
          Conv2dShape{{2, 640, 32, 32}, 640, square(3, 1, 1)},
          Conv2dShape{{1, 256, 256, 256}, 256, square(3, 1, 1)},
          Conv2dShape{{1, 64, 128, 128}, 64, square(3, 1, 1), 1, Padding::circular},
          Conv2dShape{{1, 24, 45, 45}, 40, square(3, 1, 1)},
          Pool2dShape{{16, 128, 104, 104}, Pooling::max, square(2, 2, 0)},
          Pool2dShape{{128, 96, 55, 55}, Pooling::max, square(3, 2, 0)},
          Pool2dShape{{64, 288, 35, 35}, Pooling::average, square(3, 1, 1), false},
          Pad{kPad, Medium::buffer},
          Pad{kPad, Medium::texture},
          PackShape{{1502, 250, 9, 9}, PackLayout::wide, true},
          PackShape{{2048, 1280, 3, 3}, PackLayout::tall}};
}

}  // namespace shadergen::reference
