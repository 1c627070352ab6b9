#pragma once

#include <functional>

#include "reflect/interface.hpp"
#include "reflect/module.hpp"

namespace shadergen::tool::reflection {

struct Declared {
  std::vector<Binding> variables;  // one for each, so several may share a binding
  std::optional<Field> push;
  std::vector<Field> referenced;  // what buffer device addresses point at
};

// `length_of` gives the default value of the constant with an id.
Declared read_declared(const Module& module, const std::function<uint32_t(uint32_t)>& length_of);

}  // namespace shadergen::tool::reflection
