#pragma once

#include <array>

#include "sanitize/sanitize.hpp"

namespace shadergen::tool::sanitize {

struct MipLevel {
  std::array<int64_t, 3> size{};  // the last is the depth or the layers
  uint64_t first = 0;             // the number of its first texel
};

MipLevel mip_level(const Image& image, uint32_t level);

// x, y, z and the level of a texel that is out of bounds, each cut to the range that fits.
struct PackedTexel {
  uint64_t bits = 1;

  explicit PackedTexel(uint64_t packed) : bits(packed) {}
  explicit PackedTexel(const std::array<int64_t, 4>& coordinates);
  std::array<int64_t, 4> coordinates() const;
  // The top bit tells it from an offset.
  static bool is_one(uint64_t bits) { return bits >> 63 != 0; }
};

// Red, green, blue and alpha as registers hold them: the bits of floats, or integers.
using Channels = std::array<uint64_t, 4>;

uint32_t channel_count(Format format);
// Channels that the format lacks are 0, but alpha is 1.
Channels decode_texel(Format format, const std::byte* texel);
void encode_texel(Format format, const Channels& channels, std::byte* texel);

}  // namespace shadergen::tool::sanitize
