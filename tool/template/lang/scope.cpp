#include "template/lang/scope.hpp"

#include "template/lang/meter.hpp"

namespace shadergen::tool::lang {

const Value* Scope::find(std::string_view name) const {
  const Value* found = nullptr;
  size_t passed = 0;
  for (const Scope* scope = this; scope != nullptr && !found; scope = scope->parent.get()) {
    passed += 1 + scope->variables.size();
    found = lang::find(scope->variables, name);
  }
  spend(passed / 16);
  return found;
}

}  // namespace shadergen::tool::lang
