#include "frontend/wgsl/lower/lowerer.hpp"
#include "spirv/guard_names.hpp"

namespace shadergen::tool::wgsl {

using spirv::Op;

// `id` is a reference, a pointer or a handle.
LValue Lowerer::lvalue(ExprId id) {
  const Expr& expr = program_.exprs[id];
  if (expr.kind == ExprKind::name) {
    return expr.type->is(TypeKind::buffer) ? whole_buffer(lvalues_[expr.decl])
                                           : lvalues_[expr.decl];
  }
  if (expr.kind == ExprKind::builtin) return view(expr);
  if (expr.kind == ExprKind::unary) return lvalue(expr.left);
  return select_part(lvalue(expr.left), expr);
}

LValue Lowerer::select_part(LValue whole, const Expr& access) {
  if (access.kind == ExprKind::member) {
    whole.descend({access.selector, true});
    return whole;
  }
  const Expr& index = program_.exprs[access.right];
  if (index.is_constant()) {
    const auto number = constant_bits(index);
    if (number == 0 || whole.type->part_count() != 0) {
      whole.descend({number, true});
      return whole;
    }
  }
  whole.descend({clamped(as_unsigned(value(access.right)), whole), false});
  return whole;
}

Operand Lowerer::clamped(Operand index, const LValue& whole) {
  if (shared_.options.trusted) return index;
  if (const uint32_t count = whole.type->part_count()) return at_most(index, u32(count - 1));
  if (!whole.type->runtime_sized) return bounded(index, length_of(whole.type));
  // Unlike WebGPU, Vulkan binds a buffer that is too short for one element.
  const Operand length = runtime_length(whole);
  return bounded(index, maximum(length, u32(1)));
}

// Both are unsigned, so a negative index goes to the far end.
Operand Lowerer::bounded(Operand index, Operand count) {
  return at_most(index, apply(Tok::minus, count, number(count.type, 1)));
}

Operand Lowerer::at_most(Operand index, Operand last) {
  const Operand result = minimum(index, last);
  if (shared_.options.debug_lines) out_.name(result, spirv::kClampedIndexName);
  return result;
}

Operand Lowerer::runtime_length(const LValue& array) {
  if (array.buffer != nullptr) return view_length(array);
  const uint32_t member = array.steps.empty() ? 0 : array.steps[0].index;
  return op(Op::OpArrayLength, numeric(Scalar::u32), {array.variable, member});
}

LValue Lowerer::local(const Type* of) {
  return {out_.variable(pointer_type(type(of), spirv::StorageClass::Function)),
          AddressSpace::function, of};
}

LValue Lowerer::spill(Operand value) {
  LValue variable = local(value.type);
  store(variable, value);
  return variable;
}

// SPIR-V indexes an array or matrix at run time only in memory, so this puts a value there.
LValue Lowerer::addressable(ExprId id) {
  const Expr& expr = program_.exprs[id];
  if (expr.is_constant()) {
    const Operand table = constant(expr.value());
    Id& variable = tables_[table];
    if (variable == 0)
      variable = declare_variable(type(expr.type), spirv::StorageClass::Private, table);
    return {variable, AddressSpace::private_, expr.type};
  }
  if (expr.kind == ExprKind::name) return lvalues_[expr.decl];
  if (expr.kind == ExprKind::member || expr.kind == ExprKind::index) {
    return select_part(addressable(expr.left), expr);
  }
  return spill(value(id));
}

uint32_t Lowerer::member_slot(const Type* structure, uint32_t index, Layout layout) {
  if (layout != Layout::uniform) return index;
  std::vector<uint32_t>& slots = member_slots_[structure];
  if (slots.empty()) slots.push_back(0);
  while (slots.size() <= index) {
    const Type* before = structure->part(word(slots.size() - 1));
    slots.push_back(slots.back() + (is_split(before, layout) ? before->columns : 1));
  }
  return slots[index];
}

// A split matrix has no address, but each of its columns has.
Id Lowerer::address(const LValue& lvalue) {
  const Layout layout = layout_of(lvalue.space);
  const Type* whole = lvalue.root;
  const bool wrapped = layout != Layout::none && !whole->is(TypeKind::structure);
  if (lvalue.steps.empty() && !wrapped) return lvalue.variable;
  std::vector<Id> chain;
  chain.reserve(lvalue.steps.size() + 2);
  chain.push_back(lvalue.variable);
  if (wrapped && !is_split(whole, layout)) chain.push_back(u32(0));
  uint32_t first_column = 0;
  for (const LValue::Step step : lvalue.steps) {
    const Type* part = whole->part(step.known ? step.index : 0);
    if (!whole->is(TypeKind::structure)) {
      chain.push_back(step.known ? u32(std::exchange(first_column, 0) + step.index).id
                                 : step.index);
    } else if (is_split(part, layout)) {
      first_column = member_slot(whole, step.index, layout);
    } else {
      chain.push_back(u32(member_slot(whole, step.index, layout)));
    }
    whole = part;
  }
  return out_.value(Op::OpAccessChain,
                    pointer_type(type(whole, layout), storage_class(lvalue.space)), chain);
}

Operand Lowerer::load(const LValue& lvalue) {
  const Layout layout = layout_of(lvalue.space);
  if (lvalue.is_laid_out() && lvalue.type->is_aggregate()) {
    const LValue plain = local(lvalue.type);
    copy(plain, lvalue);
    return load(plain);
  }
  if (lvalue.buffer != nullptr) return load_cells(lvalue);
  const Type* whole = lvalue.root;
  for (size_t depth = 0; layout == Layout::uniform; ++depth) {
    const bool last = depth == lvalue.steps.size();
    const bool fixed = !last && lvalue.steps[depth].known;
    if (is_split(whole, layout) && !fixed) return load_through_split(lvalue, depth);
    if (last) break;
    whole = whole->part(fixed ? lvalue.steps[depth].index : 0);
  }
  return op(Op::OpLoad, lvalue.type, {address(lvalue)});
}

// The first `depth` steps lead to a split matrix.
Operand Lowerer::load_through_split(const LValue& lvalue, size_t depth) {
  LValue split{lvalue.variable, lvalue.space, lvalue.root};
  for (size_t i = 0; i < depth; ++i) split.descend(lvalue.steps[i]);
  const Operand matrix =
      compose(split.type, [&](uint32_t i) { return load(split.part({i, true})); });
  if (depth == lvalue.steps.size()) return matrix;
  LValue rest = spill(matrix);
  for (size_t i = depth; i < lvalue.steps.size(); ++i) rest.descend(lvalue.steps[i]);
  return load(rest);
}

void Lowerer::store(const LValue& lvalue, Operand value) {
  if (lvalue.is_laid_out() && lvalue.type->is_aggregate()) return copy(lvalue, spill(value));
  if (lvalue.buffer != nullptr) return store_cells(lvalue, value);
  out_.effect(Op::OpStore, {address(lvalue), value});
}

// Between two layouts of a type, part by part.
void Lowerer::copy(const LValue& to, const LValue& from) {
  check_size();
  const Type* whole = from.type;
  if (!whole->is_aggregate()) return store(to, load(from));
  const auto copy_part = [&](LValue::Step step) { copy(to.part(step), from.part(step)); };
  // Constant indices let the optimiser keep a short array in registers.
  constexpr uint64_t kUnrolledBytes = 128;
  if (whole->is(TypeKind::array) && whole->size > kUnrolledBytes) {
    return counted_loop(u32(0), length_of(whole), u32(1),
                        [&](Operand i) { copy_part({i, false}); });
  }
  for (uint32_t i = 0; i < whole->part_count(); ++i) copy_part({i, true});
}

}  // namespace shadergen::tool::wgsl
