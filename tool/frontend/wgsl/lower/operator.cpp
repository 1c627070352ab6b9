#include "frontend/wgsl/lower/lowerer.hpp"

namespace shadergen::tool::wgsl {

using spirv::Op;

namespace {

struct OperatorRow {
  Op real;
  Op sint;
  Op uint;
  Op boolean = Op::OpNop;
};

// In the order of Tok, from `plus`. A NaN is unequal to everything, as in IEEE 754.
constexpr OperatorRow kOperators[] = {
    {Op::OpFAdd, Op::OpIAdd, Op::OpIAdd},
    {Op::OpFSub, Op::OpISub, Op::OpISub},
    {Op::OpFMul, Op::OpIMul, Op::OpIMul},
    {Op::OpFDiv, Op::OpSDiv, Op::OpUDiv},
    {Op::OpFRem, Op::OpNop, Op::OpUMod},
    {Op::OpNop, Op::OpBitwiseAnd, Op::OpBitwiseAnd, Op::OpLogicalAnd},
    {Op::OpNop, Op::OpBitwiseOr, Op::OpBitwiseOr, Op::OpLogicalOr},
    {Op::OpNop, Op::OpBitwiseXor, Op::OpBitwiseXor},
    {Op::OpNop, Op::OpShiftLeftLogical, Op::OpShiftLeftLogical},
    {Op::OpNop, Op::OpShiftRightArithmetic, Op::OpShiftRightLogical},
    {Op::OpFOrdEqual, Op::OpIEqual, Op::OpIEqual, Op::OpLogicalEqual},
    {Op::OpFUnordNotEqual, Op::OpINotEqual, Op::OpINotEqual, Op::OpLogicalNotEqual},
    {Op::OpFOrdLessThan, Op::OpSLessThan, Op::OpULessThan},
    {Op::OpFOrdGreaterThan, Op::OpSGreaterThan, Op::OpUGreaterThan},
    {Op::OpFOrdLessThanEqual, Op::OpSLessThanEqual, Op::OpULessThanEqual},
    {Op::OpFOrdGreaterThanEqual, Op::OpSGreaterThanEqual, Op::OpUGreaterThanEqual},
};
static_assert(std::size(kOperators) == word(Tok::greater_equal) - word(Tok::plus) + 1);

}  // namespace

Operand Lowerer::unary(const Expr& expr) {
  const Op negation = is_float(expr.type->scalar) ? Op::OpFNegate : Op::OpSNegate;
  const Op inversion = expr.op == Tok::bang ? Op::OpLogicalNot : Op::OpNot;
  return componentwise(expr.op == Tok::minus ? negation : inversion, expr.type, {value(expr.left)});
}

Operand Lowerer::short_circuit(const Expr& expr) {
  const bool decisive = expr.op == Tok::or_;
  const Operand left = value(expr.left);
  if (const Expr& first = program_.exprs[expr.left]; first.is_constant()) {
    const bool holds = constant_bits(first) != 0;
    return holds == decisive ? left : value(expr.right);
  }
  if (specialising_) return apply(decisive ? Tok::bar : Tok::ampersand, left, value(expr.right));
  const Id skipped_from = out_.block();
  Label second = out_.label();
  Label merge = out_.label();
  out_.effect(Op::OpSelectionMerge, {merge.id, word(spirv::SelectionControl::None)});
  out_.branch(left, decisive ? merge : second, decisive ? second : merge);
  out_.enter(second);
  const Operand right = value(expr.right);
  const Id computed_in = out_.block();
  out_.branch(merge);
  out_.enter(merge);
  return op(Op::OpPhi, expr.type, {left, skipped_from, right, computed_in});
}

// With the guards that define in WGSL what SPIR-V leaves undefined.
Operand Lowerer::binary(Tok token, Operand left, ExprId right_id) {
  Operand right = value(right_id);
  const Expr& given = program_.exprs[right_id];
  if (is_shift(token) && !given.is_constant()) {
    right = apply(Tok::ampersand, right, number(right.type, 31));
  } else if ((token == Tok::slash || token == Tok::percent) && is_integer(right.type->scalar)) {
    bool safe = given.is_constant();
    for (uint32_t i = 0; safe && i < right.type->rows; ++i) {
      safe = program_.constants.component(given.value(), i).integer > 0;
    }
    if (!safe) {
      left = splat(left, right.type->rows);
      right = safe_divisor(left, splat(right, left.type->rows));
    }
  }
  return apply(token, left, right);
}

// Dividing by 1 gives the quotient and the remainder that WGSL asks for in both cases.
Operand Lowerer::safe_divisor(Operand dividend, Operand divisor) {
  const Type* of = divisor.type;
  Operand faulty = apply(Tok::equal, divisor, number(of, 0));
  if (of->scalar == Scalar::i32) {
    const Operand lowest = apply(Tok::equal, dividend, number(of, INT32_MIN));
    const Operand negates = apply(Tok::equal, divisor, number(of, -1));
    faulty = apply(Tok::bar, faulty, apply(Tok::ampersand, lowest, negates));
  }
  return choose(faulty, number(of, 1), divisor);
}

Operand Lowerer::apply(Tok token, Operand left, Operand right) {
  if (left.type->is(TypeKind::matrix) || right.type->is(TypeKind::matrix)) {
    return matrix_operation(token, left, right);
  }
  left = splat(left, right.type->rows);
  right = splat(right, left.type->rows);
  const Scalar scalar = left.type->scalar;
  // Vulkan does not define the remainder of negative numbers.
  if (token == Tok::percent && scalar == Scalar::i32) {
    return apply(Tok::minus, left, apply(Tok::star, apply(Tok::slash, left, right), right));
  }
  const OperatorRow& row = kOperators[word(token) - word(Tok::plus)];
  const Op code = is_float(scalar)        ? row.real
                  : scalar == Scalar::i32 ? row.sint
                  : scalar == Scalar::u32 ? row.uint
                                          : row.boolean;
  return componentwise(code,
                       is_comparison(token) ? shaped_like(left.type, Scalar::boolean) : left.type,
                       {left, right});
}

Operand Lowerer::matrix_operation(Tok token, Operand left, Operand right) {
  const Type* a = left.type;
  const Type* b = right.type;
  if (token != Tok::star) {
    return compose(a, [&](uint32_t i) {
      const Operand column = extract(left, i);
      return apply(token, column, extract(right, i));
    });
  }
  if (a->is(TypeKind::scalar)) return op(Op::OpMatrixTimesScalar, b, {right, left});
  if (b->is(TypeKind::scalar)) return op(Op::OpMatrixTimesScalar, a, {left, right});
  if (a->is(TypeKind::vector)) {
    return op(Op::OpVectorTimesMatrix, numeric(a->scalar, b->columns), {left, right});
  }
  return op(b->is(TypeKind::vector) ? Op::OpMatrixTimesVector : Op::OpMatrixTimesMatrix,
            numeric(a->scalar, a->rows, b->columns), {left, right});
}

}  // namespace shadergen::tool::wgsl
