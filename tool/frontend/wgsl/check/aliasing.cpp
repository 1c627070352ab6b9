#include <map>

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/passes.hpp"

namespace shadergen::tool::wgsl {
namespace {

constexpr uint8_t kReads = 1;
constexpr uint8_t kWrites = 2;

// How a function, with those it calls, touches each module-scope variable and pointer parameter.
using Touches = std::map<DeclId, uint8_t>;

uint8_t touch_of(const Touches& touches, DeclId root) {
  const auto found = touches.find(root);
  return found != touches.end() ? found->second : 0;
}

bool conflict(uint8_t a, uint8_t b) { return a != 0 && b != 0 && ((a | b) & kWrites) != 0; }

void check_call_site(const Module& m, const Expr& call, const Decl& callee, const Touches& inner,
                     Touches& outer) {
  Touches passed;
  for (uint32_t i = 0; i < call.args.count; ++i) {
    const Expr& arg = m.argument(call, i);
    if (!arg.type->is(Kind::pointer)) continue;
    const uint8_t touch = touch_of(inner, m[callee.children][i]);
    if (conflict(touch, passed[arg.root] | touch_of(inner, arg.root))) {
      m.fail(arg.offset,
             "'{}' reaches '{}' both through this pointer and another way, and writes it",
             m.name(callee), m.name(m.decls[arg.root]));
    }
    passed[arg.root] |= touch;
    outer[arg.root] |= touch;
  }
  for (const auto& [root, touch] : inner) {
    if (m.decls[root].global) outer[root] |= touch;
  }
}

// By declaration, or empty if no call passes a pointer. What is never passed cannot have an alias.
std::vector<bool> passed_by_pointer(const Module& m) {
  std::vector<bool> passed;
  for (const Expr& call : m.exprs) {
    if (call.kind != ExprKind::call) continue;
    for (uint32_t i = 0; i < call.args.count; ++i) {
      const Expr& arg = m.argument(call, i);
      if (!arg.type->is(Kind::pointer)) continue;
      passed.resize(m.decls.size());
      passed[arg.root] = true;
    }
  }
  return passed;
}

}  // namespace

void check_aliasing(const Module& module) {
  const std::vector<bool> passed = passed_by_pointer(module);
  if (passed.empty()) return;
  std::map<DeclId, Touches> functions;
  size_t steps = 0;
  for (const DeclId id : module.ordered) {
    if (module.decls[id].kind != DeclKind::function) continue;
    Touches& touches = functions[id];
    for (const Expr& expr : module.exprs_in(module.decls[id].exprs)) {
      if (passed[expr.root] || module.decls[expr.root].kind == DeclKind::parameter) {
        if (expr.read) touches[expr.root] |= kReads;
        if (expr.written) touches[expr.root] |= kWrites;
      }
      if (expr.kind != ExprKind::call) continue;
      const DeclId callee = module.exprs[expr.left].decl;
      check_call_site(module, expr, module.decls[callee], functions[callee], touches);
      // A step here is a look-up in a tree, and dearer than one of uniformity analysis.
      steps += 8 * functions[callee].size();
      if (steps > limit::kAnalysisSteps) {
        module.fail(expr.offset, "alias analysis takes more than the limit of {} steps",
                    limit::kAnalysisSteps);
      }
    }
  }
}

}  // namespace shadergen::tool::wgsl
