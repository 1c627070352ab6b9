#pragma once

#include <cstdint>

namespace shadergen::detail {

// Buffers are allocated in multiples of this, to which std140 also rounds a uniform block.
inline constexpr std::uint64_t kBufferSizeUnit = 16;

// `alignment` is a power of two.
constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

}  // namespace shadergen::detail
