#include "execute/launch/launch_spec.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "execute/launch/names.hpp"
#include "spec/yaml_checks.hpp"

namespace shadergen::tool {
namespace {

using spec::YamlEntry;
using spec::YamlNode;

FormulaPtr formula_under(const YamlNode& map, std::string_view key) {
  const YamlNode* node = map.find(key);
  return node != nullptr ? std::make_shared<const spec::Formula>(*node) : nullptr;
}

bool has_grid(const YamlNode& map) {
  return map.find("threads") != nullptr || map.find("groups") != nullptr;
}

GridSpec read_grid(const YamlNode& map) {
  const FormulaPtr threads = formula_under(map, "threads");
  const FormulaPtr groups = formula_under(map, "groups");
  if (!threads == !groups) fail(map.where(), "give either 'threads' or 'groups' here");
  return {threads ? threads : groups, threads != nullptr, formula_under(map, "fold")};
}

void read_tensor_keys(const YamlNode& node, TensorSpec& tensor) {
  check_keys(node,
             {"shape", "type", "range", "values", "axes", "layout", "stored", "padding", "binding",
              "where", "tolerance"},
             "a tensor");
  tensor.shape = formula_under(node, "shape");
  tensor.type = formula_under(node, "type");
  tensor.range = formula_under(node, "range");
  tensor.condition = formula_under(node, "where");
  tensor.stored = formula_under(node, "stored");
  tensor.padding = formula_under(node, "padding");
  tensor.tolerance = read_tolerance(node);
  if (const YamlNode* binding = node.find("binding")) tensor.binding = as_text(*binding, "binding");
  if (const YamlNode* axes = node.find("axes")) {
    tensor.values.where = axes->where();
    for (const YamlNode* axis : as_list(*axes, "axes"))
      tensor.values.indices.push_back(as_parameter_name(*axis));
  }
  tensor.layout = tensor.values;
  tensor.layout.body = formula_under(node, "layout");
  if (const YamlNode* values = node.find("values")) {
    if (tensor.role != TensorRole::input) {
      fail(values->where(), "only an input has values; list '{}' under 'inputs' too", tensor.name);
    }
    tensor.values.body = formula_or_file(*values);
  }
}

TensorSpec read_tensor(const YamlEntry& entry, TensorRole role) {
  const YamlNode& node = *entry.value;
  TensorSpec tensor{as_parameter_name(*entry.key), entry.key->where(), role, entry.key->text};
  tensor.values = {.name = tensor.name, .where = tensor.where};
  if (node.kind == YamlNode::Kind::map) {
    read_tensor_keys(node, tensor);
  } else if (role == TensorRole::input && names_file(node)) {
    tensor.values.body = formula_or_file(node);
  } else {
    tensor.shape = std::make_shared<const spec::Formula>(node);
  }
  if (!tensor.shape && !(tensor.values.body && names_file(tensor.values.body->node())))
    fail(tensor.where, "the tensor '{}' needs a shape", tensor.name);
  return tensor;
}

SamplerSpec read_sampler(const YamlEntry& entry) {
  // In the order of VkSamplerAddressMode.
  const std::vector<std::string_view> modes{"repeat", "mirror", "clamp", "border"};
  SamplerSpec sampler{entry.key->text, entry.key->where()};
  for (const YamlNode* word : as_list(*entry.value, "a sampler")) {
    if (word->text == "nearest" || word->text == "linear") {
      sampler.options.filter = word->text == "linear" ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    } else if (const auto mode = std::ranges::find(modes, word->text); mode != modes.end()) {
      sampler.options.address_mode = static_cast<VkSamplerAddressMode>(mode - modes.begin());
    } else {
      fail(word->where(), "a sampler is nearest or linear, and repeat, mirror, clamp or border");
    }
  }
  return sampler;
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
    const bool is_path = is_identifier(root_of(name->text)) && !is_identifier(name->text);
    formulas.emplace_back(is_path ? name->text : as_parameter_name(*name),
                          std::make_shared<const spec::Formula>(*value));
  }
  return formulas;
}

lang::Bindings values_under(const YamlNode& map, std::string_view key) {
  lang::Budget budget;
  lang::Bindings values;
  for (const auto& [name, value] : entries_under(map, key))
    values.emplace_back(as_parameter_name(*name), value->value(budget));
  return values;
}

ToleranceSpec read_tolerance(const YamlNode& owner) {
  const YamlNode* node = owner.find("tolerance");
  if (node == nullptr) return {};
  if (node->kind != YamlNode::Kind::map)
    fail(node->where(), "a tolerance is a map, such as {{rtol: 1e-3, atol: 0}}");
  check_keys(*node, {"atol", "rtol", "type"}, "tolerance");
  return {formula_under(*node, "atol"), formula_under(*node, "rtol"), formula_under(*node, "type")};
}

CompanionSpec read_companion(const YamlNode& map, std::string_view key, std::string_view what) {
  check_keys(map, {key, "set", "threads", "groups", "fold"}, what);
  const YamlNode* name = map.find(key);
  if (name == nullptr) fail(map.where(), "{} needs an {}", what, key);
  CompanionSpec companion{as_text(*name, key), name->where(), formulas_under(map, "set")};
  if (has_grid(map)) companion.grid = read_grid(map);
  return companion;
}

std::vector<std::string_view> with_launch_keys(std::vector<std::string_view> own) {
  own.insert(own.end(), {"derive", "where", "threads", "groups", "fold", "inputs", "outputs",
                         "scratch", "samplers", "let", "prepare", "flops", "bytes"});
  return own;
}

void check_tune_keys(const YamlNode& section) {
  check_keys(section, with_launch_keys({"name", "problem", "try"}), "tune");
}

LaunchSpec read_launch_spec(const YamlNode& section, const YamlNode* fallback) {
  const auto owner_of = [&](std::string_view key) -> const YamlNode& {
    return fallback == nullptr || section.find(key) != nullptr ? section : *fallback;
  };
  LaunchSpec launch{
      .derived = formulas_under(owner_of("derive"), "derive"),
      .where = formula_under(owner_of("where"), "where"),
      .grid = read_grid(fallback == nullptr || has_grid(section) ? section : *fallback),
      .flops = formula_under(owner_of("flops"), "flops"),
      .bytes = formula_under(owner_of("bytes"), "bytes")};
  if (const FormulaPtr own = formula_under(section, "fold")) launch.grid.fold = own;
  constexpr std::pair<std::string_view, TensorRole> kRoles[] = {{"inputs", TensorRole::input},
                                                                {"outputs", TensorRole::output},
                                                                {"scratch", TensorRole::scratch}};
  for (const auto& [key, role] : kRoles) {
    for (const YamlEntry& entry : entries_under(owner_of(key), key))
      launch.tensors.push_back(read_tensor(entry, role));
  }
  for (const YamlEntry& entry : entries_under(owner_of("samplers"), "samplers"))
    launch.samplers.push_back(read_sampler(entry));
  for (const YamlEntry& entry : entries_under(owner_of("let"), "let"))
    launch.helpers.push_back(read_tensor_formula(entry));
  if (const YamlNode* prepare = owner_of("prepare").find("prepare");
      prepare && !prepare->is_null()) {
    launch.prepare = read_companion(*prepare, "op", "prepare");
    if (!launch.prepare->grid) launch.prepare->grid = read_grid(*prepare);
  }
  return launch;
}

}  // namespace shadergen::tool
