#pragma once

#include "dialect/dialect.hpp"
#include "lang/evaluator.hpp"

namespace shadergen::tool::dialect {

// Where the dialects run one tree differently.
struct Rules {
  lang::Meaning meaning;
  // What a loop goes through, given whether it binds several names.
  lang::Items (*loop_items)(const lang::Value& value, bool unpacks) = nullptr;
  // The variable `loop`. Where there is none, a loop's variables also outlive it.
  lang::Value (*loop_variable)(const lang::Items& items, size_t index) = nullptr;
  bool macros_have_namespaces = false;  // `self::name`, known from the top of the file
};

extern const Rules kDollarRules;
extern const Rules kTeraRules;
extern const Rules kJinjaRules;

lang::Builtins tera_filters();
lang::Builtins tera_tests();
lang::Builtins jinja_filters();
lang::Builtins jinja_tests();

// The dollar dialect's helper functions, type tables and counters, fresh for one expansion.
lang::ScopePtr dollar_helpers(Language language);

// A filter that is Python's function or method of this name, with the same arguments.
template <size_t kSize>
struct PythonName {
  std::array<char, kSize> text{};
  constexpr PythonName(const char (&name)[kSize]) { std::copy_n(name, kSize, text.begin()); }
};

template <PythonName kName>
lang::Value as_python(const lang::Args& a) {
  lang::Items arguments{a[0].defined()};
  for (size_t i = 1; i < a.values.size() && a[i].is_defined(); ++i) arguments.push_back(a[i]);
  return lang::call_python(kName.text.data(), std::move(arguments));
}

template <lang::Value::Kind kKind>
lang::Value is_of_kind(const lang::Args& a) {
  return a[0].is(kKind);
}

// What the filters of both dialects need.
lang::Value value_at_path(lang::Value subject, const lang::Value& dotted_path);
std::string indent_lines(std::string_view text, std::string_view prefix, bool first, bool blank);
bool divides(const lang::Value& divisor, const lang::Value& number);

}  // namespace shadergen::tool::dialect
