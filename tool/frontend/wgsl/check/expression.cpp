#include <algorithm>

#include "base/text.hpp"
#include "frontend/wgsl/check/checker.hpp"

namespace shadergen::tool::wgsl {

Expr& Checker::expression(ExprId id) {
  Expr& expr = program_.exprs[id];
  switch (expr.kind) {
    case ExprKind::literal:
      require(!expr.type->has_f16 || program_.enabled.f16, "f16", expr.offset);
      break;
    case ExprKind::name:
      name(expr);
      break;
    case ExprKind::unary:
      unary(expr);
      break;
    case ExprKind::binary:
      binary(expr);
      break;
    case ExprKind::index:
      index(expr);
      break;
    case ExprKind::member:
      member(expr);
      break;
    default:
      call(expr);
  }
  return expr;
}

Expr& Checker::value(ExprId id) {
  Expr& expr = expression(id);
  load(expr);
  return expr;
}

Expr& Checker::value_of(ExprId id, const Type* wanted) {
  Expr& expr = value(id);
  convert(expr, wanted);
  return expr;
}

void Checker::load(Expr& expr) {
  if (expr.type->is(TypeKind::none)) {
    program_.fail(expr.offset, "'{}' returns no value",
                  program_.symbols[program_.exprs[expr.left].name]);
  }
  if (!expr.is_reference()) return;
  if (!expr.type->constructible) {
    program_.fail(expr.offset, "{} cannot be read as a value{}", spell(expr.type),
                  expr.type->is(TypeKind::atomic) ? "; use atomicLoad" : "");
  }
  check_array_lengths(expr.type, expr.offset);
  expr.read = true;
}

// Only constants are abstract, so an automatic conversion replaces a value and leaves no code.
void Checker::convert(Expr& expr, const Type* to) {
  if (expr.type == to) return;
  if (!types_.converts(expr.type, to)) {
    program_.fail(expr.offset, "expected {}, found {}", spell(to), spell(expr.type));
  }
  expr.at = evaluator_.at(expr.offset).convert(expr.value(), to).at;
  expr.type = to;
}

// The type that all the others convert to, if there is one.
const Type* Checker::common_type(std::span<const ExprId> ids) const {
  const Type* common = program_.exprs[ids[0]].type;
  for (const ExprId id : ids) {
    if (types_.converts(common, program_.exprs[id].type)) common = program_.exprs[id].type;
  }
  return common;
}

void Checker::require_phase(const Expr& expr, Phase latest, std::string_view what) const {
  if (expr.phase <= latest) return;
  program_.fail(expr.offset, "{} must be a const-expression{}", what,
                latest == Phase::pipeline ? " or an override-expression" : "");
}

int64_t Checker::integer(const Expr& expr, uint32_t component) const {
  return program_.constants.component(expr.value(), component).integer;
}

void Checker::name(Expr& expr) {
  const Decl& decl = program_.decls[expr.decl];
  if (expr.decl == 0 || decl.kind > DeclKind::parameter) misused(expr, "a value");
  expect_template_arguments(expr, 0, 0);
  for (const Loop& loop : loops_) {
    if (!decl.global && decl.offset > loop.first_continue && decl.offset < loop.continuing) {
      program_.fail_with(
          {loop.first_continue,
           fmt::format("'continue' skips the declaration of '{}'", program_.name(decl))},
          {{expr.offset, "the continuing block uses it here"}});
    }
  }
  expr.type = decl.type;
  expr.at = decl.at;
  expr.phase = decl.kind == DeclKind::constant   ? Phase::constant
               : decl.kind == DeclKind::override ? Phase::pipeline
                                                 : Phase::runtime;
  expr.root = expr.decl;
  if (decl.kind == DeclKind::let && decl.type->is(TypeKind::pointer)) {
    expr.root = program_.exprs[decl.init].root;
    expr.partial = program_.exprs[decl.init].partial;
  } else if (decl.kind == DeclKind::variable && decl.space != AddressSpace::handle) {
    expr.space = decl.space;
    expr.access = decl.access;
  }
}

// A part of a reference, or of what a pointer points to, is a reference.
void Checker::view_part(Expr& expr, const Expr& base) {
  const bool pointer = base.type->is(TypeKind::pointer);
  expr.space = pointer ? base.type->space : base.space;
  expr.access = pointer ? base.type->access : base.access;
  expr.root = base.root;
  expr.partial = true;
  expr.phase = base.phase;
}

void Checker::index(Expr& expr) {
  Expr& base = expression(expr.left);
  Expr& position = value(expr.right);
  if (!position.type->is_integer_scalar()) {
    program_.fail(position.offset, "an index must be i32 or u32, not {}", spell(position.type));
  }
  if (!position.is_constant()) make_concrete(base);
  const Type* whole = base.type->is(TypeKind::pointer) ? base.type->element : base.type;
  if (!whole->is(TypeKind::array) && !whole->is(TypeKind::vector) && !whole->is(TypeKind::matrix)) {
    program_.fail(expr.offset, "{} cannot be indexed", spell(whole));
  }
  view_part(expr, base);
  expr.type = whole->part(0);
  expr.phase = std::max(base.phase, position.phase);
  if (!position.is_constant()) {
    if (!expr.is_reference() && !whole->is(TypeKind::vector))
      program_.decls[expr.root].indexed = true;
    return;
  }
  make_concrete(position);
  const int64_t i = integer(position);
  if (i < 0 || (whole->part_count() != 0 && i >= whole->part_count())) {
    evaluator_.at(position.offset)
        .invalid(fmt::format("index {} is out of bounds for {}", i, spell(whole)));
    position.at = 0;
  } else if (expr.is_constant()) {
    expr.at = program_.constants.part(base.value(), static_cast<uint32_t>(i)).at;
  }
}

void Checker::member(Expr& expr) {
  Expr& base = expression(expr.left);
  const Type* whole = base.type->is(TypeKind::pointer) ? base.type->element : base.type;
  view_part(expr, base);
  if (whole->is(TypeKind::vector)) return swizzle(expr, base, whole);
  const std::string_view word = program_.symbols[expr.name];
  auto& indices = member_indices_[whole];
  for (auto i = static_cast<uint32_t>(indices.size()); i < whole->members.size(); ++i) {
    indices.emplace(whole->members[i].name, i);
  }
  const auto found = indices.find(word);
  if (found == indices.end()) {
    program_.fail(expr.offset, "{} has no member '{}'{}", spell(whole), word,
                  did_you_mean(word, names_of(whole->members)));
  }
  expr.selector = found->second;
  expr.type = whole->part(expr.selector);
  if (expr.is_constant()) expr.at = program_.constants.part(base.value(), expr.selector).at;
}

void Checker::swizzle(Expr& expr, Expr& base, const Type* vector) {
  const std::string_view word = program_.symbols[expr.name];
  constexpr std::string_view kColours = "rgba";
  const std::string_view letters =
      (kColours.find(word[0]) != std::string_view::npos ? kColours : "xyzw")
          .substr(0, vector->rows);
  if (word.size() > 4 || word.find_first_not_of(letters) != std::string_view::npos) {
    program_.fail(expr.offset, "{} has no component or swizzle '{}'", spell(vector), word);
  }
  for (size_t i = 0; i < word.size(); ++i) {
    expr.selector |= static_cast<uint32_t>(letters.find(word[i])) << (2 * i);
  }
  expr.type = numeric(vector->scalar, static_cast<uint32_t>(word.size()));
  if (word.size() > 1) {
    expr.kind = ExprKind::swizzle;
    base.read = expr.is_reference();
    expr.space = AddressSpace::none;
  }
  if (expr.is_constant()) {
    expr.at = evaluator_.at(expr.offset).swizzle(base.value(), expr.selector, expr.type).at;
  }
}

}  // namespace shadergen::tool::wgsl
