#include <algorithm>

#include "frontend/wgsl/lower/lowerer.hpp"

namespace shadergen::tool::wgsl {

using spirv::Op;

void Lowerer::statement(StmtId id) {
  if (id == 0 || !out_.reachable()) return;
  const Stmt& stmt = program_.stmts[id];
  // Counted so that the size limit also bounds the time spent on empty statements.
  ++shared_.instructions;
  mark_line(stmt.offset);
  check_size();
  switch (stmt.kind) {
    case StmtKind::block:
      for (const StmtId child : program_[stmt.children]) statement(child);
      break;
    case StmtKind::declare:
      declaration(stmt.decl);
      break;
    case StmtKind::assign:
    case StmtKind::increment:
      assignment(stmt);
      break;
    case StmtKind::evaluate:
    case StmtKind::call:
      if (program_.exprs[stmt.expr].type->is(TypeKind::pointer)) {
        lvalue(stmt.expr);
      } else if (!program_.exprs[stmt.expr].is_constant()) {
        value(stmt.expr);
      }
      break;
    case StmtKind::if_:
      if_statement(stmt);
      break;
    case StmtKind::switch_:
      switch_statement(stmt);
      break;
    case StmtKind::loop:
      loop_statement(stmt);
      break;
    case StmtKind::break_:
      out_.branch(*break_);
      break;
    case StmtKind::break_if:
      out_.branch(value(stmt.expr), *break_, *repeat_);
      break;
    case StmtKind::continue_:
      out_.branch(*continue_);
      break;
    case StmtKind::return_:
      if (!outputs_.empty()) store_outputs(value(stmt.expr));
      if (stmt.expr == 0 || !outputs_.empty()) return out_.terminate(Op::OpReturn);
      out_.terminate(Op::OpReturnValue, {value(stmt.expr)});
      break;
    case StmtKind::discard:
      discard();
      break;
    case StmtKind::case_:  // written with its switch
      break;
  }
}

void Lowerer::mark_line(uint32_t offset) {
  offset_ = offset;
  if (file_ == 0) return;
  const auto& starts = shared_.line_starts;
  const auto line = word(std::ranges::upper_bound(starts, offset) - starts.begin());
  out_.effect(Op::OpLine, {file_, line, offset - starts[line - 1] + 1});
}

void Lowerer::declaration(DeclId id) {
  const Decl& decl = program_.decls[id];
  if (decl.kind == DeclKind::variable) {
    // The store is what starts a loop's variable afresh on each iteration.
    const LValue variable = spill(decl.init != 0 ? value(decl.init) : constant({decl.type}));
    out_.name(variable.variable, program_.name(decl));
    lvalues_[id] = variable;
  } else if (decl.kind == DeclKind::let && decl.type->is_plain()) {
    bind(id, value(decl.init));
  } else if (decl.kind == DeclKind::let) {
    lvalues_[id] = lvalue(decl.init);
  }
}

void Lowerer::bind(DeclId id, Operand value) {
  shared_.values[id] = value;
  if (program_.decls[id].indexed) lvalues_[id] = spill(value);
}

void Lowerer::assignment(const Stmt& stmt) {
  const LValue target = lvalue(stmt.target);
  if (stmt.op == Tok::end) return store(target, value(stmt.expr));
  const Operand old = load(target);
  store(target, stmt.kind == StmtKind::increment ? apply(stmt.op, old, number(old.type, 1))
                                                 : binary(stmt.op, old, stmt.expr));
}

void Lowerer::if_then(Operand condition, const Code& then, const Code& otherwise) {
  Label first = out_.label();
  Label merge = out_.label();
  Label second = otherwise ? out_.label() : Label{};
  out_.effect(Op::OpSelectionMerge, {merge.id, word(spirv::SelectionControl::None)});
  out_.branch(condition, first, otherwise ? second : merge);
  out_.enter(first);
  then();
  out_.branch(merge);
  if (otherwise) {
    out_.enter(second);
    otherwise();
    out_.branch(merge);
  }
  out_.enter(merge);
}

// A merge block that nothing leads to would be a second way out of a continuing block, which SPIR-V
// forbids. So where no arm of an `if` or `switch` comes to its end, the `else` or `default` arm is
// written in it.
void Lowerer::if_statement(const Stmt& stmt) {
  const Code other = [&] { statement(stmt.other); };
  if_then(
      value(stmt.expr), [&] { statement(stmt.body); },
      stmt.other != 0 && stmt.falls_through() ? other : Code());
  if (!stmt.falls_through()) other();
}

void Lowerer::switch_statement(const Stmt& stmt) {
  std::vector<uint32_t> operands{value(stmt.expr), 0};
  constexpr size_t kDefaultLabel = 1;  // in `operands`, filled in below
  Label merge = out_.label();
  std::vector<std::pair<Label, StmtId>> arms;
  StmtId default_body = 0;
  for (const StmtId id : program_[program_.stmts[stmt.body].children]) {
    const Stmt& clause = program_.stmts[id];
    const auto selectors = program_[clause.children];
    const bool is_default = std::ranges::count(selectors, 0) != 0;
    if (is_default && !stmt.falls_through()) {
      operands[kDefaultLabel] = merge.id;
      default_body = clause.body;
      continue;
    }
    const Id label = arms.emplace_back(out_.label(), clause.body).first.id;
    if (is_default) operands[kDefaultLabel] = label;
    for (const ExprId selector : selectors) {
      if (selector != 0)
        operands.insert(operands.end(), {constant_bits(program_.exprs[selector]), label});
    }
  }
  out_.effect(Op::OpSelectionMerge, {merge.id, word(spirv::SelectionControl::None)});
  out_.terminate(Op::OpSwitch, operands);
  for (const auto& [label, body] : arms) {
    const ScopedAssignment leaving(break_, &merge);
    out_.enter(label);
    statement(body);
    out_.branch(merge);
  }
  out_.enter(merge);
  statement(default_body);
}

void Lowerer::loop_statement(const Stmt& stmt) {
  statement(stmt.init);
  StmtId continuing = stmt.other;
  loop(
      [&] {
        if (stmt.expr != 0) leave_unless(value(stmt.expr));
        for (const StmtId child : program_[program_.stmts[stmt.body].children]) {
          if (program_.stmts[child].kind == StmtKind::continue_)
            break;  // no more than the body's end
          statement(child);
        }
        if (stmt.expr != 0 || continue_->reached) return;
        // SPIRV-Tools merges a straight body and the start of the continuing block into the header,
        // which is invalid if a loop follows. With no `continue`, the block can end the body
        // instead.
        const ScopedAssignment repeating(repeat_, continue_);
        statement(std::exchange(continuing, 0));
      },
      [&] { statement(continuing); });
}

void Lowerer::loop(const Code& body, const Code& continuing) {
  Label header = out_.label();
  Label first = out_.label();
  Label next = out_.label();
  Label merge = out_.label();
  const ScopedAssignment repeating(repeat_, &header);
  const ScopedAssignment skipping(continue_, &next);
  const ScopedAssignment leaving(break_, &merge);
  out_.branch(header);
  out_.enter(header);
  out_.effect(Op::OpLoopMerge, {merge.id, next.id, word(spirv::LoopControl::None)});
  out_.branch(first);
  out_.enter(first);
  body();
  out_.branch(next);
  // SPIR-V wants the way back even where nothing takes it.
  out_.enter(next);
  if (next.reached) continuing();
  out_.branch(header);
  out_.enter(merge);
  if (!merge.reached) out_.terminate(Op::OpUnreachable);
}

void Lowerer::leave_unless(Operand condition) {
  Label rest = out_.label();
  out_.branch(condition, rest, *break_);
  out_.enter(rest);
}

void Lowerer::counted_loop(Operand first, Operand end, Operand step,
                           const std::function<void(Operand)>& body) {
  const LValue counter = spill(first);
  Operand index;
  loop(
      [&] {
        index = load(counter);
        leave_unless(apply(Tok::less, index, end));
        body(index);
      },
      [&] { store(counter, apply(Tok::plus, index, step)); });
}

}  // namespace shadergen::tool::wgsl
