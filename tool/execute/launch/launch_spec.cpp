#include "execute/launch/launch_spec.hpp"

#include "spec/yaml_checks.hpp"

namespace shadergen::tool {
namespace {

using spec::YamlEntry;
using spec::YamlNode;

FormulaPtr formula_under(const YamlNode& map, std::string_view key) {
  const YamlNode* node = map.find(key);
  return node != nullptr ? std::make_shared<const spec::Formula>(*node) : nullptr;
}

GridSpec read_grid(const YamlNode& map) {
  const FormulaPtr threads = formula_under(map, "threads");
  const FormulaPtr groups = formula_under(map, "groups");
  if (!threads == !groups) fail(map.where(), "give either 'threads' or 'groups' here");
  return {threads ? threads : groups, threads != nullptr, formula_under(map, "fold")};
}

TensorSpec read_tensor(const YamlEntry& entry, TensorRole role) {
  const YamlNode& node = *entry.value;
  TensorSpec tensor{as_parameter_name(*entry.key), entry.key->where(), role};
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

PrepareSpec read_prepare(const YamlNode& node) {
  check_keys(node, {"op", "set", "threads", "groups", "fold"}, "prepare");
  const YamlNode* op = node.find("op");
  if (op == nullptr) fail(node.where(), "prepare needs an op");
  return {as_text(*op, "op"), op->where(), formulas_under(node, "set"), read_grid(node)};
}

}  // namespace

const std::vector<YamlEntry>& entries_under(const YamlNode& map, std::string_view key) {
  static const std::vector<YamlEntry> none;
  const YamlNode* node = map.find(key);
  return node != nullptr ? as_map(*node, key) : none;
}

NamedFormulas formulas_under(const YamlNode& map, std::string_view key) {
  NamedFormulas formulas;
  for (const auto& [name, value] : entries_under(map, key)) {
    formulas.emplace_back(as_parameter_name(*name), std::make_shared<const spec::Formula>(*value));
  }
  return formulas;
}

LaunchSpec read_launch_spec(const YamlNode& section) {
  LaunchSpec launch{.derived = formulas_under(section, "derive"),
                    .where = formula_under(section, "where"),
                    .grid = read_grid(section)};
  constexpr std::pair<std::string_view, TensorRole> kRoles[] = {{"inputs", TensorRole::input},
                                                                {"outputs", TensorRole::output},
                                                                {"scratch", TensorRole::scratch}};
  for (const auto& [key, role] : kRoles) {
    for (const YamlEntry& entry : entries_under(section, key)) {
      launch.tensors.push_back(read_tensor(entry, role));
    }
  }
  if (const YamlNode* prepare = section.find("prepare")) launch.prepare = read_prepare(*prepare);
  return launch;
}

}  // namespace shadergen::tool
