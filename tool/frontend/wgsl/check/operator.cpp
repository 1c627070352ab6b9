#include <algorithm>

#include "frontend/wgsl/check/checker.hpp"

namespace shadergen::tool::wgsl {
namespace {

const Type* product_type(const Type* a, const Type* b) {
  if (a->is(TypeKind::scalar)) return b;
  if (b->is(TypeKind::scalar)) return a;
  if (a->is(TypeKind::vector)) return a->rows == b->rows ? numeric(a->scalar, b->columns) : nullptr;
  return a->columns == b->rows ? numeric(a->scalar, a->rows, b->columns) : nullptr;
}

// Of `a op b`, where both have one scalar and `op` is no shift. Null if there is no such operation.
const Type* operation_type(Tok op, const Type* a, const Type* b) {
  const bool boolean = a->scalar == Scalar::boolean;
  if (a->is(TypeKind::matrix) || b->is(TypeKind::matrix)) {
    if (op == Tok::star) return product_type(a, b);
    return a == b && (op == Tok::plus || op == Tok::minus) ? a : nullptr;
  }
  if (is_arithmetic(op)) {
    if (boolean) return nullptr;
    return a == b || b->is(TypeKind::scalar) ? a : a->is(TypeKind::scalar) ? b : nullptr;
  }
  if (a != b) return nullptr;
  if (is_comparison(op)) {
    const bool ordering = op != Tok::equal && op != Tok::not_equal;
    return boolean && ordering ? nullptr : shaped_like(a, Scalar::boolean);
  }
  if (is_short_circuit(op)) return boolean && a->is(TypeKind::scalar) ? a : nullptr;
  return is_integer(a->scalar) || (boolean && op != Tok::caret) ? a : nullptr;
}

}  // namespace

void Checker::unary(Expr& expr) {
  if (expr.op == Tok::star || expr.op == Tok::ampersand) return pointer_operator(expr);
  const Expr& operand = value(expr.left);
  const Scalar scalar = operand.type->scalar;
  const bool fits = expr.op == Tok::bang    ? scalar == Scalar::boolean
                    : expr.op == Tok::tilde ? is_integer(scalar)
                                            : scalar != Scalar::boolean && scalar != Scalar::u32;
  if (!fits || !operand.type->is_scalar_or_vector()) {
    program_.fail(expr.offset, "'{}' does not apply to {}", spell(expr.op), spell(operand.type));
  }
  expr.type = operand.type;
  expr.phase = operand.phase;
  if (expr.is_constant()) expr.at = evaluator_.at(expr.offset).unary(expr.op, operand.value()).at;
}

void Checker::pointer_operator(Expr& expr) {
  const Expr& operand = expression(expr.left);
  if (expr.op == Tok::star) {
    if (!operand.type->is(TypeKind::pointer)) {
      program_.fail(expr.offset, "'*' needs a pointer, not {}", spell(operand.type));
    }
    view_part(expr, operand);
    expr.type = operand.type->element;
  } else {
    if (!operand.is_reference())
      program_.fail(expr.offset, "'&' needs a variable or a part of one");
    if (operand.kind == ExprKind::member || operand.kind == ExprKind::index) {
      const Type* whole = program_.exprs[operand.left].type;
      if ((whole->is(TypeKind::pointer) ? whole->element : whole)->is(TypeKind::vector)) {
        program_.fail(expr.offset, "a vector's component has no address");
      }
    }
    expr.type = types_.pointer(operand.space, operand.type, operand.access);
  }
  expr.root = operand.root;
  expr.partial = operand.partial;
  expr.phase = Phase::runtime;
}

void Checker::binary(Expr& expr) {
  Expr& left = value(expr.left);
  const bool decided = is_short_circuit(expr.op) && left.is_constant() &&
                       (integer(left) != 0) == (expr.op == Tok::or_);
  const ScopedAssignment skipping(evaluator_.skipping, evaluator_.skipping || decided);
  Expr& right = value(expr.right);
  expr.type = operation(expr.op, left, right, expr.offset);
  expr.phase = std::max(left.phase, right.phase);
  if (expr.is_constant()) {
    expr.at = evaluator_.at(expr.offset).binary(expr.op, left.value(), right.value(), expr.type).at;
  }
}

// Converts the operands, and gives the type of the result.
const Type* Checker::operation(Tok op, Expr& left, Expr& right, uint32_t offset) {
  const Type* a = left.type;
  const Type* b = right.type;
  const Type* result = nullptr;
  if (is_shift(op)) {
    if (!right.is_constant()) a = types_.concrete(a);
    b = numeric(Scalar::u32, a->rows);
    if (a->is_scalar_or_vector() && is_integer(a->scalar)) result = a;
  } else if (a->is_numeric() && b->is_numeric()) {
    const Scalar common = converts(a->scalar, b->scalar) ? b->scalar : a->scalar;
    a = shaped_like(a, common);
    b = shaped_like(b, common);
    result = operation_type(op, a, b);
  }
  if (result == nullptr || !types_.converts(right.type, b)) {
    program_.fail(offset, "'{}' does not apply to {} and {}", spell(op), spell(left.type),
                  spell(right.type));
  }
  convert(left, a);
  convert(right, b);
  if (!right.is_constant() || !is_integer(b->scalar)) return result;
  for (uint32_t i = 0; i < b->rows; ++i) {
    const int64_t amount = integer(right, i);
    if ((op == Tok::slash || op == Tok::percent) && amount == 0) {
      evaluator_.at(offset).invalid("division by zero");
    } else if (is_shift(op) && !a->is_abstract() && amount >= 32) {
      evaluator_.at(offset).invalid(fmt::format("a shift by {} is not below 32 bits", amount));
    }
  }
  return result;
}

}  // namespace shadergen::tool::wgsl
