#include "execute/formula/tensor_formula.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "execute/formula/compiler.hpp"
#include "template/lang/expression.hpp"

namespace shadergen::tool {
namespace {

// Calls `visit` for each element in C order, with the compiler's indices set.
void for_each_element(const TensorFormula& formula, const std::vector<uint64_t>& shape,
                      const formula::Compiler& compiler, const auto& visit) {
  const std::vector<formula::Variable>& indices = compiler.indices();
  try {
    for (uint64_t i = 0, count = Array{.shape = shape}.count(); i < count; ++i) {
      visit(i);
      for (size_t axis = shape.size(); axis-- > 0; indices[axis]->value = 0) {
        if (++indices[axis]->value < static_cast<double>(shape[axis])) break;
      }
    }
  } catch (const Error& error) {
    std::vector<double> place(indices.size());
    std::ranges::transform(indices, place.begin(), &formula::Approximate::value);
    fail(formula.body->where(), "{}, in computing {}[{}]", error.diagnostics()[0].text,
         formula.name, fmt::format("{:.0f}", fmt::join(place, ", ")));
  }
}

}  // namespace

bool names_file(const spec::YamlNode& node) { return node.text.find(".npy") != std::string::npos; }

FormulaPtr formula_or_file(const spec::YamlNode& node) {
  if (!node.text.ends_with(".npy")) return std::make_shared<const spec::Formula>(node);
  return std::make_shared<const spec::Formula>(node, spec::Formula::Literal());
}

TensorFormula read_tensor_formula(const spec::YamlEntry& entry) {
  const std::string_view key = trim(entry.key->text);
  const size_t bracket = key.ends_with(']') ? key.find('[') : std::string_view::npos;
  TensorFormula formula{.name = std::string(trim(key.substr(0, bracket))),
                        .where = entry.key->where()};
  if (bracket != std::string_view::npos) {
    for (const std::string_view index :
         split(key.substr(bracket + 1, key.size() - bracket - 2), ",")) {
      if (std::ranges::count(formula.indices, trim(index)) != 0)
        fail(formula.where, "the index '{}' stands twice", trim(index));
      formula.indices.emplace_back(trim(index));
    }
  }
  if (!is_identifier(formula.name) || !std::ranges::all_of(formula.indices, is_identifier)) {
    fail(formula.where, R"('{}' should be a name, with a name for each index, as in "y[r, c]")",
         key);
  }
  formula.body = formula_or_file(*entry.value);
  return formula;
}

FormulaResult evaluate_elements(const TensorFormula& formula, const std::vector<uint64_t>& shape,
                                const FormulaInputs& inputs) {
  formula::Compiler compiler(formula, shape, inputs);
  const formula::Numeric element = compiler.number();
  FormulaResult result{zeros(Scalar::f64, shape, UINT64_MAX)};
  result.rounding_errors.resize(result.values.count());
  for_each_element(formula, shape, compiler, [&](uint64_t i) {
    const auto [value, variance] = element.get();
    result.values.set(i, value);
    result.rounding_errors[i] = std::isfinite(variance) ? std::sqrt(variance) : 0;
  });
  return result;
}

Array evaluate_indices(const TensorFormula& formula, const std::vector<uint64_t>& shape,
                       const FormulaInputs& inputs) {
  formula::Compiler compiler(formula, shape, inputs);
  const std::vector<formula::Numeric> row = compiler.list();
  if (row.empty() || !std::ranges::all_of(row, &formula::Numeric::is_integer))
    fail(formula.body->where(), "this must give integers; divide with //");
  Array rows = zeros(Scalar::i64, {Array{.shape = shape}.count(), row.size()}, UINT64_MAX);
  for_each_element(formula, shape, compiler, [&](uint64_t i) {
    for (size_t k = 0; k < row.size(); ++k) rows.set(i * row.size() + k, row[k].get().value);
  });
  return rows;
}

std::optional<std::string> file_named_by(const TensorFormula& formula,
                                         const FormulaInputs& inputs) {
  if (!names_file(formula.body->node())) return std::nullopt;
  return to_text((*formula.body)(inputs.scope));
}

}  // namespace shadergen::tool
