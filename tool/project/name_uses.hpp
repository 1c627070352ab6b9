#pragma once

#include <string_view>
#include <unordered_map>

#include "template/dialects/dialect.hpp"

namespace shadergen::tool {

// What a shader's text does with a name, in any branch of its conditionals.
struct NameUse {
  bool tested = false;             // by `#ifdef`, `#ifndef` or `defined`
  bool evaluated = false;          // by `#if` or `#elif`
  bool used = false;               // in code, where a macro could stand
  bool declared = false;           // as a variable, a member, a function or a type
  bool defined = false;            // by a `#define` that gives no default
  std::string_view default_value;  // from a `#define` right under a test of the name

  void add(const NameUse& other);
};

using NameUses = std::unordered_map<std::string_view, NameUse>;

// Reading the directives alone is several times quicker, and leaves `used` and `declared` false.
enum class ShaderPart { directives, all };

// The result points into `text`.
NameUses name_uses(std::string_view text, Language language, ShaderPart part);

}  // namespace shadergen::tool
