#pragma once

#include "reflect/steps.hpp"

namespace shadergen::tool::reflection {

// The bindings and the push constants as a module declares them, whether or not it uses them.
struct Resources {
  std::vector<Binding> variables;  // one for each, so several may share a binding
  std::vector<uint32_t> ids;       // of those variables
  std::optional<Field> push;
  uint32_t push_sized_by = 0;
  std::vector<Field> referenced;  // what buffer device addresses point at
};

// Arrays have the lengths that the constants' defaults give them.
Resources read_resources(const spirv::Module& module, StepBuilder& sizes);

}  // namespace shadergen::tool::reflection
