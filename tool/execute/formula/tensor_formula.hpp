// Formulas that give each element of a tensor, such as "y[r, c]": "x[r, c] * gain[r]".
#pragma once

#include <map>
#include <span>

#include "execute/arrays/array.hpp"
#include "spec/formula.hpp"

namespace shadergen::tool {

using FormulaPtr = std::shared_ptr<const spec::Formula>;

struct TensorFormula {
  std::string name;
  // Without any, a tensor's name alone means its element at the same place.
  std::vector<std::string> indices;
  Location where;  // of those names
  FormulaPtr body;
};

// From an entry such as "y[r, c]": "...". Throws Error.
TensorFormula read_tensor_formula(const spec::YamlEntry& entry);

// What a formula can read.
struct FormulaInputs {
  lang::ScopePtr scope;
  std::map<std::string, const Array*> tensors;
  std::span<const TensorFormula> helpers;  // each can read those before it
  double roundoff = 0;                     // of a kernel's operations; see roundoff_of
  double sum_roundoff = roundoff;          // of the partial sums that it keeps
};

struct FormulaResult {
  Array values;                         // f64
  std::vector<double> rounding_errors;  // by how much a right kernel may differ in each
};

// These throw an Error at the formula's line.
FormulaResult evaluate_elements(const TensorFormula& formula, const std::vector<uint64_t>& shape,
                                const FormulaInputs& inputs);
// For a formula that gives a list of indices. The result has a row of them for each element.
Array evaluate_indices(const TensorFormula& formula, const std::vector<uint64_t>& shape,
                       const FormulaInputs& inputs);
// The text that the formula stands for, if it is the name of a .npy file or computes one.
std::optional<std::string> file_named_by(const TensorFormula& formula, const FormulaInputs& inputs);

// Whether it is the name of a .npy file, or an expression that gives one.
bool names_file(const spec::YamlNode& node);
// A formula, unless the node is the name of a .npy file, which would be no expression.
FormulaPtr formula_or_file(const spec::YamlNode& node);

}  // namespace shadergen::tool
