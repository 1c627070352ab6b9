#include <utility>

#include "frontend/wgsl/passes.hpp"

namespace shadergen::tool::wgsl {
namespace {

struct Visit {
  DeclId decl;
  uint32_t next_expr = 0;
};

void bind_globals(Module& m) {
  std::vector<DeclId> by_name(m.symbols.size());
  for (const DeclId id : m.globals) {
    const Decl& decl = m.decls[id];
    if (decl.name == 0) continue;
    const DeclId previous = std::exchange(by_name[decl.name], id);
    if (previous != 0) m.fail_declared_twice(previous, id);
  }
  for (Expr& expr : m.exprs) {
    if (expr.kind == ExprKind::name && expr.decl == 0) expr.decl = by_name[expr.name];
  }
}

[[noreturn]] void fail_cycle(const Module& m, std::span<const Visit> path, const Expr& use) {
  while (path.front().decl != use.decl) path = path.subspan(1);
  std::string chain;
  constexpr size_t kShown = 8;
  for (const Visit& visit : path.first(std::min(path.size(), kShown))) {
    chain += fmt::format("{} -> ", m.name(m.decls[visit.decl]));
  }
  m.fail(use.offset, "'{0}' depends on itself: {1}{2}{0}", m.symbols[use.name], chain,
         path.size() > kShown ? "... -> " : "");
}

}  // namespace

// Depth first, on a stack of its own: a chain of declarations can be as long as the file.
void order_globals(Module& module) {
  bind_globals(module);
  enum class State : uint8_t { unseen, open, done };
  std::vector<State> states(module.decls.size());
  std::vector<Visit> path;
  for (const DeclId start : module.globals) {
    if (states[start] == State::unseen) path.push_back({start});
    while (!path.empty()) {
      Visit& visit = path.back();
      states[visit.decl] = State::open;
      const auto exprs = module.exprs_in(module.decls[visit.decl].exprs);
      const auto is_pending = [&](const Expr& expr) {
        return module.decls[expr.decl].global && states[expr.decl] != State::done;
      };
      while (visit.next_expr < exprs.size() && !is_pending(exprs[visit.next_expr])) {
        ++visit.next_expr;
      }
      if (visit.next_expr == exprs.size()) {
        states[visit.decl] = State::done;
        module.ordered.push_back(visit.decl);
        path.pop_back();
        continue;
      }
      const Expr& use = exprs[visit.next_expr];
      if (states[use.decl] == State::open) fail_cycle(module, path, use);
      path.push_back({use.decl});
    }
  }
}

}  // namespace shadergen::tool::wgsl
