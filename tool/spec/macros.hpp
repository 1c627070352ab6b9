#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spec/spec.hpp"

// The preprocessor macros that -D and an op's `defines` give.
namespace shadergen::tool {

struct Macro {
  std::string name;
  std::string value;
};

// One -D of the command line.
struct Definition {
  Macro macro;
  lang::Value value;
};

// From "KEY=VALUE", whose value is read as YAML, or "KEY". Throws Error.
Definition parse_definition(std::string_view text);

// Throws Error unless it can be written as a `#define`.
Macro checked_macro(std::string name, std::string value, const Location& where);

// What the op's `defines` come to for this variant.
std::vector<Macro> macros_of(const Op& op, const Variant& variant, lang::Budget& budget);

}  // namespace shadergen::tool
