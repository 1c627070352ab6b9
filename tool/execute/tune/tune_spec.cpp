#include "execute/tune/tune_spec.hpp"

#include "spec/yaml_checks.hpp"

namespace shadergen::tool::tune {

TuneSpec read_tune_spec(const Op& op) {
  const spec::YamlNode& node = *op.tune;
  check_tune_keys(node);
  const spec::YamlNode* name = node.find("name");
  TuneSpec section{.name = name != nullptr ? as_text(*name, "name") : op.name,
                   .problem = values_under(node, "problem"),
                   .tried = formulas_under(node, "try"),
                   .launch = read_launch_spec(node)};
  if (entries_under(node, "outputs").empty()) {
    fail(node.where(), "tune needs 'outputs', by which it tells a wrong candidate");
  }
  return section;
}

}  // namespace shadergen::tool::tune
