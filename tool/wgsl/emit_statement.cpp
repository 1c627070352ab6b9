#include <algorithm>

#include "wgsl/emitter.hpp"

namespace shadergen::tool::wgsl {

using spv::Op;

void Emitter::statement(StmtId id) {
  if (id == 0 || !out_.reachable()) return;
  const Stmt& stmt = m_.stmts[id];
  // An empty statement takes time too.
  ++shared_.instructions;
  mark_line(stmt.offset);
  check_size();
  switch (stmt.kind) {
    case StmtKind::block:
      for (const StmtId child : m_[stmt.children]) statement(child);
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
      if (m_.exprs[stmt.expr].type->is(Kind::pointer)) {
        place(stmt.expr);
      } else if (!m_.exprs[stmt.expr].is_constant()) {
        value(stmt.expr);
      }
      break;
    case StmtKind::if_:
      when(
          value(stmt.expr), [&] { statement(stmt.body); },
          stmt.other != 0 ? Code([&] { statement(stmt.other); }) : Code());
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
      out_.branch(value(stmt.expr), *break_, *header_);
      break;
    case StmtKind::continue_:
      out_.branch(*continue_);
      break;
    case StmtKind::return_:
      if (stmt.expr == 0) return out_.terminate(Op::OpReturn);
      out_.terminate(Op::OpReturnValue, {value(stmt.expr)});
      break;
    case StmtKind::case_:    // written with its switch
    case StmtKind::discard:  // not in a compute shader
      break;
  }
}

void Emitter::mark_line(uint32_t offset) {
  offset_ = offset;
  if (file_ == 0) return;
  const auto& starts = shared_.line_starts;
  const auto line = word(std::ranges::upper_bound(starts, offset) - starts.begin());
  out_.effect(Op::OpLine, {file_, line, offset - starts[line - 1] + 1});
}

void Emitter::declaration(DeclId id) {
  const Decl& decl = m_.decls[id];
  if (decl.kind == DeclKind::variable) {
    // The store is what starts a loop's variable afresh on each turn.
    const Place variable = spill(decl.init != 0 ? value(decl.init) : constant({decl.type}));
    out_.name(variable.variable, m_.name(decl));
    places_[id] = variable;
  } else if (decl.kind == DeclKind::let && decl.type->is_plain()) {
    bind(id, value(decl.init));
  } else if (decl.kind == DeclKind::let) {
    places_[id] = place(decl.init);
  }
}

void Emitter::bind(DeclId id, Operand value) {
  shared_.values[id] = value;
  if (m_.decls[id].indexed) places_[id] = spill(value);
}

void Emitter::assignment(const Stmt& stmt) {
  const Place target = place(stmt.target);
  if (stmt.op == Tok::end) return store(target, value(stmt.expr));
  const Operand old = load(target);
  store(target, stmt.kind == StmtKind::increment ? apply(stmt.op, old, number(old.type, 1))
                                                 : binary(stmt.op, old, stmt.expr));
}

void Emitter::when(Operand condition, const Code& then, const Code& otherwise) {
  Label first = out_.label();
  Label merge = out_.label();
  Label second = otherwise ? out_.label() : Label{};
  out_.effect(Op::OpSelectionMerge, {merge.id, 0});
  out_.branch(condition, first, otherwise ? second : merge);
  out_.enter(first);
  then();
  out_.branch(merge);
  if (otherwise) {
    out_.enter(second);
    otherwise();
    out_.branch(merge);
  }
  resume(merge);
}

void Emitter::switch_statement(const Stmt& stmt) {
  const auto clauses = m_[m_.stmts[stmt.body].children];
  std::vector<uint32_t> operands{value(stmt.expr), 0};
  std::vector<Label> labels;
  for (const StmtId clause : clauses) {
    const Id label = labels.emplace_back(out_.label()).id;
    for (const ExprId selector : m_[m_.stmts[clause].children]) {
      if (selector == 0) {
        operands[1] = label;
      } else {
        operands.insert(operands.end(), {known(m_.exprs[selector]), label});
      }
    }
  }
  Label merge = out_.label();
  out_.effect(Op::OpSelectionMerge, {merge.id, 0});
  out_.terminate(Op::OpSwitch, operands);
  for (size_t i = 0; i < clauses.size(); ++i) {
    const Scoped leaving(break_, &merge);
    out_.enter(labels[i]);
    statement(m_.stmts[clauses[i]].body);
    out_.branch(merge);
  }
  resume(merge);
}

void Emitter::loop_statement(const Stmt& stmt) {
  statement(stmt.init);
  loop(
      [&] {
        if (stmt.expr != 0) leave_unless(value(stmt.expr));
        statement(stmt.body);
      },
      [&] { statement(stmt.other); });
}

void Emitter::loop(const Code& body, const Code& continuing) {
  Label header = out_.label();
  Label first = out_.label();
  Label next = out_.label();
  Label merge = out_.label();
  const Scoped repeating(header_, &header);
  const Scoped skipping(continue_, &next);
  Label* const outer_break = std::exchange(break_, &merge);
  out_.branch(header);
  out_.enter(header);
  out_.effect(Op::OpLoopMerge, {merge.id, next.id, 0});
  out_.branch(first);
  out_.enter(first);
  body();
  out_.branch(next);
  // SPIR-V wants the way back even where nothing takes it.
  out_.enter(next);
  if (next.reached) {
    const Scoped inside(in_continuing_, true);
    continuing();
  }
  out_.branch(header);
  break_ = outer_break;
  resume(merge);
}

// Enters a merge block, and closes it at once if nothing leads there.
void Emitter::resume(const Label& merge) {
  out_.enter(merge);
  if (merge.reached) return;
  // Every way through a continuing block must come to its end, even one that is never taken.
  if (in_continuing_) return out_.terminate(Op::OpBranch, {break_->id});
  out_.terminate(Op::OpUnreachable);
}

void Emitter::leave_unless(Operand condition) {
  Label rest = out_.label();
  out_.branch(condition, rest, *break_);
  out_.enter(rest);
}

void Emitter::count(Operand first, Operand end, Operand step,
                    const std::function<void(Operand)>& body) {
  const Place counter = spill(first);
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
