#include <algorithm>
#include <cmath>

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/check/evaluator.hpp"

namespace shadergen::tool::wgsl {
namespace {

template <typename T>
Number compare(Tok op, T a, T b) {
  const bool holds = op == Tok::equal        ? a == b
                     : op == Tok::not_equal  ? a != b
                     : op == Tok::less       ? a < b
                     : op == Tok::greater    ? a > b
                     : op == Tok::less_equal ? a <= b
                                             : a >= b;
  return {holds ? 1 : 0};
}

Number wrap(Scalar type, int64_t value) {
  return type == Scalar::abstract_int ? Number{value}
                                      : from_bits(type, static_cast<uint32_t>(value));
}

}  // namespace

Number Evaluator::invalid(std::string_view text) const {
  if (!skipping) program_.fail(offset_, "{}", text);
  return {};
}

Value Evaluator::add(const Type* type, std::span<const Number> numbers) {
  if (program_.constants.size() > limit::kConstantNumbers) {
    program_.fail(offset_, "the constants hold more than the limit of {} numbers",
                  limit::kConstantNumbers);
  }
  return program_.constants.add(type, numbers);
}

Number Evaluator::real(Scalar type, double value) const {
  const double rounded = round_to(type, value);
  // WGSL lets a result just past the largest f16 round down or overflow. Browsers refuse it.
  const bool overflows = type == Scalar::f16 && std::abs(value) > largest(type);
  if (std::isfinite(rounded) && !overflows) return Number::of(rounded);
  return invalid(std::isnan(value)
                     ? "the result is not a number"
                     : fmt::format("the result, {}, does not fit {}", value, spell(numeric(type))));
}

Number Evaluator::convert(Number number, Scalar from, Scalar to) const {
  const auto too_large = [&](auto value) {
    return invalid(fmt::format("{} does not fit {}", value, spell(numeric(to))));
  };
  const double value = is_float(from) ? number.real() : static_cast<double>(number.integer);
  if (to == Scalar::boolean) return {value != 0 ? 1 : 0};
  if (is_float(to)) return std::abs(value) > largest(to) ? too_large(value) : real(to, value);
  if (is_float(from)) {
    const auto [low, high] = conversion_range(from, to);
    return {static_cast<int64_t>(std::clamp(value, low, high))};
  }
  if (from == Scalar::abstract_int && !fits(to, number.integer)) return too_large(number.integer);
  return wrap(to, number.integer);
}

Value Evaluator::convert(Value value, const Type* to) {
  if (value.type == to || value.at == 0) return {to, value.at};
  if (to->is_numeric()) {
    return generate(
        to, [&](uint32_t i) { return convert(get(value, i), value.type->scalar, to->scalar); });
  }
  const std::pair key{value.at, to->id};
  if (const auto known = converted_.find(key); known != converted_.end())
    return {to, known->second};
  std::vector<Value> parts;
  parts.reserve(to->part_count());
  for (uint32_t i = 0; i < to->part_count(); ++i) {
    parts.push_back(convert(program_.constants.part(value, i), to->part(i)));
  }
  const Value result = construct(to, parts);
  if (!skipping) converted_[key] = result.at;
  return result;
}

Value Evaluator::construct(const Type* type, std::span<const Value> parts) {
  if (type->is_aggregate()) {
    std::vector<Number> starts;
    starts.reserve(parts.size());
    for (const Value& part : parts) starts.push_back({part.at});
    return add(type, starts);
  }
  Numbers numbers;
  uint32_t count = 0;
  for (const Value& part : parts) {
    for (uint32_t i = 0; i < part.type->components(); ++i) numbers[count++] = get(part, i);
  }
  return generate(type, [&](uint32_t i) { return numbers[i % count]; });
}

Value Evaluator::swizzle(Value vector, uint32_t selector, const Type* result) {
  return generate(result, [&](uint32_t i) { return get(vector, selector >> (2 * i) & 3); });
}

Value Evaluator::unary(Tok op, Value operand) {
  const Scalar type = operand.type->scalar;
  return generate(operand.type, [&](uint32_t i) {
    const Number x = get(operand, i);
    if (op == Tok::bang) return Number{x.integer ^ 1};
    if (op == Tok::tilde) return wrap(type, ~x.integer);
    if (is_float(type)) return Number::of(-x.real());
    // The most negative number is its own negation.
    return x.integer == INT64_MIN ? x : wrap(type, -x.integer);
  });
}

// Concrete integers wrap; abstract ones must not.
Number Evaluator::integer_arithmetic(Tok op, Scalar type, int64_t a, int64_t b) const {
  const auto overflow = [&] {
    return invalid(fmt::format("{} {} {} does not fit {}", a, spell(op), b, spell(numeric(type))));
  };
  if (op == Tok::slash || op == Tok::percent) {
    if (b == 0) return invalid("division by zero");
    if (b == -1 && a == (type == Scalar::i32 ? INT32_MIN : INT64_MIN)) return overflow();
    return {op == Tok::slash ? a / b : a % b};
  }
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  const auto result = static_cast<int64_t>(op == Tok::plus    ? x + y
                                           : op == Tok::minus ? x - y
                                                              : x * y);
  if (type != Scalar::abstract_int) return wrap(type, result);
  const bool overflowed = op == Tok::plus    ? ((a ^ result) & (b ^ result)) < 0
                          : op == Tok::minus ? ((a ^ b) & (a ^ result)) < 0
                          : a == -1          ? b == INT64_MIN
                                             : a != 0 && result / a != b;
  return overflowed ? overflow() : Number{result};
}

Number Evaluator::shift(Tok op, Scalar type, int64_t value, int64_t count) const {
  if (op == Tok::shift_right) return {value >> std::min<int64_t>(count, 63)};
  if (value == 0) return {};
  if (count < 64) {
    const auto result = static_cast<int64_t>(static_cast<uint64_t>(value) << count);
    if (result >> count == value && fits(type, result)) return {result};
  }
  return invalid(fmt::format("{} << {} does not fit {}", value, count, spell(numeric(type))));
}

Number Evaluator::apply(Tok op, Scalar type, Number a, Number b) const {
  if (is_float(type)) {
    const double x = a.real();
    const double y = b.real();
    if (is_comparison(op)) return compare(op, x, y);
    if (op == Tok::plus) return real(type, x + y);
    if (op == Tok::minus) return real(type, x - y);
    if (op == Tok::star) return real(type, x * y);
    if (y == 0) return invalid("division by zero");
    const Number quotient = real(type, x / y);
    if (op == Tok::slash) return quotient;
    return real(type, x - real(type, y * std::trunc(quotient.real())).real());
  }
  if (is_comparison(op)) return compare(op, a.integer, b.integer);
  if (is_arithmetic(op)) return integer_arithmetic(op, type, a.integer, b.integer);
  if (is_shift(op)) return shift(op, type, a.integer, b.integer);
  if (op == Tok::caret) return {a.integer ^ b.integer};
  return {op == Tok::bar || op == Tok::or_ ? a.integer | b.integer : a.integer & b.integer};
}

Value Evaluator::matrix_product(Value left, Value right, const Type* result) {
  const Scalar type = result->scalar;
  const uint32_t inner = right.type->rows;
  const uint32_t rows = left.type->is(TypeKind::vector) ? 1 : left.type->rows;
  return generate(result, [&](uint32_t i) {
    Number sum;
    for (uint32_t k = 0; k < inner; ++k) {
      const Number term =
          apply(Tok::star, type, get(left, k * rows + i % rows), get(right, i / rows * inner + k));
      sum = apply(Tok::plus, type, sum, term);
    }
    return sum;
  });
}

Value Evaluator::binary(Tok op, Value left, Value right, const Type* result) {
  const auto [simpler, richer] = std::minmax(left.type->kind, right.type->kind);
  if (op == Tok::star && richer == TypeKind::matrix && simpler != TypeKind::scalar) {
    return matrix_product(left, right, result);
  }
  return generate(result, [&](uint32_t i) {
    return apply(op, left.type->scalar, get(left, i), get(right, i));
  });
}

}  // namespace shadergen::tool::wgsl
