#include "execute/launch/test_spec.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include "base/text.hpp"
#include "execute/arrays/numbers.hpp"
#include "execute/formula/functions.hpp"
#include "execute/launch/names.hpp"
#include "spec/yaml_checks.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool {
namespace {

using lang::Value;
using spec::YamlNode;

// YAML takes 1e-5 for a word, as it has no point.
Value with_numbers(const Value& value) {
  if (value.is(Value::Kind::sequence)) {
    lang::Items items = items_of(value);
    std::ranges::transform(items, items.begin(), with_numbers);
    return items;
  }
  const std::optional<double> number =
      value.is_text() ? number_as<double>(value.text()) : std::nullopt;
  return number ? *number : value;
}

void add_entries(const Value& map, const Location& where, lang::Bindings& to) {
  for (const auto& [key, value] : map.dict().entries) {
    if (!key.is_text() || !is_identifier(key.text()))
      fail(where, "{} cannot name a value of a case: use letters, digits and '_'", to_repr(key));
    define(to, key.text(), with_numbers(value));
  }
}

// An axis whose values are maps sets the names in those, and not its own.
std::vector<lang::Bindings> multiplied(const Value& map, const Location& where) {
  lang::Bindings names;
  add_entries(map, where, names);
  Axes axes;
  for (const auto& [name, values] : names)
    axes.push_back(values.is(Value::Kind::sequence) ? items_of(values) : lang::Items{values});
  if (count_points(axes) > kMaxCases)
    fail(where, "these multiply to more than the limit of {} cases", kMaxCases);
  std::vector<lang::Bindings> cases(count_points(axes));
  for (size_t i = 0; i < cases.size(); ++i) {
    const std::vector<size_t> point = point_at(axes, i);
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const Value& value = axes[axis][point[axis]];
      value.is(Value::Kind::dict) ? add_entries(value, where, cases[i])
                                  : define(cases[i], names[axis].first, value);
    }
  }
  return cases;
}

std::vector<lang::Bindings> read_cases(const YamlNode* node) {
  if (node == nullptr) return {{}};
  lang::Budget budget;
  const Value all = node->scalar.is_text()
                        ? spec::Formula(*node)(lang::nested_scope(nullptr, formula::math_names()))
                        : node->value(budget);
  const auto is_map = [](const Value& value) { return value.is(Value::Kind::dict); };
  std::vector<lang::Bindings> cases;
  if (is_map(all)) {
    cases = multiplied(all, node->where());
  } else if (all.is(Value::Kind::sequence) && std::ranges::all_of(items_of(all), is_map)) {
    for (const Value& one : items_of(all)) add_entries(one, node->where(), cases.emplace_back());
  } else {
    fail(node->where(), "'cases' must be a map of lists, which are multiplied, or a list of maps");
  }
  if (cases.empty()) fail(node->where(), "this gives no case");
  return cases;
}

void read_reference(const YamlNode& node, TestSpec& test) {
  const YamlNode* python = node.find("python");
  if ((python == nullptr) == (node.find("kernel") == nullptr)) {
    check_keys(node, {"kernel", "python", "set", "threads", "groups", "fold"}, "reference");
    fail(node.where(), "a reference has either 'kernel' or 'python'");
  }
  if (python == nullptr) {
    test.reference_kernel = read_companion(node, "kernel", "reference");
    return;
  }
  check_keys(node, {"python"}, "a reference in Python");
  const std::string& text = as_text(*python, "python");
  const size_t colon = text.rfind(':');
  if (colon == std::string::npos || !is_identifier(text.substr(colon + 1)))
    fail(python->where(), "'{}' should look like reference.py:function", text);
  test.python = {python->where(), text.substr(0, colon), text.substr(colon + 1)};
}

TestSpec read_section(const YamlNode& node, const YamlNode* tune) {
  TestSpec test{.node = &node,
                .cases = read_cases(node.find("cases")),
                .launch = read_launch_spec(node, tune),
                .tolerance = read_tolerance(node)};
  for (const lang::Bindings& values : test.cases) {
    for (const auto& [name, value] : values) {
      const Value* first = find(test.cases[0], name);
      if (first == nullptr || !equal(*first, value)) test.varying.insert(name);
    }
  }
  if (tune != nullptr) {
    test.problem = values_under(*tune, "problem");
    test.tried = formulas_under(*tune, "try");
  }
  for (const spec::YamlEntry& entry : entries_under(node, "expect"))
    test.expected.push_back(read_tensor_formula(entry));
  if (const YamlNode* reference = node.find("reference")) read_reference(*reference, test);
  return test;
}

}  // namespace

std::vector<TestSpec> read_test_specs(const Op& op) {
  if (!op.test && !op.tune) return {};
  if (op.tune) check_tune_keys(*op.tune);
  if (!op.test) return {read_section(*op.tune, op.tune.get())};
  const bool is_list = op.test->kind == YamlNode::Kind::list && !op.test->items.empty();
  std::vector<TestSpec> sections;
  for (size_t next = 1;
       const spec::YamlPtr& node : is_list ? op.test->items : std::vector{op.test}) {
    check_keys(*node, with_launch_keys({"cases", "expect", "reference", "tolerance"}), "test");
    sections.push_back(read_section(*node, op.tune.get()));
    sections.back().first_case = std::exchange(next, next + sections.back().cases.size());
  }
  return sections;
}

void check_expectations(const TestSpec& test) {
  std::vector<std::string_view> outputs;
  for (const TensorSpec& tensor : test.launch.tensors) {
    if (tensor.role == TensorRole::output) outputs.push_back(tensor.name);
  }
  if (outputs.empty()) fail(test.node->where(), "a test needs 'outputs'");
  for (const TensorFormula& formula : test.expected) {
    if (std::ranges::count(outputs, formula.name) == 0) {
      const std::string nearest = did_you_mean(formula.name, outputs);
      fail(formula.where, "there is no output '{}'{}", formula.name,
           nearest.empty() ? fmt::format("; the outputs are {}", fmt::join(outputs, ", "))
                           : nearest);
    }
    if (std::ranges::count(test.expected, formula.name, &TensorFormula::name) > 1)
      fail(formula.where, "'{}' is expected twice", formula.name);
  }
  if (test.reference_kernel || test.python) return;
  for (const TensorSpec& tensor : test.launch.tensors) {
    if (tensor.role != TensorRole::output ||
        std::ranges::count(test.expected, tensor.name, &TensorFormula::name) != 0)
      continue;
    fail(tensor.where,
         "nothing says what '{}' should hold; give 'expect' or 'reference', or list it under "
         "'scratch'",
         tensor.name);
  }
}

}  // namespace shadergen::tool
