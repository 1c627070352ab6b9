#pragma once

#include <string_view>

#include "template/lang/value.hpp"

// The parts of Python's library that a template can import.
namespace shadergen::tool::lang {

// Both are a fault for a name that is not there.
Value python_module(std::string_view name);
Value module_member(const Value& module, std::string_view name);

inline bool is_module(const Value& value) {
  return value.is(Value::Kind::dict) && value.dict().is_module;
}

}  // namespace shadergen::tool::lang
