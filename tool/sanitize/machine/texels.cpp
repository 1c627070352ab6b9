#include "sanitize/machine/texels.hpp"

#include <cstring>

#include "sanitize/code/small_floats.hpp"

namespace shadergen::tool::sanitize {
namespace {

bool is_ten_bit(Format format) {
  return format == Format::rgb10_a2 || format == Format::rgb10_a2ui;
}

// One channel's place in a texel, in bits.
struct Field {
  uint32_t first;
  uint32_t bits;

  Field(Format format, uint32_t channel) {
    const uint32_t usual = is_ten_bit(format) ? 10
                           : format == Format::r11f_g11f_b10f
                               ? 11
                               : facts(facts(format).stored).bytes * 8U;
    first = channel * usual;
    bits = std::min(usual, facts(format).texel_bytes() * 8 - first);
  }
  uint64_t mask() const { return UINT64_MAX >> (64 - bits); }
  float largest(bool is_signed) const { return static_cast<float>(mask() >> (is_signed ? 1 : 0)); }
};

// No channel crosses from one of these words to the other.
using TexelWords = std::array<uint64_t, 2>;

uint64_t float_bits(float value) { return std::bit_cast<uint32_t>(value); }

constexpr std::array<int, 4> kPackedBits{24, 18, 15, 6};

}  // namespace

PackedTexel::PackedTexel(const std::array<int64_t, 4>& coordinates) {
  for (size_t i = 0; i < kPackedBits.size(); ++i) {
    const int64_t half = int64_t{1} << (kPackedBits[i] - 1);
    bits = bits << kPackedBits[i] | (std::clamp(coordinates[i], -half, half - 1) + half);
  }
}

std::array<int64_t, 4> PackedTexel::coordinates() const {
  std::array<int64_t, 4> all{};
  uint64_t rest = bits;
  for (size_t i = all.size(); i-- > 0; rest >>= kPackedBits[i]) {
    const int64_t half = int64_t{1} << (kPackedBits[i] - 1);
    all[i] = static_cast<int64_t>(rest % (2 * half)) - half;
  }
  return all;
}

MipLevel mip_level(const Image& image, uint32_t level) {
  MipLevel found;
  for (uint32_t i = 0; i <= std::min(level, 31U); ++i) {
    found.first += found.size[0] * found.size[1] * found.size[2];
    const auto halved = [&](size_t axis) { return std::max(image.extent[axis] >> i, 1U); };
    found.size = {halved(0), halved(1), image.shape == ImageShape::d3 ? halved(2) : image.layers};
  }
  return found;
}

uint32_t channel_count(Format format) {
  return is_ten_bit(format) ? 4 : format == Format::r11f_g11f_b10f ? 3 : facts(format).channels;
}

Channels decode_texel(Format format, const std::byte* texel) {
  const FormatFacts& layout = facts(format);
  const char stored = facts(layout.stored).kind;
  TexelWords words{};
  std::memcpy(words.data(), texel, layout.texel_bytes());
  Channels channels{0, 0, 0, layout.kind == 'f' ? float_bits(1) : 1};
  for (uint32_t i = 0; i < channel_count(format); ++i) {
    const Field field(format, i);
    uint64_t bits = words[field.first / 64] >> field.first % 64 & field.mask();
    if (stored == 'i' && bits > field.mask() >> 1) bits |= ~field.mask();
    if (format == Format::r11f_g11f_b10f || layout.stored == Scalar::f16) {
      bits = float_bits(from_half(static_cast<uint32_t>(bits << (15 - std::min(field.bits, 15U)))));
    } else if (layout.kind == 'f' && stored != 'f') {
      const auto number = static_cast<float>(static_cast<int64_t>(bits));
      bits = float_bits(std::max(number / field.largest(stored == 'i'), -1.0F));
    }
    channels[i] = bits;
  }
  return channels;
}

void encode_texel(Format format, const Channels& channels, std::byte* texel) {
  const FormatFacts& layout = facts(format);
  const char stored = facts(layout.stored).kind;
  TexelWords words{};
  for (uint32_t i = 0; i < channel_count(format); ++i) {
    const Field field(format, i);
    uint64_t bits = channels[i];
    const auto real = std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (layout.stored == Scalar::f16) {
      bits = to_half(real);
    } else if (format == Format::r11f_g11f_b10f) {
      bits = real < 0 ? 0 : to_half(real) >> (15 - field.bits);
    } else if (layout.kind == 'f' && stored != 'f') {
      const float unit =
          std::isnan(real) ? 0 : std::clamp(real, stored == 'i' ? -1.0F : 0.0F, 1.0F);
      bits = std::llrint(unit * field.largest(stored == 'i'));
    } else if (layout.kind != 'f' && field.bits < 32) {
      // Vulkan leaves this open, and devices saturate.
      const auto highest = static_cast<int64_t>(field.largest(stored == 'i'));
      bits = stored == 'i' ? std::clamp<int64_t>(static_cast<int32_t>(bits), -highest - 1, highest)
                           : std::min<uint64_t>(bits, highest);
    }
    words[field.first / 64] |= (bits & field.mask()) << field.first % 64;
  }
  std::memcpy(texel, words.data(), layout.texel_bytes());
}

}  // namespace shadergen::tool::sanitize
