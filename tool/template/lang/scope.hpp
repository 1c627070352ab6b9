#pragma once

#include <memory>
#include <string_view>

#include "template/lang/value.hpp"

namespace shadergen::tool::lang {

struct Scope {
  Bindings variables;
  std::shared_ptr<Scope> parent;

  const Value* find(std::string_view name) const;
};

using ScopePtr = std::shared_ptr<Scope>;

inline ScopePtr nested_scope(ScopePtr parent, Bindings variables = {}) {
  return std::make_shared<Scope>(Scope{std::move(variables), std::move(parent)});
}

}  // namespace shadergen::tool::lang
