#include <algorithm>

#include "frontend/wgsl/lower/lowerer.hpp"

namespace shadergen::tool::wgsl {

using spirv::Op;

Operand Lowerer::op(Op code, const Type* result, WordSpan operands) {
  if (!specialising_) return {out_.value(code, type(result), operands), result};
  if (code == Op::OpCompositeConstruct) {
    return {out_.declare(Op::OpSpecConstantComposite, type(result), operands), result};
  }
  std::vector<uint32_t> all{word(code)};
  all.insert(all.end(), operands.begin(), operands.end());
  return {out_.declare(Op::OpSpecConstantOp, type(result), all), result};
}

// Validation layers fold specialisation constants with SPIRV-Tools, which gets arithmetic on
// vectors wrong. So there each component has an instruction of its own.
Operand Lowerer::componentwise(Op code, const Type* result,
                               std::initializer_list<Operand> operands) {
  const auto apply_to = [&](const Type* of, const auto& part) {
    std::array<Id, 3> ids{};
    std::ranges::transform(operands, ids.begin(), part);
    return op(code, of, {ids.data(), operands.size()});
  };
  if (!specialising_ || result->is(TypeKind::scalar)) return apply_to(result, std::identity{});
  return compose(result, [&](uint32_t i) {
    return apply_to(result->part(i), [&](Operand vector) { return extract(vector, i); });
  });
}

Operand Lowerer::glsl(GLSLstd450 code, const Type* result, WordSpan operands) {
  return {out_.extended(code, type(result), operands), result};
}

Operand Lowerer::value(ExprId id) {
  const Expr& expr = program_.exprs[id];
  if (expr.is_constant()) return constant(expr.value());
  check_size();
  if (expr.is_reference() || expr.type->is_handle()) return load(lvalue(id));
  switch (expr.kind) {
    case ExprKind::name:
      return name(expr);
    case ExprKind::unary:
      return unary(expr);
    case ExprKind::binary:
      if (is_short_circuit(expr.op)) return short_circuit(expr);
      return binary(expr.op, value(expr.left), expr.right);
    case ExprKind::index:
      if (const Expr& index = program_.exprs[expr.right]; index.is_constant()) {
        return extract(value(expr.left), constant_bits(index));
      }
      if (specialising_) return selected_part(expr);
      return program_.exprs[expr.left].type->is(TypeKind::vector) ? component(expr)
                                                                  : load(addressable(id));
    case ExprKind::member:
      return extract(value(expr.left), expr.selector);
    case ExprKind::swizzle:
      return swizzle(expr);
    case ExprKind::builtin:
      return builtin(expr);
    case ExprKind::construct:
      return construct(expr);
    default:
      return call(expr);
  }
}

Operand Lowerer::name(const Expr& expr) {
  if (expr.phase == Phase::pipeline && lvalues_.contains(expr.decl))
    return load(lvalues_[expr.decl]);
  return {shared_.values[expr.decl], expr.type};
}

Operand Lowerer::component(const Expr& expr) {
  const Operand whole = value(expr.left);
  Operand position = as_unsigned(value(expr.right));
  if (!shared_.options.trusted) position = at_most(position, u32(whole.type->rows - 1U));
  return op(Op::OpVectorExtractDynamic, expr.type, {whole, position});
}

Operand Lowerer::swizzle(const Expr& expr) {
  const bool through_pointer = program_.exprs[expr.left].type->is(TypeKind::pointer);
  const Operand vector = through_pointer ? load(lvalue(expr.left)) : value(expr.left);
  std::vector<uint32_t> operands{vector, vector};
  for (uint32_t i = 0; i < expr.type->rows; ++i) operands.push_back(expr.selector >> (2 * i) & 3);
  return op(Op::OpVectorShuffle, expr.type, operands);
}

Operand Lowerer::construct(const Expr& expr) {
  const Type* made = expr.type;
  const auto args = program_[expr.args];
  if (args.size() == 1 && made->is_numeric()) {
    const Operand only = convert(value(args[0]), made->scalar);
    return splat(only, made->rows);
  }
  std::vector<Id> parts;
  parts.reserve(args.size());
  for (const ExprId arg : args) {
    const Operand part = value(arg);
    // A specialisation constant lists each component.
    if (specialising_ && part.type->is(TypeKind::vector)) {
      for (uint32_t i = 0; i < part.type->rows; ++i) parts.push_back(extract(part, i));
    } else {
      parts.push_back(part);
    }
  }
  if (!made->is(TypeKind::matrix) || parts.size() == made->columns) {
    return op(Op::OpCompositeConstruct, made, parts);
  }
  return compose(made, [&](uint32_t column) {
    return compose(made->part(0), [&](uint32_t row) { return parts[column * made->rows + row]; });
  });
}

Operand Lowerer::extract(Operand whole, uint32_t index) {
  return op(Op::OpCompositeExtract, whole.type->part(index), {whole, index});
}

Operand Lowerer::compose(const Type* result, const std::function<Id(uint32_t)>& part) {
  std::vector<Id> parts(result->part_count());
  for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = part(i);
  return op(Op::OpCompositeConstruct, result, parts);
}

// Leaves anything but a scalar as it is.
Operand Lowerer::splat(Operand value, uint32_t width) {
  if (width == 1 || !value.type->is(TypeKind::scalar)) return value;
  return compose(numeric(value.type->scalar, width), [&](uint32_t /*index*/) { return value; });
}

Operand Lowerer::reinterpret(Operand value, const Type* to) {
  if (value.type == to) return value;
  // A specialisation constant cannot be a bit cast.
  return specialising_ ? componentwise(Op::OpIAdd, to, {value, number(to, 0)})
                       : op(Op::OpBitcast, to, {value});
}

Operand Lowerer::as_unsigned(Operand value) {
  return reinterpret(value, shaped_like(value.type, Scalar::u32));
}

Operand Lowerer::convert(Operand value, Scalar to) {
  const Scalar from = value.type->scalar;
  const Type* result = shaped_like(value.type, to);
  if (from == to) return value;
  if (result->is(TypeKind::matrix)) {
    return compose(result, [&](uint32_t i) { return convert(extract(value, i), to); });
  }
  if (to == Scalar::boolean) return apply(Tok::not_equal, value, number(value.type, 0));
  if (from == Scalar::boolean) {
    return componentwise(Op::OpSelect, result, {value, number(result, 1), number(result, 0)});
  }
  if (is_float(to)) {
    const Op from_integer = from == Scalar::i32 ? Op::OpConvertSToF : Op::OpConvertUToF;
    return op(is_float(from) ? Op::OpFConvert : from_integer, result, {value});
  }
  if (is_integer(from)) return reinterpret(value, result);
  const auto [low, high] = conversion_range(from, to);
  const Operand clamped = glsl(GLSLstd450::NClamp, value.type,
                               {value, number(value.type, low), number(value.type, high)});
  return op(to == Scalar::i32 ? Op::OpConvertFToS : Op::OpConvertFToU, result, {clamped});
}

Operand Lowerer::choose(Operand condition, Operand if_true, Operand if_false) {
  return componentwise(Op::OpSelect, if_true.type,
                       {splat(condition, if_true.type->rows), if_true, if_false});
}

}  // namespace shadergen::tool::wgsl
