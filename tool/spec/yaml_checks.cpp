#include "spec/yaml_checks.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include "base/text.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool::spec {

const std::vector<YamlEntry>& as_map(const YamlNode& node, std::string_view what) {
  if (node.kind != YamlNode::Kind::map && !node.is_null())
    fail(node.where(), "{} must be a map", what);
  return node.entries;
}

std::vector<const YamlNode*> as_list(const YamlNode& node, std::string_view what) {
  if (node.kind == YamlNode::Kind::map) fail(node.where(), "{} must be a list", what);
  std::vector<const YamlNode*> items;
  if (node.kind == YamlNode::Kind::scalar && !node.is_null()) items.push_back(&node);
  for (const YamlPtr& item : node.items) items.push_back(item.get());
  return items;
}

const std::string& as_text(const YamlNode& node, std::string_view what) {
  if (node.kind != YamlNode::Kind::scalar || node.text.empty())
    fail(node.where(), "{} must be a word", what);
  return node.text;
}

const std::string& as_parameter_name(const YamlNode& node) {
  if (node.text.size() > lang::kMaxNameBytes) {
    fail(node.where(), "this name is longer than the limit of {} bytes", lang::kMaxNameBytes);
  }
  if (!is_identifier(node.text)) {
    fail(node.where(), "'{}' cannot name a parameter: use letters, digits and '_'", node.text);
  }
  return node.text;
}

void check_keys(const YamlNode& map, const std::vector<std::string_view>& known,
                std::string_view what) {
  for (const YamlEntry& entry : as_map(map, what)) {
    const std::string& key = entry.key->text;
    lang::spend(known.size() / 16);
    if (std::ranges::count(known, key) != 0) continue;
    const std::string nearest = did_you_mean(key, known);
    fail(entry.key->where(), "unknown key '{}' in {}{}", key, what,
         nearest.empty() ? fmt::format("; it takes {}", fmt::join(known, ", ")) : nearest);
  }
}

const YamlNode* either_key(const YamlNode& map, std::string_view brief, std::string_view full) {
  const YamlNode* first = map.find(brief);
  const YamlNode* second = map.find(full);
  if (first != nullptr && second != nullptr) {
    fail(second->where(), "'{}' and '{}' are the same key; keep one", brief, full);
  }
  return first != nullptr ? first : second;
}

}  // namespace shadergen::tool::spec
