// The data types that shaders and the host share. Header-only, and free of Vulkan.
// A copy travels with generated code, hence a guard and not `#pragma once`.
#ifndef SHADERGEN_TYPES_HPP
#define SHADERGEN_TYPES_HPP

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace shadergen {

// The one way that the runtime and generated code report a fault.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

[[noreturn]] inline void throw_error(const std::string& message) {
#ifdef __cpp_exceptions
  throw Error(message);
#else
  std::fprintf(stderr, "shadergen: %s\n", message.c_str());
  std::abort();
#endif
}

}  // namespace detail

// IEEE 754 binary16. Conversion from float rounds to nearest, ties to even.
struct Half {
  std::uint16_t bits = 0;

  constexpr Half() = default;
  constexpr Half(float value) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = word & 0x7fffffffU;
    std::uint32_t result = 0;
    if (magnitude >= 0x47800000U) {
      result = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    } else if (magnitude < 0x38800000U) {
      // Adding 0.5 leaves a subnormal's bits, rounded, at the low end of the sum.
      result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ffU;
    } else {
      result = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    }
    bits = static_cast<std::uint16_t>(((word >> 16) & 0x8000U) | result);
  }

  constexpr operator float() const {
    const std::uint32_t magnitude = bits & 0x7fffU;
    std::uint32_t word = (magnitude << 13) + (magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U);
    if (magnitude < 0x400U) {
      word = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    }
    return std::bit_cast<float>(word | ((bits & 0x8000U) << 16));
  }
};

// The upper half of a float, rounded in the same way.
struct BFloat16 {
  std::uint16_t bits = 0;

  constexpr BFloat16() = default;
  constexpr BFloat16(float value) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const bool nan = (word & 0x7fffffffU) > 0x7f800000U;
    bits = static_cast<std::uint16_t>(nan ? (word >> 16) | 0x40U
                                          : (word + 0x7fffU + ((word >> 16) & 1U)) >> 16);
  }

  constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

// `boolean` is 32 bits wide, and is the type of specialisation constants only.
enum class Scalar : std::uint8_t {
  none,
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  f64,
  e4m3,
  e5m2
};

struct ScalarFacts {
  std::string_view name;
  std::uint8_t bytes;
  char kind;  // as NumPy has it: 'b', 'i', 'u' or 'f'
};

inline constexpr ScalarFacts kScalars[] = {
    {"none", 0, ' '}, {"bool", 4, 'b'}, {"i8", 1, 'i'},   {"u8", 1, 'u'},
    {"i16", 2, 'i'},  {"u16", 2, 'u'},  {"i32", 4, 'i'},  {"u32", 4, 'u'},
    {"i64", 8, 'i'},  {"u64", 8, 'u'},  {"f16", 2, 'f'},  {"bf16", 2, 'f'},
    {"f32", 4, 'f'},  {"f64", 8, 'f'},  {"e4m3", 1, 'f'}, {"e5m2", 1, 'f'},
};

constexpr const ScalarFacts& facts(Scalar scalar) { return kScalars[static_cast<int>(scalar)]; }

// The first scalar of that kind and width, or `none`.
constexpr Scalar find_scalar(char kind, std::size_t bytes) {
  for (const ScalarFacts& entry : kScalars) {
    if (entry.kind == kind && entry.bytes == bytes) return static_cast<Scalar>(&entry - kScalars);
  }
  return Scalar::none;
}

template <typename T, std::size_t N>
using Vec = std::array<T, N>;

// An element of an array, or a column of a matrix, that a block's layout spaces out to `Stride`.
template <typename T, std::size_t Stride>
struct Padded {
  T value{};
  std::byte padding[Stride - sizeof(T)]{};

  constexpr Padded() = default;
  constexpr Padded(const T& from) : value(from) {}
  template <typename V = T, typename C = typename V::value_type>
  constexpr Padded(std::type_identity_t<C> x, std::type_identity_t<C> y) : value{x, y} {}
  template <typename V = T, typename C = typename V::value_type>
  constexpr Padded(std::type_identity_t<C> x, std::type_identity_t<C> y, std::type_identity_t<C> z)
      : value{x, y, z} {}
  template <typename V = T, typename C = typename V::value_type>
  constexpr Padded(std::type_identity_t<C> x, std::type_identity_t<C> y, std::type_identity_t<C> z,
                   std::type_identity_t<C> w)
      : value{x, y, z, w} {}
  constexpr operator const T&() const { return value; }
};

// The scalar that a host type consists of; `none` for bytes and structs.
template <typename T>
inline constexpr Scalar kScalarOf =
    std::is_floating_point_v<T> ? find_scalar('f', sizeof(T))
    : std::is_integral_v<T>     ? find_scalar(std::is_signed_v<T> ? 'i' : 'u', sizeof(T))
                                : Scalar::none;
template <>
inline constexpr Scalar kScalarOf<Half> = Scalar::f16;
template <>
inline constexpr Scalar kScalarOf<BFloat16> = Scalar::bf16;
template <typename T, std::size_t N>
inline constexpr Scalar kScalarOf<std::array<T, N>> = kScalarOf<T>;
template <typename T, std::size_t Stride>
inline constexpr Scalar kScalarOf<Padded<T, Stride>> = kScalarOf<T>;

// Texel formats, named as in GLSL and numbered as in SPIR-V.
enum class Format : std::uint8_t {
  unknown,
  rgba32f,
  rgba16f,
  r32f,
  rgba8,
  rgba8_snorm,
  rg32f,
  rg16f,
  r11f_g11f_b10f,
  r16f,
  rgba16,
  rgb10_a2,
  rg16,
  rg8,
  r16,
  r8,
  rgba16_snorm,
  rg16_snorm,
  rg8_snorm,
  r16_snorm,
  r8_snorm,
  rgba32i,
  rgba16i,
  rgba8i,
  r32i,
  rg32i,
  rg16i,
  rg8i,
  r16i,
  r8i,
  rgba32ui,
  rgba16ui,
  rgba8ui,
  r32ui,
  rgb10_a2ui,
  rg32ui,
  rg16ui,
  rg8ui,
  r16ui,
  r8ui,
  r64ui,
  r64i
};

struct FormatFacts {
  std::string_view name;
  std::uint8_t vk_format;
  std::uint8_t channels;  // in memory, where a packed format has one
  Scalar stored;          // a channel in memory
  char kind;              // of the values that a shader sees

  constexpr std::uint32_t texel_bytes() const { return channels * facts(stored).bytes; }
};

inline constexpr FormatFacts kFormats[] = {
    {"unknown", 0, 0, Scalar::none, ' '},
    {"rgba32f", 109, 4, Scalar::f32, 'f'},
    {"rgba16f", 97, 4, Scalar::f16, 'f'},
    {"r32f", 100, 1, Scalar::f32, 'f'},
    {"rgba8", 37, 4, Scalar::u8, 'f'},
    {"rgba8_snorm", 38, 4, Scalar::i8, 'f'},
    {"rg32f", 103, 2, Scalar::f32, 'f'},
    {"rg16f", 83, 2, Scalar::f16, 'f'},
    {"r11f_g11f_b10f", 122, 1, Scalar::u32, 'f'},
    {"r16f", 76, 1, Scalar::f16, 'f'},
    {"rgba16", 91, 4, Scalar::u16, 'f'},
    {"rgb10_a2", 64, 1, Scalar::u32, 'f'},
    {"rg16", 77, 2, Scalar::u16, 'f'},
    {"rg8", 16, 2, Scalar::u8, 'f'},
    {"r16", 70, 1, Scalar::u16, 'f'},
    {"r8", 9, 1, Scalar::u8, 'f'},
    {"rgba16_snorm", 92, 4, Scalar::i16, 'f'},
    {"rg16_snorm", 78, 2, Scalar::i16, 'f'},
    {"rg8_snorm", 17, 2, Scalar::i8, 'f'},
    {"r16_snorm", 71, 1, Scalar::i16, 'f'},
    {"r8_snorm", 10, 1, Scalar::i8, 'f'},
    {"rgba32i", 108, 4, Scalar::i32, 'i'},
    {"rgba16i", 96, 4, Scalar::i16, 'i'},
    {"rgba8i", 42, 4, Scalar::i8, 'i'},
    {"r32i", 99, 1, Scalar::i32, 'i'},
    {"rg32i", 102, 2, Scalar::i32, 'i'},
    {"rg16i", 82, 2, Scalar::i16, 'i'},
    {"rg8i", 21, 2, Scalar::i8, 'i'},
    {"r16i", 75, 1, Scalar::i16, 'i'},
    {"r8i", 14, 1, Scalar::i8, 'i'},
    {"rgba32ui", 107, 4, Scalar::u32, 'u'},
    {"rgba16ui", 95, 4, Scalar::u16, 'u'},
    {"rgba8ui", 41, 4, Scalar::u8, 'u'},
    {"r32ui", 98, 1, Scalar::u32, 'u'},
    {"rgb10_a2ui", 68, 1, Scalar::u32, 'u'},
    {"rg32ui", 101, 2, Scalar::u32, 'u'},
    {"rg16ui", 81, 2, Scalar::u16, 'u'},
    {"rg8ui", 20, 2, Scalar::u8, 'u'},
    {"r16ui", 74, 1, Scalar::u16, 'u'},
    {"r8ui", 13, 1, Scalar::u8, 'u'},
    {"r64ui", 110, 1, Scalar::u64, 'u'},
    {"r64i", 111, 1, Scalar::i64, 'i'},
};

constexpr const FormatFacts& facts(Format format) { return kFormats[static_cast<int>(format)]; }

}  // namespace shadergen

#endif
