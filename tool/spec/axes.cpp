#include "spec/axes.hpp"

#include "base/text.hpp"
#include "spec/spec.hpp"
#include "spec/yaml_checks.hpp"
#include "template/lang/format.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool::spec {
namespace {

std::string suffix_for(const lang::Value& value) {
  if (!value.is(lang::Value::Kind::sequence)) return str(value);
  return join(value.sequence().items, "x", suffix_for);
}

const YamlNode& required_key(const YamlNode& map, std::string_view key, std::string_view what) {
  const YamlNode* found = map.find(key);
  if (found == nullptr) fail(map.where(), "{} needs '{}'", what, key);
  return *found;
}

void add_range(Axis& axis, const YamlNode& range, const std::string& prefix) {
  const auto is_bound = [&](size_t i) {
    return range.items[i]->scalar.is(lang::Value::Kind::integer);
  };
  if (range.items.size() != 2 || !is_bound(0) || !is_bound(1) ||
      range.items[0]->scalar.integer() > range.items[1]->scalar.integer()) {
    fail(range.where(), "RANGE must be [first, last]: two integers, the smaller first");
  }
  for (int64_t value = range.items[0]->scalar.integer();; ++value) {
    if (axis.points.size() >= kMaxVariants) {
      fail(range.where(), "the range is past the limit of {} variants", kMaxVariants);
    }
    lang::spend_bytes(sizeof(Axis::Point) + prefix.size());
    axis.points.push_back(
        {{value}, fmt::format("{}{}{}", prefix, prefix.empty() ? "" : "_", value)});
    if (value == range.items[1]->scalar.integer()) return;
  }
}

Axis read_parameter(const YamlEntry& entry) {
  Axis axis{.names = {as_parameter_name(*entry.key)}};
  for (const YamlNode* item : as_list(*entry.value, "an axis")) {
    if (item->kind != YamlNode::Kind::map) {
      axis.points.push_back({{item->value()}, suffix_for(item->value())});
      continue;
    }
    check_keys(*item, {"VALUE", "RANGE", "SUFFIX"}, "an axis");
    const YamlNode* suffix = item->find("SUFFIX");
    if (const YamlNode* range = item->find("RANGE")) {
      if (item->find("VALUE") != nullptr) fail(item->where(), "give VALUE or RANGE, not both");
      add_range(axis, *range,
                suffix != nullptr && suffix->value().truthy() ? str(suffix->value()) : "");
    } else {
      const lang::Value value = required_key(*item, "VALUE", "a value of an axis").value();
      axis.points.push_back({{value}, suffix_for(suffix != nullptr ? suffix->value() : value)});
    }
  }
  return axis;
}

Axis read_combination(const YamlNode& node) {
  constexpr std::string_view kWhat = "a combination";
  check_keys(node, {"parameter_names", "combos"}, kWhat);
  Axis axis{.is_combination = true};
  for (const YamlNode* name :
       as_list(required_key(node, "parameter_names", kWhat), "parameter_names")) {
    axis.names.push_back(as_parameter_name(*name));
  }
  for (const YamlNode* combo : as_list(required_key(node, "combos", kWhat), "combos")) {
    check_keys(*combo, {"parameter_values", "suffix"}, "a combo");
    Axis::Point& point = axis.points.emplace_back();
    for (const YamlNode* value :
         as_list(required_key(*combo, "parameter_values", "a combo"), "parameter_values")) {
      const std::string part = suffix_for(point.values.emplace_back(value->value()));
      if (!part.empty()) point.suffix += (point.suffix.empty() ? "" : "_") + part;
    }
    if (point.values.size() != axis.names.size()) {
      fail(combo->where(), "{} values for {} parameter names", point.values.size(),
           axis.names.size());
    }
    if (const YamlNode* suffix = combo->find("suffix")) point.suffix = str(suffix->value());
  }
  return axis;
}

}  // namespace

std::vector<Axis> read_axes(const YamlNode& forall) {
  std::vector<Axis> axes;
  for (const YamlEntry& entry : as_map(forall, "forall")) {
    const bool combines = trim_right(entry.key->text, "0123456789") == "combination";
    axes.push_back(combines ? read_combination(*entry.value) : read_parameter(entry));
    axes.back().defined_at = entry.key->where();
    if (axes.back().points.empty())
      fail(entry.key->where(), "the axis '{}' has no values", entry.key->text);
  }
  return axes;
}

}  // namespace shadergen::tool::spec
