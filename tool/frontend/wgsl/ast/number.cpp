#include "frontend/wgsl/ast/number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/real_number.hpp"
#include "base/text.hpp"
#include "shadergen/types.hpp"

namespace shadergen::tool::wgsl {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The spacing of f16 values around `value` is two to this power.
int f16_step(double value) { return std::max(std::ilogb(value), -14) - 10; }

// Whether a hexadecimal literal lost digits on its way to a double, let alone to f32.
bool loses_digits(std::string_view mantissa, double value) {
  const size_t first = mantissa.find_first_not_of("0.");
  if (first == std::string_view::npos) return false;
  return value == 0 || mantissa.find_last_not_of("0.") - first > 8;
}

void read_float(Literal& literal, std::string_view digits, size_t mantissa_size, bool hex) {
  const std::string_view mantissa = digits.substr(0, mantissa_size);
  const double value = read_real_number(digits, hex).value().value;
  const double rounded = round_to(literal.type, value);
  if (value > largest(literal.type)) {
    literal.fault = "the literal is too large for its type";
  } else if (hex && !is_abstract(literal.type) &&
             (rounded != value || loses_digits(mantissa, value))) {
    literal.fault = "the literal's type cannot hold it exactly";
  }
  literal.value = Number::of(rounded);
}

}  // namespace

double largest(Scalar type) {
  if (type == Scalar::f16) return 65504;
  return type == Scalar::f32 ? std::numeric_limits<float>::max()
                             : std::numeric_limits<double>::max();
}

double round_to(Scalar type, double value) {
  if (type == Scalar::abstract_float || value == 0 || !std::isfinite(value)) return value;
  const int step = type == Scalar::f16 ? f16_step(value) : std::max(std::ilogb(value), -126) - 23;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -step)), step);
  return std::abs(rounded) > largest(type) ? std::copysign(kInfinity, value) : rounded;
}

bool fits(Scalar integer_type, int64_t value) {
  if (integer_type == Scalar::i32) return value >= INT32_MIN && value <= INT32_MAX;
  return integer_type != Scalar::u32 || (value >= 0 && value <= UINT32_MAX);
}

uint32_t to_bits(Scalar type, Number number) {
  if (type == Scalar::f16) return Half(static_cast<float>(number.real())).bits;
  if (type == Scalar::f32) return std::bit_cast<uint32_t>(static_cast<float>(number.real()));
  return static_cast<uint32_t>(number.integer);
}

Number from_bits(Scalar type, uint32_t bits) {
  if (type == Scalar::f16) return Number::of(std::bit_cast<Half>(static_cast<uint16_t>(bits)));
  if (type == Scalar::f32) return Number::of(std::bit_cast<float>(bits));
  return {type == Scalar::i32 ? int64_t{static_cast<int32_t>(bits)} : int64_t{bits}};
}

Range conversion_range(Scalar from, Scalar to) {
  const bool is_signed = to == Scalar::i32;
  if (from == Scalar::f16) return {is_signed ? -65504.0 : 0.0, 65504};
  if (from == Scalar::f32) return is_signed ? Range{INT32_MIN, 0x7FFFFF80} : Range{0, 0xFFFFFF00};
  return is_signed ? Range{INT32_MIN, INT32_MAX} : Range{0, UINT32_MAX};
}

Literal read_literal(std::string_view text) {
  const auto at = [&](size_t i) { return i < text.size() ? text[i] : '\0'; };
  const auto is_hex_digit = [](char c) {
    return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'f');
  };
  const bool hex = at(0) == '0' && to_lower(at(1)) == 'x' &&
                   (is_hex_digit(at(2)) || (at(2) == '.' && is_hex_digit(at(3))));
  const size_t start = hex ? 2 : 0;
  size_t end = start;
  const auto skip_digits = [&] {
    while (hex ? is_hex_digit(at(end)) : is_digit(at(end))) ++end;
  };
  skip_digits();
  const bool has_point = at(end) == '.';
  if (has_point) {
    ++end;
    skip_digits();
  }
  const size_t mantissa_size = end - start;
  const size_t power = end + (at(end + 1) == '+' || at(end + 1) == '-' ? 2 : 1);
  const bool has_exponent = to_lower(at(end)) == (hex ? 'p' : 'e') && is_digit(at(power));
  if (has_exponent) {
    for (end = power; is_digit(at(end));) ++end;
  }
  const std::string_view digits = text.substr(start, end - start);
  const bool whole = !has_point && !has_exponent;

  Literal literal{.type = whole ? Scalar::abstract_int : Scalar::abstract_float};
  const char suffix = at(end);
  if (whole && (suffix == 'i' || suffix == 'u')) {
    literal.type = suffix == 'i' ? Scalar::i32 : Scalar::u32;
  } else if ((!hex || has_exponent) && (suffix == 'f' || suffix == 'h')) {
    literal.type = suffix == 'f' ? Scalar::f32 : Scalar::f16;
  }
  literal.length = static_cast<uint32_t>(end + (is_abstract(literal.type) ? 0 : 1));

  if (whole && !hex && digits.size() > 1 && digits[0] == '0') {
    literal.fault = "a whole number cannot start with 0";
  } else if (is_float(literal.type)) {
    read_float(literal, digits, mantissa_size, hex);
  } else if (std::from_chars(digits.data(), digits.data() + digits.size(), literal.value.integer,
                             hex ? 16 : 10)
                     .ec != std::errc{} ||
             !fits(literal.type, literal.value.integer)) {
    literal.fault = "the literal is too large for its type";
  }
  return literal;
}

}  // namespace shadergen::tool::wgsl
