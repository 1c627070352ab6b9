#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "template/dialects/semantics.hpp"

// What the filters and tests of Jinja2 and Tera share.
namespace shadergen::tool::dialect {

// A filter that is Python's function or method of this name, with the same arguments.
template <size_t kSize>
struct PythonName {
  std::array<char, kSize> text{};
  constexpr PythonName(const char (&name)[kSize]) { std::copy_n(name, kSize, text.begin()); }
};

template <PythonName kName>
lang::Value as_python(const lang::Args& a) {
  return lang::call_python(kName.text.data(), a.values);
}

template <lang::Value::Kind kKind>
lang::Value is_of_kind(const lang::Args& a) {
  return a[0].is(kKind);
}

lang::Value value_at_path(const Semantics& semantics, lang::Value subject,
                          const lang::Value& dotted_path);
// `indents` picks among the lines after the first.
std::string indent_lines(std::string_view text, std::string_view prefix, bool first,
                         const std::function<bool(std::string_view line)>& indents);
// `method` is "ceil", "floor", or "common", which takes halves away from zero.
double rounded(double number, double digits, std::string_view method);
bool is_index(std::string_view text);
bool divides(const lang::Value& divisor, const lang::Value& number);

}  // namespace shadergen::tool::dialect
