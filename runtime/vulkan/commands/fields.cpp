#include "vulkan/commands/fields.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <optional>

namespace shadergen::detail {
namespace {

// Follows a path such as "light.colour[1]". The field is null if it leads nowhere.
Place follow(Place place, std::string_view path) {
  while (!path.empty()) {
    const FieldInfo& field = *place.field;
    std::size_t index = 0;
    if (field.shape == Shape::structure) {
      if (path[0] == '.') path.remove_prefix(1);
      const std::string_view name = path.substr(0, path.find_first_of(".["));
      const FieldInfo* member = find_named(field.parts, name);
      if (member == nullptr) return {};
      index = static_cast<std::size_t>(member - field.parts.data());
      path.remove_prefix(name.size());
    } else {
      const char* end = path.data() + path.size();
      const auto [stop, error] = std::from_chars(path.data() + 1, end, index);
      if (path[0] != '[' || error != std::errc() || stop == end || *stop != ']' ||
          index >= count_of(place)) {
        return {};
      }
      path = {stop + 1, end};
    }
    place = part_of(place, index);
  }
  return place;
}

// Gives each block's name, its binding unless it is the push block, and where its members lie.
void for_each_block(const KernelInfo& kernel, const auto& visit) {
  const auto unwrapped = [&](std::string_view name, const FieldInfo& block,
                             const BindingInfo* uniform) {
    // A block with one member of its own name only wraps it.
    const bool wraps = block.parts.size() == 1 && block.parts[0].name.view() == name;
    visit(name, uniform, wraps ? part_of({&block}, 0) : Place{&block});
  };
  for (const FieldInfo& block : kernel.push) unwrapped("push", block, nullptr);
  for (const BindingInfo& binding : kernel.bindings) {
    if (binding.kind == BindingKind::uniform_buffer && binding.count == 1) {
      unwrapped(binding.name.view(), binding.block[0], &binding);
    }
  }
}

void for_each_meaning(const KernelInfo& kernel, std::string_view name, const auto& visit) {
  for (const ConstantInfo& constant : kernel.constants) {
    if (name == constant.name.view()) visit(Meaning{"spec", &constant});
    if (name.starts_with("spec.") && name.substr(5) == constant.name.view())
      visit(Meaning{"", &constant});
  }
  for_each_block(
      kernel, [&](std::string_view owner, const BindingInfo* uniform, const Place& root) {
        const std::string_view rest = name.substr(std::min(owner.size(), name.size()));
        if (name.starts_with(owner) && (rest.empty() || rest[0] == '.' || rest[0] == '[')) {
          if (const Place place = follow(root, rest); place.field != nullptr) {
            return visit(Meaning{"", nullptr, uniform, place});
          }
        }
        if (name.empty() || root.field->shape != Shape::structure) return;
        if (const Place place = follow(root, name); place.field != nullptr)
          visit(Meaning{owner, nullptr, uniform, place});
      });
}

}  // namespace

// Matrices are indexed by column, as in the shader, however they lie in memory.
std::uint32_t count_of(const Place& place) {
  const FieldInfo& field = *place.field;
  if (field.shape == Shape::structure) return field.parts.count;
  return field.row_major && place.step == 0 ? field.parts[0].count : field.count;
}

Place part_of(const Place& place, std::size_t index) {
  const FieldInfo& field = *place.field;
  if (field.shape == Shape::structure)
    return {&field.parts[index], place.offset + field.parts[index].offset};
  const FieldInfo& part = field.parts[0];
  if (place.step != 0) return {part.parts.data(), place.offset + index * place.step};
  if (field.row_major) return {&field, place.offset + index * part.stride, field.stride};
  return {&part, place.offset + index * field.stride};
}

std::vector<Member> members_of(const KernelInfo& kernel) {
  std::vector<Member> members;
  for_each_block(kernel, [&](std::string_view name, const BindingInfo* uniform, const Place& root) {
    if (root.field->shape != Shape::structure) return members.push_back({name, uniform, root});
    for (std::size_t i = 0; i < count_of(root); ++i) {
      members.push_back({root.field->parts[i].name.view(), uniform, part_of(root, i)});
    }
  });
  return members;
}

std::vector<std::string_view> field_names(const KernelInfo& kernel) {
  std::vector<std::string_view> names;
  for (const Member& member : members_of(kernel)) names.push_back(member.name);
  for (const ConstantInfo& constant : kernel.constants) names.push_back(constant.name.view());
  return names;
}

Meaning meaning_of(const KernelInfo& kernel, std::string_view name) {
  std::optional<Meaning> best;
  std::size_t count = 0;
  for_each_meaning(kernel, name, [&](const Meaning& meaning) {
    ++count;
    if (!best || meaning.owner.empty()) best = meaning;
  });
  if (!best) {
    throw_miss(concat({kernel.name, " has no field '", name, "'"}), field_names(kernel),
               std::identity());
  }
  // A name that is some field's full name means that field.
  if (count == 1 || best->owner.empty()) return *best;
  std::vector<std::string> full_names;
  for_each_meaning(kernel, name, [&](const Meaning& meaning) {
    full_names.push_back(concat({meaning.owner, ".", name}));
  });
  throw_miss(concat({kernel.name, " has several fields '", name, "'"}), full_names,
             std::identity());
}

}  // namespace shadergen::detail
