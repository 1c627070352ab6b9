#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "spec/yaml.hpp"
#include "template/dialects/dialect.hpp"
#include "template/lang/value.hpp"

namespace shadergen::tool {

inline constexpr size_t kMaxVariants = 100'000;
// Every variant keeps its parameters, so this bounds memory.
inline constexpr size_t kMaxSpecSteps = 20'000'000;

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
  std::string stage;     // as the spec writes it; empty if the shader is to tell
};

// The two parameters that every variant has.
inline bool is_variants_name(std::string_view parameter) {
  return parameter == "NAME" || parameter == "VARIANT_NAME";
}

// An axis under `forall`, of one parameter or of a combination.
struct ParameterAxis {
  std::vector<std::string> names;
  size_t points = 0;
  Location defined_at;
};

struct Op {
  std::string name;
  Location defined_at;
  std::string source;  // as the spec writes it; empty if it does not
  const Dialect* dialect = nullptr;
  std::vector<std::string> defines;
  std::vector<std::pair<std::string, Location>> preludes;  // as the spec writes them
  std::vector<Variant> variants;
  std::set<std::string, std::less<>> parameters;    // that some variant has
  std::set<std::string, std::less<>> read_by_spec;  // the names in its expressions and defines
  std::set<std::string, std::less<>> outranked;     // the -D that no variant takes
  std::vector<ParameterAxis> axes;
  // Null if it has no such section. Only the commands that run kernels read them.
  spec::YamlPtr tune, test;
  bool has_only_test = false;  // it may then be meant for an op of another spec
};

// What the values of -D take the place of.
enum class Overriding { params, params_axes_and_variants };

std::vector<Op> load_spec(const Source& source, const lang::Bindings& overrides,
                          Overriding overriding = Overriding::params,
                          lang::Budget budget = {kMaxSpecSteps, "the variants of one spec"});

// The keys that an op takes.
const std::vector<std::string_view>& op_keys();

// The op of a shader that no spec names. Its name is not checked.
Op lone_op(std::string name, Location where, const lang::Bindings& overrides);

// Throws Error unless `name` is fit to be a file's name on every system.
void check_name(std::string_view name, const Location& where);

}  // namespace shadergen::tool
