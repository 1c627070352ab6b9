#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "template/lang/value.hpp"

namespace shadergen::tool::lang {

// A call's arguments in the order of the parameters. One that was left out is unset.
struct Args {
  Items values;
  Items rest;      // taken by "*"
  Bindings extra;  // taken by "**"

  const Value& operator[](size_t index) const { return values[index]; }
  bool given(size_t index) const { return !values[index].is_unset(); }
  // Given, and not None. A misspelt name is a fault.
  bool has(size_t index) const {
    return given(index) && !values[index].defined().is(Value::Kind::none);
  }
  Value get(size_t index, const Value& fallback) const {
    return has(index) ? values[index] : fallback;
  }
  bool flag(size_t index) const { return has(index) && values[index].truthy(); }
};

// `parameters` is names with spaces between: "?" ends an optional one, "*" takes the remaining
// positional arguments and "**" the remaining keywords.
Args bind_arguments(std::string_view function, std::string_view parameters, Arguments arguments);

// A function, method, filter or test. All but a function get their subject as the first argument.
struct Builtin {
  std::string_view name;
  std::string_view parameters;
  Value (*body)(const Args&);

  Value operator()(Arguments arguments) const;
};

using Builtins = std::span<const Builtin>;

const Builtin* find(Builtins table, std::string_view name);
// The message for a name that the table lacks. `what` is "filter" or the like.
std::string no_such(Builtins table, std::string_view name, std::string_view what);
// A fault with that message, or the entry.
const Builtin& require(Builtins table, std::string_view name, std::string_view what);

Builtins python_functions();
// Of a str, a list or a dict; empty for any other value.
Builtins methods_of(const Value& subject);

// Calls the Python function or method of this name.
Value call_python(std::string_view name, Items arguments, Bindings keywords = {});
// The bytes of a text whose letter case matters: a fault beyond ASCII, where that is not known.
const std::string& ascii_text(const Value& value);
// Upper case for each character that follows a separator or starts the text, lower for the others.
std::string title_case(const Value& text, bool (*separates)(char));

// Stable, by `keys`, which runs beside `items`.
Items sort_by(const Items& items, const Items& keys, bool reverse);
// The first item of each key.
Items unique_by(const Items& items, const Items& keys);

}  // namespace shadergen::tool::lang
