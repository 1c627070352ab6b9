// Checks on shapes and arguments. Each throws an Error that starts with `what`.
#pragma once

#include "common/planner.hpp"

namespace shadergen::ops {

// Narrows a size that was computed in 64 bits.
std::uint32_t checked_size(std::uint64_t size, std::string_view what);

// The input with the height and width that the window leaves.
Nchw slide(const Nchw& input, const Window& window, std::string_view what);
// The constants of window.glslh, added to `others`.
Constants window_constants(const Nchw& input, const Window& window, Constants others);

void check_buffer(const BufferRange& buffer, Scalar type, std::uint64_t elements,
                  std::string_view what);
// Returns the type of its channels.
Scalar check_image(const ImageView& image, ImageShape shape, const Extent& extent,
                   std::string_view what);
void check_apart(const BufferRange& x, const BufferRange& y, std::string_view what);

}  // namespace shadergen::ops
