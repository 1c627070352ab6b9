#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/parse/parser.hpp"

namespace shadergen::tool::wgsl {

StmtId Parser::add(const Stmt& stmt) {
  program_.stmts.push_back(stmt);
  return static_cast<StmtId>(program_.stmts.size() - 1);
}

// Takes the keyword of an if, switch or loop.
Stmt Parser::open_control(StmtKind kind, ArenaRange attributes) {
  return {.kind = kind,
          .offset = (next_++)->offset,
          .attributes = attributes,
          .exprs = {static_cast<uint32_t>(program_.exprs.size())}};
}

StmtId Parser::close_control(Stmt stmt) {
  stmt.exprs.count = static_cast<uint32_t>(program_.exprs.size()) - stmt.exprs.first;
  return add(stmt);
}

Stmt Parser::open_block() {
  const Stmt block{.offset = next_->offset, .attributes = attributes(kOnStatement, "a block")};
  expect(Tok::open_brace);
  return block;
}

void Parser::statements_into(Stmt& block) {
  const Nested nested(*this, brace_depth_, limit::kBraceDepth, "braces");
  const size_t start = open_lists_.size();
  while (!at(Tok::close_brace) && !at(Tok::continuing) && !at(Tok::end)) {
    if (accept(Tok::semicolon)) continue;
    const StmtId child = statement();
    open_lists_.push_back(child);
    if (program_.stmts[child].kind == StmtKind::break_if) break;
  }
  block.children = finish_list(start);
}

StmtId Parser::block() {
  Stmt block = open_block();
  const Scope outer = open_scope();
  statements_into(block);
  close_scope(outer);
  expect(Tok::close_brace);
  return add(block);
}

StmtId Parser::statement() {
  const ArenaRange list = attributes(kOnStatement, "a statement");
  Stmt stmt{.offset = next_->offset, .attributes = list};
  switch (next_->kind) {
    case Tok::open_brace: {
      const StmtId id = block();
      program_.stmts[id].attributes = list;
      return id;
    }
    case Tok::if_:
      return if_statement(list);
    case Tok::switch_:
      return switch_statement(list);
    case Tok::loop:
      return loop_statement(list);
    case Tok::for_:
      return for_statement(list);
    case Tok::while_:
      stmt = open_control(StmtKind::loop, list);
      stmt.expr = expression();
      stmt.body = block();
      return close_control(stmt);
    default:
      check_site(list, kOnNothing, "this statement");
  }
  if (accept(Tok::return_)) {
    stmt.kind = StmtKind::return_;
    if (!at(Tok::semicolon)) stmt.expr = expression();
  } else if (accept(Tok::break_)) {
    if (accept(Tok::if_)) stmt.expr = expression();
    stmt.kind = stmt.expr != 0 ? StmtKind::break_if : StmtKind::break_;
  } else if (accept(Tok::continue_)) {
    stmt.kind = StmtKind::continue_;
  } else if (accept(Tok::discard)) {
    stmt.kind = StmtKind::discard;
  } else if (at(Tok::const_assert)) {
    stmt.kind = StmtKind::declare;
    stmt.decl = assertion();
  } else {
    const StmtId id = simple_statement(true);
    expect(Tok::semicolon);
    return id;
  }
  expect(Tok::semicolon);
  return add(stmt);
}

// What the header of a `for` can hold.
StmtId Parser::simple_statement(bool may_declare) {
  Stmt stmt{.offset = next_->offset};
  if (may_declare && (at(Tok::var) || at(Tok::let) || at(Tok::const_))) {
    stmt.kind = StmtKind::declare;
    stmt.decl = value_declaration({});
    bind(stmt.decl);
    return add(stmt);
  }
  if (accept(Tok::underscore)) {
    expect(Tok::assign);
    stmt.kind = StmtKind::evaluate;
    stmt.expr = expression();
    return add(stmt);
  }
  const bool starts_with_name = at(Tok::name);
  if (!starts_with_name && !at(Tok::star) && !at(Tok::ampersand) && !at(Tok::open_paren)) {
    expected("a statement");
  }
  const ExprId first = unary();
  if (at(Tok::assign) || at(Tok::compound_assign)) {
    stmt.kind = StmtKind::assign;
    stmt.offset = next_->offset;
    stmt.op = (next_++)->op;
    stmt.target = first;
    stmt.expr = expression();
  } else if (at(Tok::increment) || at(Tok::decrement)) {
    stmt.kind = StmtKind::increment;
    stmt.op = (next_++)->kind == Tok::increment ? Tok::plus : Tok::minus;
    stmt.target = first;
  } else if (starts_with_name && program_.exprs[first].kind == ExprKind::call) {
    stmt.kind = StmtKind::call;
    stmt.expr = first;
  } else {
    expected("an assignment or a call");
  }
  return add(stmt);
}

StmtId Parser::if_statement(ArenaRange attributes) {
  Stmt stmt = open_control(StmtKind::if_, attributes);
  stmt.expr = expression();
  stmt.body = block();
  if (accept(Tok::else_)) {
    const Nested nested(*this, else_depth_, limit::kElseIfDepth, "'else' branches");
    stmt.other = at(Tok::if_) ? if_statement({}) : block();
  }
  return close_control(stmt);
}

StmtId Parser::switch_statement(ArenaRange attributes) {
  Stmt stmt = open_control(StmtKind::switch_, attributes);
  stmt.expr = expression();
  Stmt body = open_block();
  const size_t start = open_lists_.size();
  while (!accept(Tok::close_brace)) {
    const StmtId clause = case_clause();
    open_lists_.push_back(clause);
  }
  body.children = finish_list(start);
  stmt.body = add(body);
  return close_control(stmt);
}

StmtId Parser::case_clause() {
  Stmt clause{.kind = StmtKind::case_, .offset = next_->offset};
  const size_t start = open_lists_.size();
  if (accept(Tok::default_)) {
    open_lists_.push_back(0);
  } else {
    if (!accept(Tok::case_)) expected("'case', 'default' or '}'");
    do {
      const ExprId selector = accept(Tok::default_) ? 0 : expression();
      open_lists_.push_back(selector);
    } while (accept(Tok::comma) && !at(Tok::colon) && !at(Tok::open_brace) && !at(Tok::at));
  }
  clause.children = finish_list(start);
  accept(Tok::colon);
  clause.body = block();
  return add(clause);
}

StmtId Parser::loop_statement(ArenaRange attributes) {
  Stmt stmt = open_control(StmtKind::loop, attributes);
  Stmt body = open_block();
  const Scope outer = open_scope();
  statements_into(body);
  if (accept(Tok::continuing)) {
    const Nested nested(*this, brace_depth_, limit::kBraceDepth, "braces");
    stmt.op = Tok::continuing;
    stmt.other = block();
  }
  close_scope(outer);
  expect(Tok::close_brace);
  stmt.body = add(body);
  return close_control(stmt);
}

StmtId Parser::for_statement(ArenaRange attributes) {
  Stmt stmt = open_control(StmtKind::loop, attributes);
  expect(Tok::open_paren);
  const Scope outer = open_scope();
  if (!at(Tok::semicolon)) stmt.init = simple_statement(true);
  expect(Tok::semicolon);
  if (!at(Tok::semicolon)) stmt.expr = expression();
  expect(Tok::semicolon);
  if (!at(Tok::close_paren)) stmt.other = simple_statement(false);
  expect(Tok::close_paren);
  stmt.body = block();
  close_scope(outer);
  return close_control(stmt);
}

}  // namespace shadergen::tool::wgsl
