// Checks on shapes and arguments. Each throws an Error that starts with `what`.
#pragma once

#include "common/planner.hpp"

namespace shadergen::ops {

// Narrows a size that was computed in 64 bits.
std::uint32_t checked_size(std::uint64_t size, std::string_view what);

// The input with the height and width that the window leaves.
Nchw slide(const Nchw& input, const Window& window, std::string_view what);
// With the constants of window.glslh.
template <typename Spec>
Spec with_window(Spec spec, const Nchw& input, const Window& window) {
  spec.IN_H = input.h;
  spec.IN_W = input.w;
  spec.KERNEL_H = window.size.h;
  spec.KERNEL_W = window.size.w;
  spec.STRIDE_H = window.stride.h;
  spec.STRIDE_W = window.stride.w;
  spec.PAD_H = window.padding.h;
  spec.PAD_W = window.padding.w;
  spec.DILATION_H = window.dilation.h;
  spec.DILATION_W = window.dilation.w;
  return spec;
}

void check_buffer(const BufferRange& buffer, Scalar type, std::uint64_t elements,
                  std::string_view what);
// Returns the type of its channels.
Scalar check_image(const ImageView& image, ImageShape shape, const Extent& extent,
                   std::string_view what);
// For a kernel that loads and stores up to 16 bytes at a time.
std::uint64_t aligned_address(const BufferRange& buffer, std::string_view what);
void check_apart(const BufferRange& x, const BufferRange& y, std::string_view what,
                 std::string_view input = "input");

}  // namespace shadergen::ops
