#include "spec/macros.hpp"

#include "base/text.hpp"
#include "spec/yaml_scalar.hpp"
#include "template/lang/format.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool {

using lang::Value;

Macro checked_macro(std::string name, std::string value, const Location& where) {
  if (!is_identifier(name)) fail(where, "{} cannot be the name of a macro", repr(Value(name)));
  if (value.find_first_of("\r\n") != std::string::npos || value.ends_with('\\')) {
    fail(where, "the value of the macro '{}' must be one line", name);
  }
  return {std::move(name), std::move(value)};
}

Definition parse_definition(std::string_view text) {
  lang::Budget budget;
  const lang::Meter meter(budget);
  const size_t equals = text.find('=');
  const std::string name(text.substr(0, equals));
  if (equals == std::string_view::npos) return {checked_macro(name, "1", {}), true};
  const Source value{"-D " + name, std::string(text.substr(equals + 1))};
  Macro macro = checked_macro(name, value.text, {});
  // Only brackets and quotes go through the parser, to which `a: b` or `*x` would mean something.
  if (value.text.find_first_of("[{\"'") == 0)
    return {macro, spec::parse_yaml(value).at(0)->value()};
  return {macro, value.text.empty() ? "" : spec::plain_scalar(value.text)};
}

std::vector<Macro> macros_of(const Op& op, const Variant& variant, lang::Budget& budget) {
  const lang::Meter meter(budget);
  std::vector<Macro> macros;
  for (const std::string& entry : op.defines) {
    const Value* value = find(variant.params, trim_left(entry, "$"));
    if (value == nullptr || value->is(Value::Kind::none) || identical(*value, false)) continue;
    if (!entry.starts_with('$')) {
      macros.push_back(
          checked_macro(entry, identical(*value, true) ? "1" : str(*value), variant.defined_at));
    } else if (value->truthy()) {
      for (const Value& name :
           value->is(Value::Kind::sequence) ? items_of(*value) : lang::Items{*value}) {
        macros.push_back(checked_macro(str(name), "1", variant.defined_at));
      }
    }
  }
  return macros;
}

}  // namespace shadergen::tool
