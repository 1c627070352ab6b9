// The `tune` section of an op's spec.
#pragma once

#include <memory>
#include <optional>

#include "spec/formula.hpp"
#include "spec/spec.hpp"

namespace shadergen::tool::tune {

using FormulaPtr = std::shared_ptr<const spec::Formula>;
using Formulas = std::vector<std::pair<std::string, FormulaPtr>>;

struct GridRecipe {
  FormulaPtr counts;
  bool in_threads = false;
  FormulaPtr fold;  // may be null
};

enum class Role { input, output, scratch };

struct TensorRecipe {
  std::string name;
  Location where;
  Role role = Role::input;
  FormulaPtr shape;
  FormulaPtr type;   // may be null
  FormulaPtr range;  // may be null
};

// A kernel that runs once before each candidate, outside the timing.
struct PrepareRecipe {
  std::string op;
  Location where;
  Formulas set;
  GridRecipe grid;
};

struct Recipe {
  std::string name;  // under which the op competes, and is filed
  lang::Bindings problem;
  Formulas tried;
  Formulas derived;
  FormulaPtr where;  // may be null
  GridRecipe grid;
  std::vector<TensorRecipe> tensors;
  std::optional<PrepareRecipe> prepare;
};

// The op must have the section. Throws Error.
Recipe read_recipe(const Op& op);

}  // namespace shadergen::tool::tune
