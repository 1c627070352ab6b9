#include <utility>

#include "frontend/wgsl/parse/order.hpp"

namespace shadergen::tool::wgsl {
namespace {

struct Visit {
  DeclId decl;
  uint32_t next_expr = 0;
};

void bind_globals(Program& program) {
  std::vector<DeclId> by_name(program.symbols.size());
  for (const DeclId id : program.globals) {
    const Decl& decl = program.decls[id];
    if (decl.name == 0) continue;
    const DeclId previous = std::exchange(by_name[decl.name], id);
    if (previous != 0) program.fail_declared_twice(previous, id);
  }
  for (Expr& expr : program.exprs) {
    if (expr.kind == ExprKind::name && expr.decl == 0) expr.decl = by_name[expr.name];
  }
}

[[noreturn]] void fail_cycle(const Program& program, std::span<const Visit> path, const Expr& use) {
  while (path.front().decl != use.decl) path = path.subspan(1);
  std::string chain;
  constexpr size_t kShown = 8;
  for (const Visit& visit : path.first(std::min(path.size(), kShown))) {
    chain += fmt::format("{} -> ", program.name(program.decls[visit.decl]));
  }
  program.fail(use.offset, "'{0}' depends on itself: {1}{2}{0}", program.symbols[use.name], chain,
               path.size() > kShown ? "... -> " : "");
}

}  // namespace

// Depth first, on a stack of its own: a chain of declarations can be as long as the file.
void order_globals(Program& program) {
  bind_globals(program);
  enum class State : uint8_t { unseen, open, done };
  std::vector<State> states(program.decls.size());
  std::vector<Visit> path;
  for (const DeclId start : program.globals) {
    if (states[start] == State::unseen) path.push_back({start});
    while (!path.empty()) {
      Visit& visit = path.back();
      states[visit.decl] = State::open;
      const auto exprs = program.exprs_in(program.decls[visit.decl].exprs);
      const auto is_pending = [&](const Expr& expr) {
        return program.decls[expr.decl].global && states[expr.decl] != State::done;
      };
      while (visit.next_expr < exprs.size() && !is_pending(exprs[visit.next_expr])) {
        ++visit.next_expr;
      }
      if (visit.next_expr == exprs.size()) {
        states[visit.decl] = State::done;
        program.ordered.push_back(visit.decl);
        path.pop_back();
        continue;
      }
      const Expr& use = exprs[visit.next_expr];
      if (states[use.decl] == State::open) fail_cycle(program, path, use);
      path.push_back({use.decl});
    }
  }
}

}  // namespace shadergen::tool::wgsl
