#include "frontend/wgsl/lower/lowerer.hpp"

// SPIR-V cannot reinterpret memory. A `buffer` is an array of cells, and each scalar that a view of
// it reads or writes is one or two of them.
namespace shadergen::tool::wgsl {
namespace {

Operand as_u32(Id id) { return {id, numeric(Scalar::u32)}; }

}  // namespace

LValue Lowerer::whole_buffer(LValue variable) {
  const Type* buffer = variable.root;
  const Operand cells = buffer->runtime_sized ? runtime_length(variable) : length_of(buffer);
  variable.buffer = buffer;
  variable.start = u32(0);
  variable.size = apply(Tok::star, cells, u32(buffer->stride()));
  return variable;
}

LValue Lowerer::view(const Expr& call) {
  const auto args = program_[call.args];
  LValue viewed = lvalue(args[0]);
  viewed.root = viewed.type = call.type->element;
  const Operand all = as_u32(viewed.size);
  const Operand wanted = minimum(as_unsigned(value(args[1])), all);
  const Operand start = apply(Tok::ampersand, wanted, u32(~(viewed.root->align - 1)));
  const Operand rest = apply(Tok::minus, all, start);
  viewed.start = start;
  viewed.size = args.size() == 3 ? minimum(as_unsigned(value(args[2])), rest) : rest;
  return viewed;
}

Operand Lowerer::view_length(const LValue& array) {
  const Operand head = u32(array.root->tail_offset());
  const Operand bytes = apply(Tok::minus, maximum(as_u32(array.size), head), head);
  return apply(Tok::slash, bytes, u32(array.type->stride()));
}

// A view that leaves the buffer is invalid, and WGSL then allows any part of the buffer.
LValue Lowerer::cell(const LValue& scalar, uint32_t index) {
  Operand byte = as_u32(scalar.start);
  uint32_t fixed = index * scalar.buffer->stride();
  const Type* whole = scalar.root;
  for (const LValue::Step step : scalar.steps) {
    if (whole->is(TypeKind::structure)) {
      fixed += whole->members[step.index].offset;
    } else if (step.known) {
      fixed += step.index * whole->stride();
    } else {
      byte = apply(Tok::plus, byte, apply(Tok::star, as_u32(step.index), u32(whole->stride())));
    }
    whole = whole->part(step.known ? step.index : 0);
  }
  byte = apply(Tok::plus, byte, u32(fixed));
  const LValue cells{scalar.variable, scalar.space, scalar.buffer};
  return cells.part({clamped(apply(Tok::slash, byte, u32(cells.type->stride())), cells), false});
}

Operand Lowerer::load_cells(const LValue& lvalue) {
  if (!lvalue.type->is(TypeKind::scalar)) {
    return compose(lvalue.type, [&](uint32_t i) { return load_cells(lvalue.part({i, true})); });
  }
  const auto read = [&](uint32_t i) { return load(cell(lvalue, i)); };
  const bool halves = lvalue.type->size > lvalue.buffer->stride();
  return reinterpret(halves ? compose(numeric(Scalar::f16, 2), read) : read(0), lvalue.type);
}

void Lowerer::store_cells(const LValue& lvalue, Operand value) {
  if (!lvalue.type->is(TypeKind::scalar)) {
    for (uint32_t i = 0; i < lvalue.type->part_count(); ++i) {
      store_cells(lvalue.part({i, true}), extract(value, i));
    }
    return;
  }
  const uint32_t count = word(lvalue.type->size) / lvalue.buffer->stride();
  const Operand bits = reinterpret(value, numeric(lvalue.buffer->scalar, count));
  for (uint32_t i = 0; i < count; ++i) {
    const LValue target = cell(lvalue, i);
    store(target, count == 1 ? bits : extract(bits, i));
  }
}

}  // namespace shadergen::tool::wgsl
