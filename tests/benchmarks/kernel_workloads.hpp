// What the kernel benchmark times.
#pragma once

#include "trial.hpp"

namespace shadergen::reference {

inline ops::Window square(std::uint32_t size, std::uint32_t stride, std::uint32_t padding) {
  return {{size, size}, {stride, stride}, {padding, padding}};
}

inline std::array<std::uint32_t, 4> sizes_of(const ops::Nchw& shape) {
  return {shape.n, shape.c, shape.h, shape.w};
}
// As `square` takes them.
inline std::array<std::uint32_t, 3> sizes_of(const ops::Window& window) {
  return {window.size.h, window.stride.h, window.padding.h};
}

// No built-in choice was fitted to any of these.
inline std::vector<Task> workloads() {
  using namespace ops;
  constexpr PadShape kPad{{16, 96, 150, 150}, {4, 0}, {2, 3}, {3, 2}};
  return {Conv2dShape{{16, 3, 224, 224}, 32, square(3, 2, 1)},
          Conv2dShape{{8, 128, 28, 28}, 128, square(3, 1, 1)},
          Conv2dShape{{8, 256, 28, 28}, 256, square(3, 2, 1)},
          Conv2dShape{{8, 64, 27, 27}, 192, square(5, 1, 2)},
          Conv2dShape{{2, 640, 32, 32}, 640, square(3, 1, 1)},
          Conv2dShape{{32, 192, 14, 14}, 192, square(3, 1, 1)},
          Conv2dShape{{8, 512, 28, 28}, 128, square(1, 1, 0)},
          Conv2dShape{{8, 512, 7, 7}, 2048, square(1, 1, 0)},
          Conv2dShape{{4, 384, 14, 14}, 1536, square(1, 1, 0)},
          Conv2dShape{{32, 1024, 14, 14}, 512, square(1, 1, 0)},
          Conv2dShape{{32, 24, 56, 56}, 144, square(1, 1, 0)},
          Conv2dShape{{1, 256, 256, 256}, 256, square(3, 1, 1)},
          Conv2dShape{{1, 64, 128, 128}, 64, square(3, 1, 1)},
          Conv2dShape{{1, 24, 45, 45}, 40, square(3, 1, 1)},
          Conv2dShape{{1, 512, 19, 19}, 1024, square(3, 1, 1)},
          Conv2dShape{{1, 128, 80, 80}, 256, square(3, 2, 1)},
          Conv2dShape{{1, 256, 38, 38}, 128, square(1, 1, 0)},
          Conv2dShape{{1, 672, 14, 14}, 112, square(1, 1, 0)},
          Conv2dShape{{1, 240, 28, 28}, 240, square(3, 1, 1), 240},
          Conv2dShape{{32, 144, 56, 56}, 144, square(3, 1, 1), 144},
          Conv2dShape{{16, 64, 112, 112}, 64, square(3, 2, 1), 64},
          Conv2dShape{{8, 672, 14, 14}, 672, square(5, 1, 2), 672},
          Conv2dShape{{16, 96, 56, 56}, 96, square(7, 1, 3), 96},
          Conv2dShape{{8, 128, 56, 56}, 128, square(3, 1, 1), 32},
          Conv2dShape{{8, 512, 14, 14}, 512, square(3, 1, 1), 32},
          Conv2dShape{{1, 1024, 7, 7}, 1024, square(3, 1, 1), 32},
          Pool2dShape{{16, 128, 104, 104}, Pooling::max, square(2, 2, 0)},
          Pool2dShape{{128, 96, 55, 55}, Pooling::max, square(3, 2, 0)},
          Pool2dShape{{64, 288, 35, 35}, Pooling::average, square(3, 1, 1), false},
          Pool2dShape{{128, 96, 55, 55}, Pooling::max, square(3, 2, 0), true, Layout::nhwc},
          Pool2dShape{{64, 288, 35, 35}, Pooling::average, square(3, 1, 1), false, Layout::nhwc},
          Pad{kPad, Medium::buffer},
          Pad{kPad, Medium::texture},
          PackShape{{1502, 250, 9, 9}, PackLayout::wide, true},
          PackShape{{2048, 1280, 3, 3}, PackLayout::tall}};
}

}  // namespace shadergen::reference
