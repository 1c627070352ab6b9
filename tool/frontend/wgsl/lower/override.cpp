#include <algorithm>

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/lower/lowerer.hpp"

namespace shadergen::tool::wgsl {

using spirv::Op;

namespace {

// A specialisation constant's default is a plain number. An override whose default depends on
// other overrides has these bits instead, which stand for "not set". For a float they are
// a NaN, which WebGPU does not let an override be.
uint32_t unset_bits(const Type* type) {
  return type->has_f16 ? 0x7E00 : is_float(type->scalar) ? 0x7FC00000 : 0xFEDCBA98;
}

// A bool has no value to spare, so such an override is set as a u32.
const Type* settable_type(const Decl& derived) {
  return derived.type->scalar == Scalar::boolean ? numeric(Scalar::u32) : derived.type;
}

constexpr Fn kSpecialisable[] = {Fn::abs, Fn::all, Fn::any, Fn::bitcast, Fn::clamp,
                                 Fn::dot, Fn::max, Fn::min, Fn::select,  Fn::sign};

// Vulkan has no arithmetic on floats before a shader runs.
bool is_specialisable(const Type* type) {
  if (!type->is(TypeKind::array)) return type->is_scalar_or_vector() && !is_float(type->scalar);
  return type->count <= limit::kSizeTableElements && type->element->is(TypeKind::scalar) &&
         !is_float(type->scalar);
}

}  // namespace

void Lowerer::override_declaration(DeclId id) {
  const Decl& decl = program_.decls[id];
  const Expr& init = program_.exprs[decl.init];
  Id& current = shared_.values[id];
  offset_ = decl.offset;
  if (decl.init == 0) facts_.required_constants.push_back(decl.binding);
  if (init.is_constant()) {
    // Any number would do for one that must be set, but 0 is no valid size.
    const Number one = is_float(decl.type->scalar) ? Number::of(1) : Number{1};
    const Number initial = decl.init != 0 ? program_.constants.component(init.value()) : one;
    current = spec_constant(decl, decl.type, to_bits(decl.type->scalar, initial));
    return;
  }
  facts_.derived_constants.push_back(decl.binding);
  const Type* settable = settable_type(decl);
  current = spec_constant(decl, settable, unset_bits(settable));
  if (device_only_part(init) == nullptr) {
    const ScopedAssignment specialising(specialising_, true);
    current = given_or_default(decl, current);
  } else {
    lvalues_[id] = {declare_variable(type(decl.type), spirv::StorageClass::Private),
                    AddressSpace::private_, decl.type};
  }
}

Id Lowerer::spec_constant(const Decl& decl, const Type* of, uint32_t bits) {
  const Id id =
      of->scalar == Scalar::boolean
          ? out_.declare(bits != 0 ? Op::OpSpecConstantTrue : Op::OpSpecConstantFalse, type(of))
          : out_.declare(Op::OpSpecConstant, type(of), {bits});
  out_.decorate(id, spirv::Decoration::SpecId, {decl.binding});
  out_.name(id, program_.name(decl));
  return id;
}

Operand Lowerer::given_or_default(const Decl& decl, Id given) {
  const Operand set{given, settable_type(decl)};
  const bool half = set.type->has_f16;
  const Operand bits = reinterpret(splat(set, half ? 2 : 1), numeric(Scalar::u32));
  const Operand unset = apply(Tok::equal, bits, u32(unset_bits(set.type) * (half ? 0x10001 : 1)));
  const Operand derived = value(decl.init);
  return choose(unset, derived, convert(set, decl.type->scalar));
}

// The first part of an override-expression that OpSpecConstantOp cannot compute, or null.
const Expr* Lowerer::device_only_part(const Expr& expr) const {
  if (!is_specialisable(expr.type)) return &expr;
  if (expr.is_constant()) return nullptr;
  if (expr.kind == ExprKind::name) return lvalues_.contains(expr.decl) ? &expr : nullptr;
  if (expr.kind == ExprKind::builtin &&
      std::ranges::count(kSpecialisable, overload_of(expr).fn) == 0) {
    return &expr;
  }
  const bool is_call = expr.kind == ExprKind::builtin || expr.kind == ExprKind::construct;
  const ExprId sides[] = {expr.left, expr.right};
  for (const ExprId id : is_call ? program_[expr.args] : sides) {
    if (const Expr* part = id != 0 ? device_only_part(program_.exprs[id]) : nullptr) return part;
  }
  return nullptr;
}

// OpSpecConstantOp takes no variable index, so this tries each. Past the end is the last part.
Operand Lowerer::selected_part(const Expr& access) {
  const Operand whole = value(access.left);
  const Operand index = as_unsigned(value(access.right));
  const uint32_t last = whole.type->part_count() - 1;
  Operand selected = extract(whole, last);
  for (uint32_t i = 0; i < last; ++i) {
    const Operand here = apply(Tok::equal, index, u32(i));
    selected = choose(here, extract(whole, i), selected);
  }
  return selected;
}

// As a u32.
Operand Lowerer::size_constant(ExprId id) {
  const Expr& size = program_.exprs[id];
  if (size.is_constant()) return u32(constant_bits(size));
  if (const Expr* part = device_only_part(size)) {
    program_.fail(
        part->offset,
        "Vulkan computes sizes before the shader runs, and cannot do so with {}; make the size an "
        "override that has a constant default or none",
        part->kind == ExprKind::name      ? fmt::format("'{}'", program_.symbols[part->name])
        : part->kind == ExprKind::builtin ? fmt::format("'{}'", overload_of(*part).name)
                                          : spell(part->type));
  }
  const ScopedAssignment specialising(specialising_, true);
  return as_unsigned(value(id));
}

// Returns the size for the execution mode, over which a specialised one takes precedence.
std::vector<uint32_t> Lowerer::declare_workgroup_size() {
  const auto args =
      program_[program_.find(program_.decls[entry_.function].attributes, Attr::workgroup_size)
                   ->args];
  std::vector<uint32_t> fixed(3, 1);
  bool specialised = false;
  for (size_t axis = 0; axis < 3; ++axis) {
    workgroup_size_[axis] = axis < args.size() ? size_constant(args[axis]) : u32(1);
    if (axis >= args.size()) continue;
    const Expr& size = program_.exprs[args[axis]];
    specialised |= !size.is_constant();
    if (size.is_constant()) fixed[axis] = constant_bits(size);
  }
  if (specialised) {
    const auto [x, y, z] = workgroup_size_;
    const Id size =
        out_.declare(Op::OpSpecConstantComposite, type(numeric(Scalar::u32, 3)), {x, y, z});
    out_.decorate(size, spirv::Decoration::BuiltIn, {word(spirv::BuiltIn::WorkgroupSize)});
  }
  return fixed;
}

}  // namespace shadergen::tool::wgsl
