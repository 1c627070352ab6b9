#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "frontend/wgsl/check/evaluator.hpp"

namespace shadergen::tool::wgsl {
namespace {

double real_result(Fn fn, double x, double y, double z) {
  // clang-format off
  switch (fn) {
    case Fn::abs: return std::abs(x);
    case Fn::acos: return std::acos(x);
    case Fn::acosh: return std::acosh(x);
    case Fn::asin: return std::asin(x);
    case Fn::asinh: return std::asinh(x);
    case Fn::atan: return std::atan(x);
    case Fn::atan2: return std::atan2(x, y);
    case Fn::atanh: return std::atanh(x);
    case Fn::ceil: return std::ceil(x);
    case Fn::clamp: return std::min(std::max(x, y), z);
    case Fn::cos: return std::cos(x);
    case Fn::cosh: return std::cosh(x);
    case Fn::degrees: return x * (180 / std::numbers::pi);
    case Fn::exp: return std::exp(x);
    case Fn::exp2: return std::exp2(x);
    case Fn::floor: return std::floor(x);
    case Fn::fract: return x - std::floor(x);
    case Fn::inverse_sqrt: return 1 / std::sqrt(x);
    case Fn::log: return std::log(x);
    case Fn::log2: return std::log2(x);
    case Fn::max: return std::max(x, y);
    case Fn::min: return std::min(x, y);
    case Fn::pow: return x < 0 || (x == 0 && y <= 0) ? std::nan("") : std::pow(x, y);
    case Fn::radians: return x * (std::numbers::pi / 180);
    case Fn::round: return std::nearbyint(x);
    case Fn::saturate: return std::clamp(x, 0.0, 1.0);
    case Fn::sign: return x > 0 ? 1 : x < 0 ? -1 : 0;
    case Fn::sin: return std::sin(x);
    case Fn::sinh: return std::sinh(x);
    case Fn::sqrt: return std::sqrt(x);
    case Fn::step: return x <= y ? 1 : 0;
    case Fn::tan: return std::tan(x);
    case Fn::tanh: return std::tanh(x);
    default: return std::trunc(x);
  }
  // clang-format on
}

// `count` bits from `offset` up, within 32.
uint32_t field_mask(int64_t offset, int64_t count) {
  if (offset >= 32) return 0;
  return static_cast<uint32_t>(((uint64_t{1} << std::min<int64_t>(count, 32)) - 1) << offset);
}

int64_t extract(uint32_t bits, int64_t offset, int64_t count, bool is_signed) {
  const uint32_t mask = field_mask(offset, count);
  if (mask == 0) return 0;
  const int64_t field = (bits & mask) >> offset;
  const int64_t sign = is_signed ? int64_t{1} << (std::popcount(mask) - 1) : 0;
  return (field ^ sign) - sign;
}

Number integer_result(Fn fn, Scalar type, std::span<const Number> args) {
  const int64_t x = args[0].integer;
  const int64_t y = args[1].integer;
  const int64_t z = args[2].integer;
  const auto bits = static_cast<uint32_t>(x);
  const auto of_bits = [&](auto value) { return from_bits(type, static_cast<uint32_t>(value)); };
  switch (fn) {
    case Fn::abs:
      // The most negative number is its own absolute value.
      return {x >= 0 || x == INT64_MIN || !fits(type, -x) ? x : -x};
    case Fn::clamp:
      return {std::min(std::max(x, y), z)};
    case Fn::max:
      return {std::max(x, y)};
    case Fn::min:
      return {std::min(x, y)};
    case Fn::sign:
      return {std::clamp<int64_t>(x, -1, 1)};
    case Fn::count_leading_zeros:
      return {std::countl_zero(bits)};
    case Fn::count_one_bits:
      return {std::popcount(bits)};
    case Fn::count_trailing_zeros:
      return {std::countr_zero(bits)};
    case Fn::first_leading_bit:
      return of_bits(31 - std::countl_zero(x < 0 ? ~bits : bits));
    case Fn::first_trailing_bit:
      return of_bits(bits == 0 ? -1 : std::countr_zero(bits));
    case Fn::extract_bits:
      return {extract(bits, y, z, type == Scalar::i32)};
    case Fn::insert_bits: {
      const uint32_t mask = field_mask(z, args[3].integer);
      return of_bits((bits & ~mask) | (static_cast<uint32_t>(y) << (z & 31) & mask));
    }
    default: {
      uint32_t reversed = 0;
      for (uint32_t i = 0; i < 32; ++i) reversed |= (bits >> i & 1) << (31 - i);
      return of_bits(reversed);
    }
  }
}

// What 1.0 packs to.
double norm_scale(Fn fn, uint32_t width) {
  const bool is_signed = fn == Fn::pack_snorm || fn == Fn::unpack_snorm;
  return field_mask(0, is_signed ? width - 1 : width);
}

}  // namespace

Number Evaluator::real_function(Fn fn, Scalar type, std::span<const Number> args) const {
  if (fn == Fn::quantize) return convert(args[0], type, Scalar::f16);
  if (fn == Fn::ldexp) {
    const auto exponent = static_cast<int>(std::clamp<int64_t>(args[1].integer, -4096, 4096));
    return real(type, std::ldexp(args[0].real(), exponent));
  }
  const auto r = rounder(type);
  const double x = args[0].real();
  const double y = args[1].real();
  const double z = args[2].real();
  if (fn == Fn::fma) return real(type, r(x * y) + z);
  if (fn == Fn::mix) return real(type, r(x * r(1 - z)) + r(y * z));
  if (fn == Fn::smoothstep) {
    const double t = std::clamp(r(r(z - x) / r(y - x)), 0.0, 1.0);
    return real(type, t * t * (3 - 2 * t));
  }
  return real(type, real_result(fn, x, y, z));
}

Number Evaluator::dot(Value a, Value b) const {
  const Scalar type = a.type->scalar;
  Number sum;
  for (uint32_t i = 0; i < a.type->rows; ++i) {
    sum = apply(Tok::plus, type, sum, apply(Tok::star, type, get(a, i), get(b, i)));
  }
  return sum;
}

Number Evaluator::length(Value value) const {
  return real(value.type->scalar, value.type->is(TypeKind::scalar)
                                      ? std::abs(get(value).real())
                                      : std::sqrt(dot(value, value).real()));
}

// Of the columns from `column` on and the rows in the mask `rows`.
Number Evaluator::determinant(Value matrix, uint32_t column, uint32_t rows) const {
  if (rows == 0) return Number::of(1);
  const Scalar type = matrix.type->scalar;
  Number sum;
  Tok sign = Tok::plus;
  for (uint32_t row = 0; row < matrix.type->rows; ++row) {
    if ((rows >> row & 1) == 0) continue;
    const Number minor = determinant(matrix, column + 1, rows & ~(1U << row));
    const Number element = get(matrix, column * matrix.type->rows + row);
    sum = apply(sign, type, sum, apply(Tok::star, type, element, minor));
    sign = sign == Tok::plus ? Tok::minus : Tok::plus;
  }
  return sum;
}

Number Evaluator::pack(Fn fn, Value vector) const {
  const uint32_t width = 32U / vector.type->rows;
  const bool is_signed = fn == Fn::pack_snorm || vector.type->scalar == Scalar::i32;
  uint32_t bits = 0;
  for (uint32_t i = 0; i < vector.type->rows; ++i) {
    const Number x = get(vector, i);
    int64_t field = x.integer;
    if (fn == Fn::pack_half) {
      field = to_bits(Scalar::f16, convert(x, Scalar::f32, Scalar::f16));
    } else if (fn == Fn::pack_bytes_clamped) {
      field = std::clamp<int64_t>(field, is_signed ? -128 : 0, is_signed ? 127 : 255);
    } else if (fn != Fn::pack_bytes) {
      const double unit = std::clamp(x.real(), is_signed ? -1.0 : 0.0, 1.0);
      field = static_cast<int64_t>(std::floor(0.5 + norm_scale(fn, width) * unit));
    }
    bits |= (static_cast<uint32_t>(field) & field_mask(0, width)) << (i * width);
  }
  return {bits};
}

Number Evaluator::unpack(Fn fn, uint32_t bits, const Type* result, uint32_t i) const {
  const uint32_t width = 32U / result->rows;
  const int64_t field =
      extract(bits, i * width, width, fn == Fn::unpack_snorm || result->scalar == Scalar::i32);
  if (fn == Fn::unpack_bytes) return {field};
  return real(Scalar::f32,
              fn == Fn::unpack_half
                  ? from_bits(Scalar::f16, static_cast<uint32_t>(field)).real()
                  : std::max(static_cast<double>(field) / norm_scale(fn, width), -1.0));
}

Value Evaluator::bitcast(Value value, const Type* result) {
  std::array<uint32_t, 4> words{};
  const auto width_of = [](const Type* type) { return type->has_f16 ? 16U : 32U; };
  for (uint32_t i = 0; i < value.type->rows; ++i) {
    const uint32_t start = i * width_of(value.type);
    words[start / 32] |= to_bits(value.type->scalar, get(value, i)) << (start % 32);
  }
  return generate(result, [&](uint32_t i) {
    const uint32_t start = i * width_of(result);
    const Number x = from_bits(result->scalar, words[start / 32] >> (start % 32));
    if (!is_float(result->scalar) || std::isfinite(x.real())) return x;
    return invalid("a const-expression cannot be infinite or NaN");
  });
}

Value Evaluator::split(Fn fn, Value value, const Type* result) {
  const auto member = [&](uint32_t index) {
    return generate(result->part(index), [&](uint32_t i) {
      const double x = get(value, i).real();
      if (fn == Fn::modf) return Number::of(index == 0 ? x - std::trunc(x) : std::trunc(x));
      int exponent = 0;
      const double fraction = std::frexp(x, &exponent);
      return index == 0 ? Number::of(fraction) : Number{exponent};
    });
  };
  return construct(result, std::array{member(0), member(1)});
}

Value Evaluator::refract(std::span<const Value> args) {
  const Type* type = args[0].type;
  const auto r = rounder(type->scalar);
  const double cosine = dot(args[1], args[0]).real();
  const double ratio = get(args[2]).real();
  const double k = r(1 - r(r(ratio * ratio) * r(1 - r(cosine * cosine))));
  if (k < 0) return {type, 0};
  const double along = r(r(ratio * cosine) + r(std::sqrt(k)));
  return generate(type, [&](uint32_t i) {
    return real(type->scalar,
                r(ratio * get(args[0], i).real()) - r(along * get(args[1], i).real()));
  });
}

Value Evaluator::builtin(Fn fn, std::span<const Value> args, const Type* result) {
  const Value a = args[0];
  const Scalar type = a.type->scalar;
  const auto only = [&](Number number) { return add(result, {&number, 1}); };
  const auto word = [&](Value value) { return static_cast<uint32_t>(get(value).integer); };
  switch (fn) {
    case Fn::all:
    case Fn::any: {
      Number verdict = get(a);
      for (uint32_t i = 1; i < a.type->rows; ++i) {
        verdict = apply(fn == Fn::all ? Tok::and_ : Tok::or_, type, verdict, get(a, i));
      }
      return only(verdict);
    }
    case Fn::select:
      return generate(
          result, [&](uint32_t i) { return get(get(args[2], i).integer != 0 ? args[1] : a, i); });
    case Fn::bitcast:
      return bitcast(a, result);
    case Fn::cross:
      return generate(result, [&](uint32_t i) {
        const auto term = [&](uint32_t j, uint32_t k) {
          return apply(Tok::star, type, get(a, (i + j) % 3), get(args[1], (i + k) % 3));
        };
        return apply(Tok::minus, type, term(1, 2), term(2, 1));
      });
    case Fn::determinant:
      return only(determinant(a, 0, field_mask(0, a.type->rows)));
    case Fn::transpose:
      return generate(result, [&](uint32_t i) {
        return get(a, i % result->rows * a.type->rows + i / result->rows);
      });
    case Fn::dot:
      return only(dot(a, args[1]));
    case Fn::dot_packed: {
      const Type* bytes = numeric(result->scalar, 4);
      const Value left = builtin(Fn::unpack_bytes, args.first(1), bytes);
      return only(dot(left, builtin(Fn::unpack_bytes, args.last(1), bytes)));
    }
    case Fn::length:
      return only(length(a));
    case Fn::distance:
      return only(length(binary(Tok::minus, a, args[1], a.type)));
    case Fn::normalize:
      return generate(result,
                      [&](uint32_t i) { return apply(Tok::slash, type, get(a, i), length(a)); });
    case Fn::face_forward:
      return dot(args[1], args[2]).real() < 0 ? a : unary(Tok::minus, a);
    case Fn::reflect:
      return generate(result, [&](uint32_t i) {
        const auto r = rounder(type);
        const double along = r(2 * dot(args[1], a).real());
        return real(type, get(a, i).real() - r(along * get(args[1], i).real()));
      });
    case Fn::refract:
      return refract(args);
    case Fn::frexp:
    case Fn::modf:
      return split(fn, a, result);
    case Fn::pack_bytes:
    case Fn::pack_bytes_clamped:
    case Fn::pack_half:
    case Fn::pack_snorm:
    case Fn::pack_unorm:
      return only(pack(fn, a));
    case Fn::unpack_bytes:
    case Fn::unpack_half:
    case Fn::unpack_snorm:
    case Fn::unpack_unorm:
      return generate(result, [&](uint32_t i) { return unpack(fn, word(a), result, i); });
    default:
      return generate(result, [&](uint32_t i) {
        std::array<Number, 4> lane;
        for (size_t k = 0; k < args.size(); ++k) lane[k] = get(args[k], i);
        return is_float(type) ? real_function(fn, type, lane) : integer_result(fn, type, lane);
      });
  }
}

}  // namespace shadergen::tool::wgsl
