#include "project/foreign_yaml.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "project/file_kind.hpp"
#include "spec/spec.hpp"

namespace shadergen::tool {
namespace {

struct YamlKey {
  std::string_view name;
  std::string_view value;  // its first word on that line
  bool at_top = false;
};

// Every word that a colon follows, and every word that starts a line and so may have lost its own.
std::vector<YamlKey> keys_in(std::string_view text) {
  constexpr std::string_view kMarks = " \t\r\"'{}[],:";
  std::vector<YamlKey> keys;
  for (std::string_view line : split(text, "\n")) {
    line = line.starts_with('#') ? "" : line.substr(0, line.find(" #"));
    bool at_top = !line.empty() && !is_space(line[0]) && line[0] != '-';
    for (line = trim_left(line, kMarks); !line.empty(); at_top = false) {
      const std::string_view word = line.substr(0, line.find_first_of(kMarks));
      const bool is_key = trim_left(line.substr(word.size()), " \"'").starts_with(':');
      line = trim_left(line.substr(word.size()), kMarks);
      if (is_key || at_top) {
        keys.push_back({word, line.substr(0, line.find_first_of(kMarks)), at_top || keys.empty()});
      }
    }
  }
  return keys;
}

bool is_near(std::string_view word, const std::vector<std::string_view>& known) {
  return !did_you_mean(word, known).empty();
}

}  // namespace

bool is_meant_as_spec(std::string_view text, const std::vector<std::string_view>& shaders,
                      const std::function<bool(std::string_view op)>& has_shader) {
  // No other tool is known to have these.
  const std::vector<std::string_view> own_keys{"forall", "generate_variant_forall",
                                               "shader_variants",
                                               "parameter_names_with_default_values"};
  constexpr size_t kMostOps = 1000;
  size_t ops = 0;
  // Of the latest top-level key.
  bool under_near_op = false;
  std::set<std::string_view> known_keys;
  for (const YamlKey& key : keys_in(text)) {
    if (std::ranges::count(own_keys, key.name) != 0) return true;
    const FileKind named = kind_of(key.value);
    if ((named == FileKind::glsl || named == FileKind::wgsl) && is_near(key.name, {"source"})) {
      return true;
    }
    if (key.at_top) {
      if (++ops > kMostOps) return false;
      if (has_shader(key.name)) return true;
      under_near_op = is_near(key.name, shaders);
      known_keys.clear();
    } else if (key.name == "stage") {
      continue;  // many a CI's jobs have one
    } else if (under_near_op && is_near(key.name, op_keys())) {
      return true;
    } else if (std::ranges::count(op_keys(), key.name) != 0) {
      known_keys.insert(key.name);
      if (known_keys.size() > 1) return true;
    }
  }
  return false;
}

}  // namespace shadergen::tool
