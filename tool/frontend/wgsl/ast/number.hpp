#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "frontend/wgsl/ast/types.hpp"

namespace shadergen::tool::wgsl {

// One scalar of a constant: a double for every float type, else an integer. Zero in both at first.
struct Number {
  int64_t integer = 0;

  static Number of(double value) { return {std::bit_cast<int64_t>(value)}; }
  double real() const { return std::bit_cast<double>(integer); }
};

// The largest finite value of a float type.
double largest(Scalar type);
// To the nearest value of a float type, ties to even; infinite on overflow.
double round_to(Scalar type, double value);
bool fits(Scalar integer_type, int64_t value);

// The encoding of a concrete scalar. Decoding may give an infinity or NaN.
uint32_t to_bits(Scalar type, Number number);
Number from_bits(Scalar type, uint32_t bits);

struct Range {
  double low;
  double high;
};
// What a float is clamped to on its way to an integer: the widest range that both types hold.
Range conversion_range(Scalar from, Scalar to);

struct Literal {
  Scalar type = Scalar::abstract_int;
  Number value;
  uint32_t length = 0;
  const char* fault = nullptr;
};

// The longest numeric literal at the start of `text`: a digit, or a point and a digit.
Literal read_literal(std::string_view text);

}  // namespace shadergen::tool::wgsl
