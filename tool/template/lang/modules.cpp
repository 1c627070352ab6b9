#include "template/lang/modules.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include <fmt/ranges.h>
#include "base/text.hpp"
#include "template/lang/builtins.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool::lang {
namespace {

// `rounded` is the number's nearest whole one, which a double may not hold if it was an integer.
Value whole_or(const Value& number, double rounded) {
  return call_python("int", {number.is_whole() ? number : Value(rounded)});
}

double within_domain(double result, const Value& argument) {
  if (!std::isfinite(result) && std::isfinite(argument.real())) fault("math domain error");
  return result;
}

Value math_log(const Args& a) {
  const double natural = within_domain(std::log(a[0].real()), a[0]);
  if (!a.given(1)) return natural;
  return apply(Operator::divide, natural, within_domain(std::log(a[1].real()), a[1]));
}

Value math_gcd(const Args& a) {
  Value divisor = 0;
  for (Value next : a.rest) {
    while (next.integer() != 0) {
      divisor = std::exchange(next, apply(Operator::remainder, divisor, next));
    }
  }
  return call_python("abs", {divisor});
}

Value math_prod(const Args& a) {
  Value product = a.get(1, 1);
  for (const Value& item : items_of(a[0])) product = apply(Operator::multiply, product, item);
  return product;
}

// clang-format off
constexpr auto kMath = std::to_array<Builtin>({
  {"ceil", "x", [](const Args& a) { return whole_or(a[0], std::ceil(a[0].real())); }},
  {"floor", "x", [](const Args& a) { return whole_or(a[0], std::floor(a[0].real())); }},
  {"sqrt", "x", [](const Args& a) -> Value { return within_domain(std::sqrt(a[0].real()), a[0]); }},
  {"log2", "x", [](const Args& a) -> Value { return within_domain(std::log2(a[0].real()), a[0]); }},
  {"log", "x base?", math_log},
  {"gcd", "*", math_gcd},
  {"prod", "items start?", math_prod},
});
// clang-format on

}  // namespace

Value python_module(std::string_view name) {
  if (name != "math") fault("a template can import 'math', but not '{}'", name);
  Dict module{.is_module = true};
  for (const Builtin& function : kMath)
    module.set(function.name, Value::function(std::cref(function)));
  module.set("pi", std::numbers::pi);
  module.set("e", std::numbers::e);
  module.set("inf", HUGE_VAL);
  return module;
}

Value module_member(const Value& module, std::string_view name) {
  if (const Value* found = module.dict().find(name)) return *found;
  std::vector<std::string_view> known;
  for (const auto& entry : module.dict().entries) known.push_back(entry.first.text());
  fault("the module has no '{}' here; it has {}", name, fmt::to_string(fmt::join(known, ", ")));
}

}  // namespace shadergen::tool::lang
