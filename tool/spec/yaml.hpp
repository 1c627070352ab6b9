#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.hpp"
#include "template/lang/value.hpp"

// YAML as PyYAML reads it, with the place of every node.
namespace shadergen::tool::spec {

struct YamlNode;
using YamlPtr = std::shared_ptr<const YamlNode>;

struct YamlEntry {
  YamlPtr key;  // a scalar
  YamlPtr value;
};

struct YamlNode {
  enum class Kind { scalar, list, map };

  Kind kind = Kind::scalar;
  Position position;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string text;  // a scalar as written
  lang::Value scalar;
  std::vector<YamlPtr> items;
  std::vector<YamlEntry> entries;  // with `<<` merged in
  size_t weight = 1;               // its nodes, counting each use of an alias
  size_t height = 1;

  bool is_null() const { return kind == Kind::scalar && scalar.is(lang::Value::Kind::none); }
  const YamlNode* find(std::string_view key) const;
  lang::Value value(lang::Budget& budget) const;
  // For spec/ itself, which pays out of the budget of load_spec.
  lang::Value value() const;
  Location where() const;
};

inline constexpr size_t kMaxYamlNodes = 1'000'000;
inline constexpr size_t kYamlNodeBytes = 64;  // a long scalar counts again for each such part

// The file's documents. Throws Error, also for a duplicate key. The nodes point into `source`.
std::vector<YamlPtr> parse_yaml(const Source& source);

}  // namespace shadergen::tool::spec
