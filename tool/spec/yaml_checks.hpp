#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "spec/yaml.hpp"

// Checks on the shape of YAML nodes. Each throws Error; `what` names the node in the message.
namespace shadergen::tool::spec {

// A null node counts as an empty map.
const std::vector<YamlEntry>& as_map(const YamlNode& node, std::string_view what);
// A null node counts as an empty list, and a scalar as a list of one.
std::vector<const YamlNode*> as_list(const YamlNode& node, std::string_view what);
const std::string& as_text(const YamlNode& node, std::string_view what);
const std::string& as_parameter_name(const YamlNode& node);

void check_keys(const YamlNode& map, const std::vector<std::string_view>& known,
                std::string_view what);

// The value under either spelling of a key, or null.
const YamlNode* either_key(const YamlNode& map, std::string_view brief, std::string_view full);

}  // namespace shadergen::tool::spec
