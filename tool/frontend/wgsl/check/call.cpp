#include <algorithm>
#include <cmath>

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/check/checker.hpp"

namespace shadergen::tool::wgsl {
namespace {

// The values that an argument may have if it is constant.
struct ArgumentRange {
  TypePattern role;
  std::string_view what;
  bool must_be_constant;
  int64_t least;
  int64_t most;
};

constexpr ArgumentRange kArgumentRanges[] = {
    {TypePattern::lane, "the invocation's id", false, 0, 127},
    {TypePattern::const_lane, "the invocation's id", true, 0, 127},
    {TypePattern::quad_lane, "the invocation's id", true, 0, 3},
    {TypePattern::delta, "the delta or mask", false, 0, 127},
    {TypePattern::component, "the component", true, 0, 3},
    {TypePattern::offset, "the offset", true, -8, 7},
    {TypePattern::bytes, "a number of bytes", false, 0, UINT32_MAX},
};

// A pointer to a buffer of fixed size can be passed for one to a shorter or runtime-sized buffer.
bool narrows(const Type* from, const Type* to) {
  const auto is_buffer = [](const Type* t) {
    return t->is(TypeKind::pointer) && t->element->is(TypeKind::buffer);
  };
  return is_buffer(from) && is_buffer(to) && from->space == to->space &&
         from->access == to->access &&
         (to->element->runtime_sized ||
          (to->element->count != 0 && to->element->count < from->element->count));
}

}  // namespace

void Checker::call(Expr& expr) {
  const Expr& callee = program_.exprs[expr.left];
  const Predeclared known = program_.symbols.meaning(callee.name);
  const bool own = callee.decl != 0 && program_.decls[callee.decl].kind == DeclKind::function;
  const bool builtin = callee.decl == 0 && known.meaning == SymbolKind::builtin;
  if (!own && !builtin && !names_type(callee)) misused(callee, "a function or a type");
  for (const ExprId arg : program_[expr.args]) expr.phase = std::max(expr.phase, value(arg).phase);
  if (own) return user_call(expr, program_.decls[callee.decl]);
  if (builtin) return builtin_call(expr, known.index);
  construct(expr);
}

void Checker::no_overload(const Expr& expr, std::string_view callee) const {
  std::string given;
  for (const ExprId arg : program_[expr.args]) {
    given += (given.empty() ? "" : ", ") + spell(program_.exprs[arg].type);
  }
  program_.fail(expr.offset, "no overload of '{}' takes ({})", callee, given);
}

std::vector<Value> Checker::argument_values(const Expr& expr) const {
  std::vector<Value> values;
  values.reserve(expr.args.count);
  for (const ExprId arg : program_[expr.args]) values.push_back(program_.exprs[arg].value());
  return values;
}

void Checker::user_call(Expr& expr, const Decl& callee) {
  expect_template_arguments(program_.exprs[expr.left], 0, 0);
  if (callee.stage != Stage::none) {
    program_.fail(expr.offset, "the entry point '{}' cannot be called", program_.name(callee));
  }
  const auto parameters = program_[callee.children];
  if (expr.args.count != parameters.size()) {
    program_.fail(expr.offset, "'{}' takes {} argument{}, not {}", program_.name(callee),
                  parameters.size(), parameters.size() == 1 ? "" : "s", expr.args.count);
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    Expr& arg = program_.exprs[program_[expr.args][i]];
    const Decl& parameter = program_.decls[parameters[i]];
    if (!narrows(arg.type, parameter.type)) convert(arg, parameter.type);
    if (parameter.viewed_bytes != 0) reach_into(arg, parameter.viewed_bytes, arg.offset);
  }
  expr.type = callee.type;
  expr.phase = Phase::runtime;
}

void Checker::builtin_call(Expr& expr, uint32_t first_overload) {
  const auto all = overloads();
  const std::string_view name = all[first_overload].name;
  const Fn fn = all[first_overload].fn;
  expr.kind = ExprKind::builtin;
  expr.selector = first_overload;
  if (!is_const(fn)) expr.phase = Phase::runtime;
  if (fn == Fn::bitcast) {
    bitcast(expr);
  } else {
    const uint32_t templated = fn == Fn::buffer_view ? 1 : 0;
    expect_template_arguments(program_.exprs[expr.left], templated, templated);
    require(!is_subgroup(fn) || program_.enabled.subgroups, "subgroups", expr.offset);
    Match found;
    while ((found = match(all[expr.selector], program_, expr)).result == nullptr) {
      if (++expr.selector == all.size() || all[expr.selector].name != name) no_overload(expr, name);
    }
    const auto args = program_[expr.args];
    for (size_t i = 0; i < args.size(); ++i) convert(program_.exprs[args[i]], found.parameters[i]);
    expr.type = found.result;
    check_constant_arguments(expr, found.signature);
    check_argument_relations(expr);
  }
  if (fn == Fn::buffer_view) buffer_view(expr);
  if (is_subgroup(fn)) expr.severity = filters_.subgroup;
  if (is_derivative(fn)) expr.severity = filters_.derivative;
  if (is_atomic(fn) || fn == Fn::uniform_load) {
    Expr& pointer = program_.exprs[program_[expr.args][0]];
    pointer.read = fn != Fn::atomic_store;
    pointer.written = fn != Fn::atomic_load && fn != Fn::uniform_load;
  }
  if (expr.is_constant()) {
    expr.at = evaluator_.at(expr.offset).builtin(fn, argument_values(expr), expr.type).at;
  }
}

void Checker::bitcast(Expr& expr) {
  const Expr& callee = program_.exprs[expr.left];
  expect_template_arguments(callee, 1, 1);
  expr.type = type(program_[callee.args][0]);
  const auto refuse = [&] { no_overload(expr, fmt::format("bitcast<{}>", spell(expr.type))); };
  if (expr.args.count != 1) refuse();
  Expr& operand = program_.exprs[program_[expr.args][0]];
  const auto has_bits = [](const Type* t) {
    return t->is_scalar_or_vector() && t->scalar != Scalar::boolean;
  };
  if (operand.type->is_abstract() && operand.type->is(TypeKind::vector) && program_.enabled.f16 &&
      operand.type->size == 2 * expr.type->size) {
    convert(operand, shaped_like(operand.type, Scalar::f16));
  }
  if (!has_bits(operand.type) || !has_bits(expr.type) || operand.type->size != expr.type->size) {
    refuse();
  }
  const bool to_u32 =
      operand.type->scalar == Scalar::abstract_int && expr.type->scalar == Scalar::u32;
  convert(operand, to_u32 ? expr.type : types_.concrete(operand.type));
}

void Checker::buffer_view(Expr& expr) {
  const Type* viewed = type(program_[program_.exprs[expr.left].args][0]);
  const Expr& pointer = program_.argument(expr, 0);
  const bool bounded = expr.args.count == 3;
  if (!viewed->is_plain() || !viewed->host_shareable || viewed->has_atomic ||
      (bounded && !viewed->runtime_sized)) {
    program_.fail(expr.offset, "'{}' cannot view a buffer as {}", overload_of(expr).name,
                  spell(viewed));
  }
  check_viewable(viewed, pointer.type->space, expr.offset);
  expr.type = types_.pointer(pointer.type->space, viewed, pointer.type->access);
  expr.root = pointer.root;
  expr.partial = true;

  const Expr& start = program_.argument(expr, 1);
  const uint64_t first = start.is_constant() ? integer(start) : 0;
  if (first % viewed->align != 0) {
    program_.fail(start.offset, "{} must be aligned to a multiple of {} bytes", spell(viewed),
                  viewed->align);
  }
  uint64_t bytes =
      viewed->runtime_sized ? viewed->tail_offset() + viewed->tail()->size : viewed->size;
  if (bounded && program_.argument(expr, 2).is_constant()) {
    const Expr& size = program_.argument(expr, 2);
    const uint64_t least = std::exchange(bytes, integer(size));
    if (bytes < least || (bytes - least) % viewed->tail()->stride() != 0) {
      program_.fail(size.offset, "{} takes {} bytes and {} for each further element", spell(viewed),
                    least, viewed->tail()->stride());
    }
  }
  reach_into(pointer, first + bytes, expr.offset);
}

// What a function views through a parameter, its callers' buffers must hold.
void Checker::reach_into(const Expr& pointer, uint64_t bytes, uint32_t offset) {
  const Type* buffer = pointer.type->element;
  if (bytes > (buffer->count != 0 ? buffer->size : limit::kTypeBytes)) {
    program_.fail(offset, "a view ends at byte {}, past the end of {}", bytes, spell(buffer));
  }
  uint32_t& viewed = program_.decls[pointer.root].viewed_bytes;
  viewed = std::max(viewed, static_cast<uint32_t>(bytes));
}

void Checker::check_constant_arguments(const Expr& expr, const Signature& signature) {
  for (uint32_t i = 0; i < signature.count; ++i) {
    const auto* range =
        std::ranges::find(kArgumentRanges, signature.parameters[i].role, &ArgumentRange::role);
    if (range == std::end(kArgumentRanges)) continue;
    const Expr& arg = program_.argument(expr, i);
    if (range->must_be_constant) require_phase(arg, Phase::constant, range->what);
    for (uint32_t k = 0; arg.is_constant() && k < arg.type->rows; ++k) {
      if (integer(arg, k) >= range->least && integer(arg, k) <= range->most) continue;
      program_.fail(arg.offset, "{} must be from {} to {}", range->what, range->least, range->most);
    }
  }
}

// Faults that two constant arguments make even when the others are not constant.
void Checker::check_argument_relations(const Expr& expr) {
  const Fn fn = overload_of(expr).fn;
  const auto forbid = [&](uint32_t first, uint32_t second, std::string_view text, auto faulty) {
    const Expr& a = program_.argument(expr, first);
    const Expr& b = program_.argument(expr, second);
    for (uint32_t i = 0; a.is_constant() && b.is_constant() && i < a.type->rows; ++i) {
      if (faulty(program_.constants.component(a.value(), i),
                 program_.constants.component(b.value(), i))) {
        evaluator_.at(expr.offset).invalid(text);
      }
    }
  };
  const Scalar scalar = expr.type->scalar;
  if (fn == Fn::clamp) {
    forbid(1, 2, "clamp's low bound is above its high bound", [&](Number low, Number high) {
      return is_float(scalar) ? low.real() > high.real() : low.integer > high.integer;
    });
  } else if (fn == Fn::smoothstep) {
    forbid(0, 1, "smoothstep's edges are equal",
           [](Number low, Number high) { return low.real() == high.real(); });
  } else if (fn == Fn::extract_bits || fn == Fn::insert_bits) {
    forbid(expr.args.count - 2, expr.args.count - 1, "the offset and count reach past 32 bits",
           [](Number offset, Number count) { return offset.integer + count.integer > 32; });
  } else if (fn == Fn::ldexp) {
    forbid(1, 1, "the exponent is too large for the type", [&](Number exponent, Number /*same*/) {
      return exponent.integer > std::ilogb(largest(scalar)) + 1;
    });
  }
}

// Of vec3(...), mat2x2(...) or array(...).
const Type* Checker::inferred_type(const Expr& expr, Predeclared generator) {
  const auto args = program_[expr.args];
  if (args.empty() && (generator.meaning == SymbolKind::array || generator.columns > 1)) {
    no_overload(expr, program_.symbols[program_.exprs[expr.left].name]);
  }
  if (generator.meaning == SymbolKind::array) {
    return array_of(common_type(args), expr.args.count, expr.offset);
  }
  Scalar scalar = generator.columns > 1 ? Scalar::abstract_float : Scalar::abstract_int;
  for (const ExprId arg : args) {
    const Scalar next = program_.exprs[arg].type->scalar;
    if (converts(scalar, next) || (next == Scalar::boolean && generator.columns == 1))
      scalar = next;
  }
  return numeric(scalar, generator.rows, generator.columns);
}

// Returns whether the arguments make up the scalar, vector or matrix.
bool Checker::convert_components(const Expr& expr) {
  const Type* made = expr.type;
  const auto args = program_[expr.args];
  const Type* first = program_.exprs[args[0]].type;
  uint32_t components = 0;
  for (const ExprId id : args) {
    Expr& arg = program_.exprs[id];
    const bool fits = made->is(TypeKind::matrix)
                          ? arg.type->kind == first->kind &&
                                (arg.type->is(TypeKind::scalar) || arg.type->rows == made->rows)
                          : made->is(TypeKind::vector);
    if (!fits || !arg.type->is_scalar_or_vector() || !converts(arg.type->scalar, made->scalar)) {
      return false;
    }
    convert(arg, shaped_like(arg.type, made->scalar));
    components += arg.type->rows;
  }
  return components == made->components() || (components == 1 && made->is(TypeKind::vector));
}

void Checker::construct(Expr& expr) {
  const Expr& callee = program_.exprs[expr.left];
  const Predeclared known = program_.symbols.meaning(callee.name);
  const bool infers =
      callee.decl == 0 && callee.args.count == 0 &&
      (known.meaning == SymbolKind::generator || known.meaning == SymbolKind::array);
  expr.kind = ExprKind::construct;
  const Type* made = expr.type = infers ? inferred_type(expr, known) : type(expr.left);
  if (!made->constructible) program_.fail(expr.offset, "{} cannot be constructed", spell(made));
  check_array_lengths(made, expr.offset);
  const auto args = program_[expr.args];
  if (args.empty()) return;
  const Expr& first = program_.exprs[args[0]];
  if (made->is_aggregate()) {
    if (args.size() != made->part_count()) {
      program_.fail(expr.offset, "{} is made of {} values, not {}", spell(made), made->part_count(),
                    args.size());
    }
    for (uint32_t i = 0; i < args.size(); ++i) convert(program_.exprs[args[i]], made->part(i));
  } else if (args.size() == 1 && first.type == shaped_like(made, first.type->scalar)) {
    if (expr.is_constant()) expr.at = evaluator_.at(expr.offset).convert(first.value(), made).at;
    return;
  } else if (!convert_components(expr)) {
    no_overload(expr, infers ? std::string(program_.symbols[callee.name]) : spell(made));
  }
  if (expr.is_constant()) {
    expr.at = evaluator_.at(expr.offset).construct(made, argument_values(expr)).at;
  }
}

}  // namespace shadergen::tool::wgsl
