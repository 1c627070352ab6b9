// The keys of a spec that say how to launch a kernel: its tensors, its grid, and what runs first.
#pragma once

#include <memory>
#include <optional>

#include "spec/formula.hpp"
#include "spec/yaml.hpp"

namespace shadergen::tool {

using FormulaPtr = std::shared_ptr<const spec::Formula>;
using NamedFormulas = std::vector<std::pair<std::string, FormulaPtr>>;

struct GridSpec {
  FormulaPtr counts;
  bool in_threads = false;
  FormulaPtr fold;  // may be null
};

enum class TensorRole { input, output, scratch };

struct TensorSpec {
  std::string name;
  Location where;
  TensorRole role = TensorRole::input;
  FormulaPtr shape;
  FormulaPtr type;   // may be null
  FormulaPtr range;  // may be null
};

// A kernel that runs once before the main one, outside the timing.
struct PrepareSpec {
  std::string op;
  Location where;
  NamedFormulas set;
  GridSpec grid;
};

struct LaunchSpec {
  NamedFormulas derived;
  FormulaPtr where;  // may be null
  GridSpec grid;
  std::vector<TensorSpec> tensors;
  std::optional<PrepareSpec> prepare;
};

// Reads `derive`, `where`, `threads`, `groups`, `fold`, `inputs`, `outputs`, `scratch` and
// `prepare`. The caller checks that the section has no unknown key. Throws Error.
LaunchSpec read_launch_spec(const spec::YamlNode& section);

// The entries of the map under `key`, or none if the key is missing.
const std::vector<spec::YamlEntry>& entries_under(const spec::YamlNode& map, std::string_view key);
NamedFormulas formulas_under(const spec::YamlNode& map, std::string_view key);

}  // namespace shadergen::tool
