#include <map>

#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/check/analyses.hpp"

namespace shadergen::tool::wgsl {
namespace {

constexpr uint8_t kReads = 1;
constexpr uint8_t kWrites = 2;

// How a function, with those it calls, touches each module-scope variable and pointer parameter.
using AccessMap = std::map<DeclId, uint8_t>;

uint8_t touch_of(const AccessMap& touches, DeclId root) {
  const auto found = touches.find(root);
  return found != touches.end() ? found->second : 0;
}

bool conflict(uint8_t a, uint8_t b) { return a != 0 && b != 0 && ((a | b) & kWrites) != 0; }

void check_call_site(const Program& program, const Expr& call, const Decl& callee,
                     const AccessMap& inner, AccessMap& outer) {
  AccessMap passed;
  for (uint32_t i = 0; i < call.args.count; ++i) {
    const Expr& arg = program.argument(call, i);
    if (!arg.type->is(TypeKind::pointer)) continue;
    const uint8_t touch = touch_of(inner, program[callee.children][i]);
    if (conflict(touch, passed[arg.root] | touch_of(inner, arg.root))) {
      program.fail(arg.offset,
                   "'{}' reaches '{}' both through this pointer and another way, and writes it",
                   program.name(callee), program.name(program.decls[arg.root]));
    }
    passed[arg.root] |= touch;
    outer[arg.root] |= touch;
  }
  for (const auto& [root, touch] : inner) {
    if (program.decls[root].global) outer[root] |= touch;
  }
}

// By declaration, or empty if no call passes a pointer. What is never passed cannot have an alias.
std::vector<bool> passed_by_pointer(const Program& program) {
  std::vector<bool> passed;
  for (const Expr& call : program.exprs) {
    if (call.kind != ExprKind::call) continue;
    for (uint32_t i = 0; i < call.args.count; ++i) {
      const Expr& arg = program.argument(call, i);
      if (!arg.type->is(TypeKind::pointer)) continue;
      passed.resize(program.decls.size());
      passed[arg.root] = true;
    }
  }
  return passed;
}

}  // namespace

void check_aliasing(const Program& program) {
  const std::vector<bool> passed = passed_by_pointer(program);
  if (passed.empty()) return;
  std::map<DeclId, AccessMap> functions;
  size_t steps = 0;
  for (const DeclId id : program.ordered) {
    if (program.decls[id].kind != DeclKind::function) continue;
    AccessMap& touches = functions[id];
    for (const Expr& expr : program.exprs_in(program.decls[id].exprs)) {
      if (passed[expr.root] || program.decls[expr.root].kind == DeclKind::parameter) {
        if (expr.read) touches[expr.root] |= kReads;
        if (expr.written) touches[expr.root] |= kWrites;
      }
      if (expr.kind != ExprKind::call) continue;
      const DeclId callee = program.exprs[expr.left].decl;
      check_call_site(program, expr, program.decls[callee], functions[callee], touches);
      // A step here is a look-up in a tree, and dearer than one of uniformity analysis.
      steps += 8 * functions[callee].size();
      if (steps > limit::kAnalysisSteps) {
        program.fail(expr.offset, "alias analysis takes more than the limit of {} steps",
                     limit::kAnalysisSteps);
      }
    }
  }
}

}  // namespace shadergen::tool::wgsl
