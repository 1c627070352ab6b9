#include "execute/test/unused_names.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "execute/launch/names.hpp"

namespace shadergen::tool {
namespace {

using Names = std::set<std::string, std::less<>>;

Names settable_names(const TestSpec& section, const std::vector<const BuiltKernel*>& kernels,
                     Catalogue& catalogue) {
  Names names{"push", "spec"};
  const auto add = [&](const BuiltKernel& kernel) {
    for (const std::string_view root : roots_in(catalogue.load(kernel, 0)->info()))
      names.emplace(root);
  };
  for (const BuiltKernel* kernel : kernels) add(*kernel);
  for (const BuiltKernel& other : catalogue.compilation().kernels) {
    for (const auto* companion : {&section.launch.prepare, &section.reference_kernel}) {
      if (*companion && other.kernel->name.starts_with((*companion)->name)) add(other);
    }
  }
  return names;
}

// Null if an expression makes the cases.
const spec::YamlNode* key_named(std::string_view name, const spec::YamlNode& cases) {
  for (const auto& [key, value] : cases.entries) {
    if (key->text == name) return key.get();
    if (const spec::YamlNode* found = key_named(name, *value)) return found;
  }
  for (const spec::YamlPtr& item : cases.items) {
    if (const spec::YamlNode* found = key_named(name, *item)) return found;
  }
  return nullptr;
}

}  // namespace

Diagnostics unused_names(const TestSpec& section, const std::vector<const BuiltKernel*>& kernels,
                         Catalogue& catalogue) {
  const Template& owner = *kernels[0]->job->owner;
  const Op& op = owner.op;
  Names known = settable_names(section, kernels, catalogue);
  known.insert(op.parameters.begin(), op.parameters.end());
  const auto is_read = [&](std::string_view name) {
    const auto reads_it = [&](const spec::YamlEntry& entry) {
      return entry.key->text != "cases" && is_read_in(*entry.value, name);
    };
    return std::ranges::any_of(section.node->entries, reads_it) ||
           (op.tune && is_read_in(*op.tune, name));
  };
  // Another variant may have it, or a function in Python may take it.
  const bool is_sure = kernels.size() >= op.variants.size() && !section.python;
  Diagnostics messages;
  Names checked;
  const auto check = [&](std::string_view name, std::string_view key, const Location& where) {
    if (!checked.emplace(name).second || known.contains(name) || is_read(name)) return;
    const std::string nearest = did_you_mean(name, {known.begin(), known.end()});
    if (!is_sure && (nearest.empty() || mentions(owner.source->text, name))) return;
    const bool is_error = is_sure && (key == "cases" || !nearest.empty());
    messages.push_back(
        {is_error ? Severity::error : Severity::warning, where,
         fmt::format("'{}' under '{}' sets nothing in the kernel, and no expression reads it{}",
                     name, key, nearest)});
  };
  for (const lang::Bindings& values : section.cases) {
    for (const auto& [name, value] : values) {
      if (checked.contains(name)) continue;
      const spec::YamlNode& cases = *section.node->find("cases");
      const spec::YamlNode* key = key_named(name, cases);
      check(name, "cases", (key != nullptr ? *key : cases).where());
    }
  }
  const bool inherits = op.tune && section.node->find("derive") == nullptr;
  const Names of_cases = checked;
  for (const auto& [key, value] : entries_under(inherits ? *op.tune : *section.node, "derive")) {
    if (of_cases.contains(key->text) && !is_read_in(*value, key->text)) {
      messages.push_back(
          {.where = key->where(),
           .text = fmt::format("this replaces the value that the cases give '{}'", key->text)});
    }
    if (!inherits) check(root_of(key->text), "derive", key->where());
  }
  return messages;
}

}  // namespace shadergen::tool
