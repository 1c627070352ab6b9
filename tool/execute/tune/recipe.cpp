#include "execute/tune/recipe.hpp"

#include "spec/shape.hpp"

namespace shadergen::tool::tune {
namespace {

using spec::YamlEntry;
using spec::YamlNode;

FormulaPtr formula_under(const YamlNode& map, std::string_view key) {
  const YamlNode* node = map.find(key);
  return node != nullptr ? std::make_shared<const spec::Formula>(*node) : nullptr;
}

const std::vector<YamlEntry>& entries_under(const YamlNode& map, std::string_view key) {
  static const std::vector<YamlEntry> none;
  const YamlNode* node = map.find(key);
  return node != nullptr ? as_map(*node, key) : none;
}

Formulas formulas_under(const YamlNode& map, std::string_view key) {
  Formulas formulas;
  for (const auto& [name, value] : entries_under(map, key)) {
    formulas.emplace_back(as_parameter_name(*name), std::make_shared<const spec::Formula>(*value));
  }
  return formulas;
}

GridRecipe read_grid(const YamlNode& map) {
  const FormulaPtr threads = formula_under(map, "threads");
  const FormulaPtr groups = formula_under(map, "groups");
  if (!threads == !groups) fail(map.where(), "give either 'threads' or 'groups' here");
  return {threads ? threads : groups, threads != nullptr, formula_under(map, "fold")};
}

TensorRecipe read_tensor(const YamlEntry& entry, Role role) {
  const YamlNode& node = *entry.value;
  TensorRecipe tensor{as_parameter_name(*entry.key), entry.key->where(), role};
  if (node.kind != YamlNode::Kind::map) {
    tensor.shape = std::make_shared<const spec::Formula>(node);
    return tensor;
  }
  check_keys(node, {"shape", "type", "range"}, "a tensor");
  tensor.shape = formula_under(node, "shape");
  tensor.type = formula_under(node, "type");
  tensor.range = formula_under(node, "range");
  if (!tensor.shape) fail(tensor.where, "the tensor '{}' needs a shape", tensor.name);
  return tensor;
}

PrepareRecipe read_prepare(const YamlNode& node) {
  check_keys(node, {"op", "set", "threads", "groups", "fold"}, "prepare");
  const YamlNode* op = node.find("op");
  if (op == nullptr) fail(node.where(), "prepare needs an op");
  return {as_text(*op, "op"), op->where(), formulas_under(node, "set"), read_grid(node)};
}

}  // namespace

Recipe read_recipe(const Op& op) {
  const YamlNode& node = *op.tune;
  check_keys(node,
             {"name", "problem", "try", "derive", "where", "threads", "groups", "fold", "inputs",
              "outputs", "scratch", "prepare"},
             "tune");
  const YamlNode* name = node.find("name");
  Recipe recipe{.name = name != nullptr ? as_text(*name, "name") : op.name,
                .tried = formulas_under(node, "try"),
                .derived = formulas_under(node, "derive"),
                .where = formula_under(node, "where"),
                .grid = read_grid(node)};
  lang::Budget budget;
  for (const auto& [key, value] : entries_under(node, "problem")) {
    recipe.problem.emplace_back(as_parameter_name(*key), value->value(budget));
  }
  constexpr std::pair<std::string_view, Role> kRoles[] = {
      {"inputs", Role::input}, {"outputs", Role::output}, {"scratch", Role::scratch}};
  for (const auto& [key, role] : kRoles) {
    for (const YamlEntry& entry : entries_under(node, key)) {
      recipe.tensors.push_back(read_tensor(entry, role));
    }
  }
  if (entries_under(node, "outputs").empty()) {
    fail(node.where(), "tune needs 'outputs', by which it tells a wrong candidate");
  }
  if (const YamlNode* prepare = node.find("prepare")) recipe.prepare = read_prepare(*prepare);
  return recipe;
}

}  // namespace shadergen::tool::tune
