#pragma once

#include <set>
#include <string>

#include "template/dialects/dialect.hpp"
#include "template/dialects/turns.hpp"
#include "template/lang/evaluator.hpp"

namespace shadergen::tool::dialect {

// Where the dialects run one tree differently.
struct Rules {
  lang::Meaning meaning;
  // What a loop goes through, given whether it binds several names.
  lang::Value (*loop_items)(const lang::Value& value, bool unpacks) = nullptr;
  // The variable `loop`. Where there is none, a loop's variables also outlive it.
  lang::Value (*loop_variable)(const std::shared_ptr<Turns>& turns, size_t index) = nullptr;
  bool macros_have_namespaces = false;  // `self::name`, known from the top of the file
  bool only_loops_have_scopes = false;  // so what a `filter` or a loop's `else` sets outlives it
  bool else_ignores_cut_turns = false;  // a loop's `else` runs unless some turn reached its end
};

extern const Rules kDollarRules;
extern const Rules kTeraRules;
extern const Rules kJinjaRules;

lang::Builtins tera_functions();
lang::Builtins tera_filters();
lang::Builtins tera_tests();
lang::Builtins jinja_filters();
lang::Builtins jinja_tests();

// The dollar dialect's helper functions, type tables and counters, fresh for one expansion of a
// template that mentions `names`.
lang::ScopePtr dollar_helpers(Language language, const std::set<std::string, std::less<>>& names);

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

// What the filters of both dialects need.
lang::Value value_at_path(const Rules& rules, lang::Value subject, const lang::Value& dotted_path);
// `indents` picks among the lines after the first.
std::string indent_lines(std::string_view text, std::string_view prefix, bool first,
                         const std::function<bool(std::string_view line)>& indents);
// `method` is "ceil", "floor", or "common", which takes halves away from zero.
double rounded(double number, double digits, std::string_view method);
bool is_index(std::string_view text);
bool divides(const lang::Value& divisor, const lang::Value& number);

}  // namespace shadergen::tool::dialect
