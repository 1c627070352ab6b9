#pragma once

#include "reflect/formulas.hpp"

namespace shadergen::tool::reflection {

struct Declared {
  std::vector<Binding> variables;  // one for each, so several may share a binding
  std::vector<uint32_t> ids;       // of those variables
  std::optional<Field> push;
  uint32_t push_sized_by = 0;
  std::vector<Field> referenced;  // what buffer device addresses point at
};

// Arrays have the lengths that the constants' defaults give them.
Declared read_declared(const spirv::Module& module, Formulas& sizes);

}  // namespace shadergen::tool::reflection
