#include <algorithm>

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/parse/parser.hpp"

namespace shadergen::tool::wgsl {

// A chain such as a + b + c deepens the tree without deepening the parser, so it is measured here.
ExprId Parser::add(const Expr& expr) {
  uint16_t below = 0;
  if (expr.left != 0)
    below = std::max(program_.exprs[expr.left].depth, program_.exprs[expr.right].depth);
  for (const ExprId arg : program_[expr.args]) below = std::max(below, program_.exprs[arg].depth);
  if (below >= limit::kExpressionDepth) {
    program_.fail(expr.offset, "the expression is deeper than the limit of {} operations",
                  limit::kExpressionDepth);
  }
  program_.exprs.emplace_back(expr).depth = static_cast<uint16_t>(below + 1);
  return static_cast<ExprId>(program_.exprs.size() - 1);
}

ExprId Parser::binary(ExprId left, ExprId (Parser::*operand)()) {
  Token& token = *next_;
  const Tok op = at(Tok::decrement) ? Tok::minus : token.kind;
  const uint32_t offset = token.offset;
  if (at(Tok::decrement)) {
    token = {.kind = Tok::minus, .offset = offset + 1};  // a--b is a - (-b)
  } else {
    ++next_;
  }
  const ExprId right = (this->*operand)();
  return add(
      Expr{.kind = ExprKind::binary, .op = op, .offset = offset, .left = left, .right = right});
}

ExprId Parser::expression() {
  ExprId result = unary();
  const bool bitwise = is_bitwise(next_->kind);
  if (!bitwise) result = relational_from(result);
  if (const Tok op = next_->kind; bitwise || is_short_circuit(op)) {
    while (at(op)) result = binary(result, bitwise ? &Parser::unary : &Parser::relational);
  }
  if (next_->kind >= Tok::plus && next_->kind <= Tok::or_) {
    program_.fail(next_->offset, "mixing '{}' and '{}' needs parentheses",
                  spell(program_.exprs[result].op), spell(next_->kind));
  }
  return result;
}

ExprId Parser::relational() { return relational_from(unary()); }

ExprId Parser::relational_from(ExprId first) {
  const ExprId left = shift_from(first);
  return is_comparison(next_->kind) ? binary(left, &Parser::shift) : left;
}

ExprId Parser::shift() { return shift_from(unary()); }

ExprId Parser::shift_from(ExprId first) {
  if (is_shift(next_->kind)) return binary(first, &Parser::unary);
  ExprId sum = product_from(first);
  while (at(Tok::plus) || at(Tok::minus) || at(Tok::decrement)) sum = binary(sum, &Parser::product);
  return sum;
}

ExprId Parser::product() { return product_from(unary()); }

ExprId Parser::product_from(ExprId first) {
  while (at(Tok::star) || at(Tok::slash) || at(Tok::percent)) first = binary(first, &Parser::unary);
  return first;
}

ExprId Parser::unary() {
  const Nested nested(*this, bracket_depth_, limit::kBracketDepth, "expressions");
  const Token token = *next_;
  switch (token.kind) {
    case Tok::decrement:
      *next_ = {.kind = Tok::minus, .offset = token.offset + 1};  // --a is -(-a)
      return add(
          Expr{.kind = ExprKind::unary, .op = Tok::minus, .offset = token.offset, .left = unary()});
    case Tok::minus:
    case Tok::bang:
    case Tok::tilde:
    case Tok::star:
    case Tok::ampersand:
      ++next_;
      return add(
          Expr{.kind = ExprKind::unary, .op = token.kind, .offset = token.offset, .left = unary()});
    default:
      break;
  }
  ExprId result = primary();
  while (at(Tok::open_bracket) || at(Tok::dot)) {
    const bool index = (next_++)->kind == Tok::open_bracket;
    Expr part{.kind = index ? ExprKind::index : ExprKind::member,
              .offset = next_->offset,
              .left = result};
    if (index) {
      part.right = expression();
      expect(Tok::close_bracket);
    } else {
      part.name = expect_name("a member's name");
    }
    result = add(part);
  }
  return result;
}

ExprId Parser::primary() {
  const Token token = *next_;
  if (accept(Tok::open_paren)) {
    const ExprId inner = expression();
    expect(Tok::close_paren);
    return inner;
  }
  if (at(Tok::number) || at(Tok::true_) || at(Tok::false_)) {
    const Literal literal = at(Tok::number) ? lexed_.literals[token.data]
                                            : Literal{Scalar::boolean, {at(Tok::true_) ? 1 : 0}};
    ++next_;
    const Value value = program_.constants.add(numeric(literal.type), {&literal.value, 1});
    return add(Expr{.offset = token.offset, .type = value.type, .at = value.at});
  }
  const ExprId name = templated_name("an expression");
  if (!accept(Tok::open_paren)) return name;
  return add(Expr{.kind = ExprKind::call,
                  .offset = token.offset,
                  .left = name,
                  .args = expression_list(Tok::close_paren)});
}

ExprId Parser::templated_name(std::string_view what) {
  Expr expr{.kind = ExprKind::name, .offset = next_->offset, .name = expect_name(what)};
  expr.decl = locals_[expr.name];
  if (accept(Tok::open_template)) expr.args = expression_list(Tok::close_template);
  return add(expr);
}

ArenaRange Parser::expression_list(Tok closer) {
  if (closer == Tok::close_template && at(closer)) expected("a template argument");
  const size_t start = open_lists_.size();
  while (!at(closer)) {
    if (open_lists_.size() - start == limit::kArguments) {
      program_.fail(next_->offset, "there are more arguments than the limit of {}",
                    limit::kArguments);
    }
    const ExprId item = expression();
    open_lists_.push_back(item);
    if (!accept(Tok::comma)) break;
  }
  expect(closer);
  return finish_list(start);
}

}  // namespace shadergen::tool::wgsl
