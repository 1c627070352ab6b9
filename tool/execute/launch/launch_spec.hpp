// The keys of a spec that say how to launch a kernel: its tensors, its grid, and what runs first.
#pragma once

#include <optional>
#include <shadergen/resources.hpp>

#include "execute/formula/tensor_formula.hpp"

namespace shadergen::tool {

using NamedFormulas = std::vector<std::pair<std::string, FormulaPtr>>;

struct GridSpec {
  FormulaPtr counts;
  bool in_threads = false;
  FormulaPtr fold;  // may be null
};

// Each may be null.
struct ToleranceSpec {
  FormulaPtr absolute, relative, type;
};

enum class TensorRole { input, output, scratch };

struct TensorSpec {
  std::string name;
  Location where;
  TensorRole role = TensorRole::input;
  std::string binding;  // its name or number, or the push constant that takes its address
  // Each of the rest may be null. The shape is only if `values` names a file.
  FormulaPtr shape, type, range, condition, stored, padding;
  TensorFormula values, layout;
  ToleranceSpec tolerance;
};

struct SamplerSpec {
  std::string binding;
  Location where;
  SamplerOptions options;
};

// Another kernel that runs on the same tensors.
struct CompanionSpec {
  std::string name;  // of an op or a kernel
  Location where;
  NamedFormulas set;
  std::optional<GridSpec> grid;
};

struct LaunchSpec {
  NamedFormulas derived;
  FormulaPtr where;  // may be null
  GridSpec grid;
  FormulaPtr flops, bytes;  // may be null
  std::vector<TensorSpec> tensors;
  std::vector<SamplerSpec> samplers;
  std::vector<TensorFormula> helpers;
  std::optional<CompanionSpec> prepare;  // it runs first, outside any timing
};

// `own`, followed by the keys that `read_launch_spec` reads.
std::vector<std::string_view> with_launch_keys(std::vector<std::string_view> own);
// Throws Error for a key that a `tune` section cannot have.
void check_tune_keys(const spec::YamlNode& section);

// Takes from `fallback`, if there is one, the keys that the section leaves out. The caller checks
// that neither has an unknown key. These all throw Error.
LaunchSpec read_launch_spec(const spec::YamlNode& section,
                            const spec::YamlNode* fallback = nullptr);
// `key` holds the name.
CompanionSpec read_companion(const spec::YamlNode& map, std::string_view key,
                             std::string_view what);
ToleranceSpec read_tolerance(const spec::YamlNode& owner);

// The entries of the map under `key`, or none if the key is missing.
const std::vector<spec::YamlEntry>& entries_under(const spec::YamlNode& map, std::string_view key);
NamedFormulas formulas_under(const spec::YamlNode& map, std::string_view key);
lang::Bindings values_under(const spec::YamlNode& map, std::string_view key);

}  // namespace shadergen::tool
