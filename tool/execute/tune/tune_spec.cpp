#include "execute/tune/tune_spec.hpp"

#include "spec/yaml_checks.hpp"

namespace shadergen::tool::tune {

TuneSpec read_tune_spec(const Op& op) {
  const spec::YamlNode& node = *op.tune;
  check_keys(node,
             {"name", "problem", "try", "derive", "where", "threads", "groups", "fold", "inputs",
              "outputs", "scratch", "prepare"},
             "tune");
  const spec::YamlNode* name = node.find("name");
  TuneSpec section{.name = name != nullptr ? as_text(*name, "name") : op.name,
                   .tried = formulas_under(node, "try"),
                   .launch = read_launch_spec(node)};
  lang::Budget budget;
  for (const auto& [key, value] : entries_under(node, "problem")) {
    section.problem.emplace_back(as_parameter_name(*key), value->value(budget));
  }
  if (entries_under(node, "outputs").empty()) {
    fail(node.where(), "tune needs 'outputs', by which it tells a wrong candidate");
  }
  return section;
}

}  // namespace shadergen::tool::tune
