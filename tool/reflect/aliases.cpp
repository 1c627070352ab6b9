#include "reflect/aliases.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/diagnostic.hpp"
#include "reflect/usage.hpp"

namespace shadergen::tool::reflection {
namespace {

struct Alias {
  Binding binding;
  uint32_t id;
};

// One alias may read the bytes that another leaves alone.
void mark_used(Field& field) {
  field.unused = false;
  for (Field& part : field.parts) mark_used(part);
}

// A buffer must be long enough for each block that the code uses. A uniform is passed as a struct,
// so there the largest also stands for the others.
void fit_blocks(Binding& merged, const std::vector<const Binding*>& used, StepBuilder& sizes) {
  uint32_t bytes = 0;
  for (const Binding* alias : used) {
    const uint32_t own = alias->sized_by != 0 ? alias->sized_by : sizes.literal(alias->block->size);
    bytes = bytes == 0 ? own : sizes.larger(bytes, own);
    if (merged.kind == BindingKind::uniform_buffer && alias->block->size > merged.block->size) {
      merged.block = alias->block;
    }
  }
  if (bytes != 0) merged.sized_by = bytes == sizes.literal(merged.block->size) ? 0 : bytes;
}

Binding merge(std::span<const Alias> aliases, const Usage& usage, StepBuilder& sizes) {
  Binding merged = aliases[0].binding;
  std::vector<const Binding*> used;
  for (const auto& [alias, id] : aliases) {
    if (usage.access(id) != Access::unused) used.push_back(&alias);
    if (id == aliases[0].id) continue;
    if (merged.kind != alias.kind) {
      fail(Location{}, "'{}' ({}) and '{}' ({}) share set {}, binding {}", merged.name,
           name_of(merged.kind), alias.name, name_of(alias.kind), merged.set, merged.binding);
    }
    if (merged.scalar != alias.scalar) merged.scalar = Scalar::none;
    merged.count = std::max(merged.count, alias.count);
    merged.aliases.push_back(alias.name);
  }
  if (std::ranges::count(used, 0U, &Binding::count) != 0) merged.count = 0;
  if (merged.block) {
    fit_blocks(merged, used, sizes);
    mark_used(*merged.block);
  } else if (!used.empty()) {
    merged.scalar = used[0]->scalar;
    merged.format = used[0]->format;
    merged.image_shape = used[0]->image_shape;
  }
  return merged;
}

}  // namespace

std::vector<Binding> merge_aliases(const spirv::Module& module, Resources resources,
                                   StepBuilder& sizes) {
  std::vector<Alias> all;
  all.reserve(resources.ids.size());
  for (size_t i = 0; i < resources.ids.size(); ++i) {
    all.push_back({std::move(resources.variables[i]), resources.ids[i]});
  }
  // The module's order follows the code, so it is the name that decides which stands for all.
  std::ranges::sort(all, {}, [](const Alias& alias) {
    const Binding& variable = alias.binding;
    return std::tuple(variable.set, variable.binding, variable.name.size(),
                      std::string_view(variable.name));
  });
  std::optional<Usage> usage;  // few modules need it
  std::vector<Binding> bindings;
  std::set<std::string> names;
  for (auto first = all.begin(); first != all.end();) {
    const auto end = std::find_if(first, all.end(), [&](const Alias& alias) {
      return alias.binding.set != first->binding.set ||
             alias.binding.binding != first->binding.binding;
    });
    const bool alone = end - first == 1;
    if (!alone && !usage) usage.emplace(module);
    Binding merged = alone ? std::move(first->binding) : merge({first, end}, *usage, sizes);
    while (!names.insert(merged.name).second) merged.name += fmt::format("_{}", merged.binding);
    bindings.push_back(std::move(merged));
    first = end;
  }
  return bindings;
}

}  // namespace shadergen::tool::reflection
