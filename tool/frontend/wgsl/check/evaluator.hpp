#pragma once

#include <array>
#include <map>
#include <span>
#include <string_view>

#include "frontend/wgsl/ast/builtins.hpp"
#include "frontend/wgsl/ast/program.hpp"

namespace shadergen::tool::wgsl {

// Computes const-expressions whose types are checked. Overflow and the like are errors at `offset`.
class Evaluator {
 public:
  explicit Evaluator(Program& program) : program_(program) {}

  Evaluator& at(uint32_t offset) {
    offset_ = offset;
    return *this;
  }

  // Set behind a short circuit, where faults do not count and values do not matter.
  bool skipping = false;
  // Reports a fault of evaluation.
  Number invalid(std::string_view text) const;

  Value convert(Value value, const Type* to);
  Value unary(Tok op, Value operand);
  Value binary(Tok op, Value left, Value right, const Type* result);
  Value swizzle(Value vector, uint32_t selector, const Type* result);
  // From all the parts, or from one scalar for every component.
  Value construct(const Type* type, std::span<const Value> parts);
  Value builtin(Fn fn, std::span<const Value> args, const Type* result);

 private:
  using Numbers = std::array<Number, 16>;

  Value add(const Type* type, std::span<const Number> numbers);
  template <typename Component>
  Value generate(const Type* type, Component component) {
    Numbers numbers;
    for (uint32_t i = 0; i < type->components(); ++i) numbers[i] = component(i);
    return add(type, std::span{numbers}.first(type->components()));
  }
  Number get(Value value, uint32_t i = 0) const { return program_.constants.component(value, i); }

  Number real(Scalar type, double value) const;
  // For the steps of a formula, each of which must fit the type.
  auto rounder(Scalar type) const {
    return [this, type](double value) { return real(type, value).real(); };
  }
  Number convert(Number number, Scalar from, Scalar to) const;
  Number apply(Tok op, Scalar type, Number a, Number b) const;
  Number integer_arithmetic(Tok op, Scalar type, int64_t a, int64_t b) const;
  Number shift(Tok op, Scalar type, int64_t value, int64_t count) const;
  Value matrix_product(Value left, Value right, const Type* result);

  Number dot(Value a, Value b) const;
  Number length(Value value) const;
  Number determinant(Value matrix, uint32_t column, uint32_t rows) const;
  Number real_function(Fn fn, Scalar type, std::span<const Number> args) const;
  Number pack(Fn fn, Value vector) const;
  Number unpack(Fn fn, uint32_t bits, const Type* result, uint32_t i) const;
  Value bitcast(Value value, const Type* result);
  Value split(Fn fn, Value value, const Type* result);
  Value refract(std::span<const Value> args);

  Program& program_;
  uint32_t offset_ = 0;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> converted_;  // arrays and structures
};

}  // namespace shadergen::tool::wgsl
