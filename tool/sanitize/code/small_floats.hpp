#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <shadergen/types.hpp>

// Between a float and the bits of a narrower one. Unlike Half and BFloat16 they keep the payload
// of a NaN, as a kernel may move any bits through such a type.
namespace shadergen::tool::sanitize {

inline constexpr uint32_t kFloatSign = 0x80000000U;
inline constexpr uint32_t kFloatInfinity = 0x7f800000U;

inline float from_half(uint32_t bits) {
  Half half;
  half.bits = static_cast<uint16_t>(bits);
  return half;
}

inline uint32_t to_half(float value) {
  const uint32_t payload = std::isnan(value) ? std::bit_cast<uint32_t>(value) >> 13 & 0x3ffU : 0;
  const uint32_t bits = Half(value).bits;
  return payload != 0 ? (bits & 0xfc00U) | payload : bits;
}

// Adding a power of two, whose last place is that of the result, does the rounding.
inline float round_half(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const float magnitude = std::fabs(value);
  const float binade = std::max(std::bit_cast<float>(bits & kFloatInfinity), 0x1p-14F);
  const float rounded = (magnitude + binade * 0x1p13F) - binade * 0x1p13F;
  const float limited = magnitude >= 65520.0F ? INFINITY : rounded;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(limited) | (bits & kFloatSign));
}

inline uint32_t to_bfloat(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return (bits & 0xffffU) == 0 ? bits >> 16 : BFloat16(value).bits;
}

// A float of a few bits, with no sign. It says nothing of infinities and NaNs.
struct SmallFloat {
  int mantissa_bits;
  int bias;

  float decode(uint32_t bits) const {
    const uint32_t one = 1U << mantissa_bits;
    const auto exponent = static_cast<int>(bits >> mantissa_bits);
    const uint32_t significand = (bits & (one - 1)) | (exponent != 0 ? one : 0);
    return std::ldexp(static_cast<float>(significand),
                      std::max(exponent, 1) - bias - mantissa_bits);
  }

  // Rounds to the nearest, and gives `overflow` for all from there on and for a NaN.
  uint32_t encode(float magnitude, uint32_t overflow) const {
    if (!(magnitude < decode(overflow))) return overflow;
    const int exponent = std::ilogb(std::max(magnitude, decode(1U << mantissa_bits)));
    const float steps = std::nearbyint(std::ldexp(magnitude, mantissa_bits - exponent));
    return (static_cast<uint32_t>(exponent + bias - 1) << mantissa_bits) +
           static_cast<uint32_t>(steps);
  }
};

inline constexpr SmallFloat kE4m3{.mantissa_bits = 3, .bias = 7};
inline constexpr SmallFloat kE5m2{.mantissa_bits = 2, .bias = 15};
inline constexpr SmallFloat kE2m1{.mantissa_bits = 1, .bias = 1};

inline float from_e4m3(uint32_t bits) {
  const float magnitude = (bits & 0x7fU) == 0x7fU ? NAN : kE4m3.decode(bits & 0x7fU);
  return (bits & 0x80U) != 0 ? -magnitude : magnitude;
}

inline uint32_t to_e4m3(float value) {
  return (std::signbit(value) ? 0x80U : 0) | kE4m3.encode(std::fabs(value), 0x7f);
}

inline uint32_t to_e5m2(float value) {
  if (std::isnan(value))
    return std::max(to_half(value) >> 8 & 0x7fU, 0x7dU) | (std::signbit(value) ? 0x80U : 0);
  return (std::signbit(value) ? 0x80U : 0) | kE5m2.encode(std::fabs(value), 0x7c);
}

inline float from_e2m1(uint32_t bits) {
  return (bits & 8U) != 0 ? -kE2m1.decode(bits & 7U) : kE2m1.decode(bits & 7U);
}

inline uint32_t to_e2m1(float value) {
  return (std::signbit(value) ? 8U : 0) | kE2m1.encode(std::fabs(value), 7);
}

}  // namespace shadergen::tool::sanitize
