#pragma once

#include <optional>
#include <unordered_map>

#include "frontend/glsl/prune/segments.hpp"

namespace shadergen::tool::prune {

struct MacroState {
  const Segment* definition = nullptr;  // null after #undef
  bool uncertain = false;               // a branch that the compiler decides may have changed it
};
using Macros = std::unordered_map<std::string_view, MacroState>;

// Whether the compiler may define it, or refuses that a shader does.
bool is_reserved(std::string_view name);

// Nothing if the condition is faulty, or takes more than whole numbers and object-like macros.
std::optional<bool> evaluate(std::span<const std::string_view> condition, const Macros& macros);

}  // namespace shadergen::tool::prune
