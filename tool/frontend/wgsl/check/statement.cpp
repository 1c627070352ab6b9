#include <set>

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/check/checker.hpp"

namespace shadergen::tool::wgsl {

uint8_t Checker::statement(StmtId id) {
  if (id == 0) return kNext;
  Stmt& stmt = program_.stmts[id];
  const ScopedAssignment filters(filters_,
                                 stmt.attributes.count != 0 ? filtered(stmt.attributes) : filters_);
  switch (stmt.kind) {
    case StmtKind::block:
      stmt.behaviour = block(stmt);
      break;
    case StmtKind::declare:
      declaration(program_.decls[stmt.decl]);
      break;
    case StmtKind::assign:
    case StmtKind::increment:
      update(stmt);
      break;
    case StmtKind::evaluate:
      value(stmt.expr);
      break;
    case StmtKind::call:
      call_statement(stmt);
      break;
    case StmtKind::if_:
      value_of(stmt.expr, numeric(Scalar::boolean));
      stmt.behaviour = statement(stmt.body);
      stmt.behaviour |= statement(stmt.other);
      break;
    case StmtKind::switch_:
      stmt.behaviour = switch_statement(stmt);
      break;
    case StmtKind::case_:
      stmt.behaviour = statement(stmt.body);
      break;
    case StmtKind::loop:
      stmt.behaviour = loop(stmt);
      break;
    case StmtKind::break_:
      if (!flow_.may_break) {
        program_.fail(stmt.offset, "{}",
                      flow_.may_return ? "'break' must be in a loop or a switch"
                                       : "a continuing block is left with 'break if', not 'break'");
      }
      stmt.behaviour = kBreak;
      break;
    case StmtKind::break_if:
      if (id != flow_.final_statement) {
        program_.fail(stmt.offset, "'break if' must be the last statement of a continuing block");
      }
      value_of(stmt.expr, numeric(Scalar::boolean));
      stmt.behaviour = kBreak | kNext;
      break;
    case StmtKind::continue_:
      if (!flow_.may_continue)
        program_.fail(stmt.offset, "'continue' must be in the body of a loop");
      loops_.back().first_continue = std::min(loops_.back().first_continue, stmt.offset);
      stmt.behaviour = kContinue;
      break;
    case StmtKind::return_:
      return_statement(stmt);
      stmt.behaviour = kReturn;
      break;
    case StmtKind::discard:
      function_->discard = stmt.offset;
      break;
  }
  return stmt.behaviour;
}

uint8_t Checker::block(const Stmt& stmt) {
  uint8_t behaviour = kNext;
  for (const StmtId child : program_[stmt.children]) {
    const uint8_t next = statement(child);
    if ((behaviour & kNext) != 0) behaviour = static_cast<uint8_t>((behaviour & ~kNext) | next);
  }
  return behaviour;
}

void Checker::update(const Stmt& stmt) {
  Expr& target = expression(stmt.target);
  if (!target.is_reference()) {
    const bool part = target.kind == ExprKind::member || target.kind == ExprKind::index;
    if ((part ? program_.exprs[target.left] : target).kind == ExprKind::swizzle) {
      program_.fail(target.offset, "a swizzle cannot be assigned to; assign each component");
    }
    if (target.type->is(TypeKind::pointer)) {
      program_.fail(target.offset,
                    "a pointer cannot be assigned to; use '*' for what it points to");
    }
    if (target.root == 0) program_.fail(target.offset, "only a variable can be assigned to");
    const Decl& root = program_.decls[target.root];
    program_.fail_with(
        {target.offset, fmt::format("'{}' cannot be assigned to", program_.name(root))},
        {{root.offset, "it is declared here"}});
  }
  if (target.access == Access::read) {
    program_.fail(target.offset, "'{}' is read-only", program_.name(program_.decls[target.root]));
  }
  if (!target.type->constructible) {
    program_.fail(target.offset, "{} cannot be assigned to{}", spell(target.type),
                  target.type->is(TypeKind::atomic) ? "; use atomicStore" : "");
  }
  target.written = true;
  target.read = stmt.op != Tok::end;
  if (stmt.kind == StmtKind::increment) {
    if (!target.type->is_integer_scalar()) {
      program_.fail(stmt.offset, "'{0}{0}' needs i32 or u32, not {1}", spell(stmt.op),
                    spell(target.type));
    }
  } else if (stmt.op == Tok::end) {
    value_of(stmt.expr, target.type);
  } else if (const Type* result = operation(stmt.op, target, value(stmt.expr), stmt.offset);
             result != target.type) {
    program_.fail(stmt.offset, "expected {}, found {}", spell(target.type), spell(result));
  }
}

void Checker::call_statement(const Stmt& stmt) {
  const Expr& call = expression(stmt.expr);
  const Expr& callee = program_.exprs[call.left];
  const bool must_use =
      call.kind == ExprKind::call
          ? program_.find(program_.decls[callee.decl].attributes, Attr::must_use) != nullptr
          : call.kind == ExprKind::construct ||
                (!call.type->is(TypeKind::none) && !is_atomic(overload_of(call).fn));
  if (must_use) {
    program_.fail(call.offset, "the result of '{}' must be used; '_ =' discards it",
                  program_.symbols[callee.name]);
  }
}

void Checker::return_statement(const Stmt& stmt) {
  if (!flow_.may_return) program_.fail(stmt.offset, "a continuing block cannot return");
  const Type* result = function_->type;
  if ((stmt.expr == 0) != result->is(TypeKind::none)) {
    program_.fail(stmt.offset, "'{}' returns {}", program_.name(*function_), spell(result));
  }
  if (stmt.expr != 0) value_of(stmt.expr, result);
}

void Checker::case_selectors(const Stmt& stmt) {
  std::vector<ExprId> values{stmt.expr};
  bool has_default = false;
  for (const StmtId clause : program_[program_.stmts[stmt.body].children]) {
    for (const ExprId selector : program_[program_.stmts[clause].children]) {
      if (selector != 0) {
        require_phase(value(selector), Phase::constant, "a case's value");
        values.push_back(selector);
      } else if (std::exchange(has_default, true)) {
        program_.fail(program_.stmts[clause].offset, "the switch already has a 'default'");
      }
    }
  }
  if (!has_default) program_.fail(stmt.offset, "a switch needs a 'default'");
  if (values.size() > limit::kCaseSelectors) {
    program_.fail(stmt.offset, "there are more cases than the limit of {}", limit::kCaseSelectors);
  }
  const Type* common = types_.concrete(common_type(values));
  if (!common->is_integer_scalar()) {
    program_.fail(program_.exprs[stmt.expr].offset, "a switch needs i32 or u32, not {}",
                  spell(common));
  }
  std::set<int64_t> seen;
  for (const ExprId id : values) {
    Expr& expr = program_.exprs[id];
    convert(expr, common);
    if (id != stmt.expr && !seen.insert(integer(expr)).second) {
      program_.fail(expr.offset, "the switch already has a case for {}", integer(expr));
    }
  }
}

uint8_t Checker::switch_statement(const Stmt& stmt) {
  value(stmt.expr);
  const Stmt& body = program_.stmts[stmt.body];
  const ScopedAssignment filters(filters_, filtered(body.attributes));
  case_selectors(stmt);
  const ScopedAssignment may_break(flow_.may_break, true);
  uint8_t behaviour = 0;
  for (const StmtId clause : program_[body.children]) behaviour |= statement(clause);
  if ((behaviour & kBreak) != 0) behaviour |= kNext;
  return static_cast<uint8_t>(behaviour & ~kBreak);
}

uint8_t Checker::loop(const Stmt& stmt) {
  statement(stmt.init);
  if (stmt.expr != 0) value_of(stmt.expr, numeric(Scalar::boolean));
  const ScopedAssignment flow(flow_, Flow{true, true, flow_.may_return});
  loops_.emplace_back();
  const uint8_t body = statement(stmt.body);
  flow_ = {.may_return = false};
  if (stmt.op == Tok::continuing) {
    const Stmt& continuing = program_.stmts[stmt.other];
    loops_.back().continuing = continuing.offset;
    if (continuing.children.count != 0)
      flow_.final_statement = program_[continuing.children].back();
    // The block lies within the body's braces.
    filters_ = filtered(program_.stmts[stmt.body].attributes);
  }
  const uint8_t after = statement(stmt.other);
  loops_.pop_back();
  const bool breaks = stmt.expr != 0 || (body != kReturn && ((body | after) & kBreak) != 0);
  if (!breaks && (body & kReturn) == 0) program_.fail(stmt.offset, "the loop never ends");
  return static_cast<uint8_t>((body & kReturn) | (breaks ? kNext : 0));
}

}  // namespace shadergen::tool::wgsl
