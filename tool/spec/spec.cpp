#include "spec/spec.hpp"

#include <algorithm>

#include "spec/op_reader.hpp"
#include "spec/yaml_checks.hpp"
#include "template/lang/format.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool {

using namespace spec;
using lang::Bindings;
using lang::kMaxNameBytes;
using lang::Value;

std::vector<Op> load_spec(const Source& source, const Bindings& overrides, Overriding overriding,
                          lang::Budget budget) {
  std::vector<Op> ops;
  size_t combinations = 0;
  const lang::Meter meter(budget);
  for (const YamlPtr& document : parse_yaml(source)) {
    for (const YamlEntry& entry : as_map(*document, "a spec")) {
      // Such a key is a place to keep anchors.
      if (entry.key->text.starts_with('.')) continue;
      ops.push_back(lang::located(entry.key->position, [&] {
        return read_op(entry, overrides, overriding, combinations, budget);
      }));
    }
  }
  return ops;
}

Op lone_op(std::string name, Location where, const Bindings& overrides) {
  Variant variant{name, where, overrides};
  define(variant.params, "NAME", name);
  define(variant.params, "VARIANT_NAME", name);
  Op op{.name = std::move(name), .defined_at = std::move(where)};
  for (const auto& parameter : variant.params) op.parameters.insert(parameter.first);
  op.variants.push_back(std::move(variant));
  return op;
}

void check_name(std::string_view name, const Location& where) {
  const auto is_unfit = [](char c) {
    return static_cast<unsigned char>(c) < ' ' || c == 0x7F ||
           std::string_view("/\\\"'`:*?<>|").find(c) != std::string_view::npos;
  };
  if (name.size() > kMaxNameBytes) {
    fail(where, "the name '{}...' is longer than the limit of {} bytes", name.substr(0, 40),
         kMaxNameBytes);
  }
  if (name.empty() || name.starts_with('.') || std::ranges::any_of(name, is_unfit)) {
    fail(where,
         "{} cannot be a name: it becomes a file's, so it may not start with a dot or hold quotes, "
         "control characters or any of / \\ : * ? < > |",
         repr(Value(name)));
  }
}

}  // namespace shadergen::tool
