#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

// The pure operations on scalars that all of SPIR-V's arithmetic is reduced to. A scalar is 32 bits
// wide, or 64 if it is `wide`. Narrower integers are zero-extended, narrower floats are held as the
// float of the same value, and a boolean is 0 or 1.
namespace shadergen::tool::sanitize {

// Loops over lanes take this many at a time, so that they vectorise with no remainder.
inline constexpr uint32_t kChunk = 8;

template <typename T>
using LaneOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

// clang-format off
enum class Fn : uint8_t {
  add, subtract, multiply, multiply_high, u_divide, s_divide, u_modulo, s_remainder,
  bit_and, bit_or, bit_xor, shift_left, u_shift_right, s_shift_right,
  equal, not_equal, u_less, s_less, u_less_equal, s_less_equal, select,
  u_min, u_max, s_min, s_max, bit_count, bit_reverse, lowest_bit, highest_bit,
  // To the other width: a 32-bit operand is widened, and a 64-bit one narrowed.
  u_resize, s_resize, f_resize,
  f_add, f_subtract, f_multiply, f_divide, f_remainder, fma, f_min, f_max,
  f_equal, f_differs, f_less, f_less_equal,
  floor, ceil, trunc, round_even, sqrt, ldexp, significand, exponent,
  sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, asinh, acosh, atanh,
  pow, exp, exp2, log, log2,
  // These keep the width.
  u_to_float, s_to_float, float_to_u, float_to_s,
  // Between a float and the bits of a narrower one.
  from_half, to_half, round_half, to_bfloat, from_e4m3, to_e4m3, to_e5m2, from_e2m1, to_e2m1,
  count
};
// clang-format on

// Which bits of a result are undefined, given those of the operands.
enum class Rule : uint8_t { all, same_bits, bit_and, bit_or, shift, carry, multiply, select };

using Operands = std::array<uint64_t, 3>;

struct Operation {
  uint64_t (*one)(const Operands& operands) = nullptr;
  // On lanes `begin` to `end`, which are multiples of kChunk.
  void (*many)(void* result, const void* const* operands, uint32_t begin, uint32_t end) = nullptr;
  uint64_t result_bits = 0;  // those that can be set
  Rule rule = Rule::all;
  bool wide_result = false;
  bool float_result = false;  // of float arithmetic, where a NaN or an infinity can arise

  uint64_t undefined_bits(const Operands& values, const Operands& undefined) const;
};

// `wide` is about the first operand, or for `select` the second.
constexpr uint32_t operation_number(Fn fn, bool wide) {
  return static_cast<uint32_t>(fn) * 2 + (wide ? 1 : 0);
}

using OperationTable = std::array<Operation, operation_number(Fn::count, false)>;
const OperationTable& operations();

}  // namespace shadergen::tool::sanitize
