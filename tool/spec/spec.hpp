#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/dialect.hpp"
#include "lang/value.hpp"
#include "spec/yaml.hpp"

namespace shadergen::tool {

inline constexpr size_t kMaxVariants = 100'000;

// Where a variant stands on one axis: "variant" if its op lists several, or a parameter.
struct AxisChoice {
  std::string axis;
  lang::Value value;
  std::string suffix;
};

struct Variant {
  std::string name;
  Location defined_at;
  lang::Bindings params;  // all that its template sees, NAME included
  std::vector<AxisChoice> choices;
  std::vector<std::string> required_extensions;
  std::string optimize;  // "0", "1", "2" or "s"; empty for the command line's level
};

struct Op {
  std::string name;
  Location defined_at;
  std::string source;  // as the spec writes it; empty if it does not
  std::optional<Dialect> dialect;
  std::vector<std::string> defines;
  std::vector<Variant> variants;
  spec::YamlPtr tune;  // null if it has no such section, which only `shadergen tune` reads
};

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

// `overrides` take the place of `params`, but not of an axis or a variant's own value.
std::vector<Op> load_spec(const Source& source, const lang::Bindings& overrides);

// The op of a shader that no spec names.
Op lone_op(std::string name, Location where, const lang::Bindings& overrides);

// What the op's `defines` come to for this variant.
std::vector<Macro> macros_of(const Op& op, const Variant& variant);

// Throws Error unless `name` is fit to be a file's name on every system.
void check_name(std::string_view name, const Location& where);

}  // namespace shadergen::tool
