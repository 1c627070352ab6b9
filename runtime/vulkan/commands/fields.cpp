#include "vulkan/commands/fields.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <optional>

namespace shadergen::detail {
namespace {

// Follows a path such as "light.colour[1]". The field is null if it leads nowhere.
FieldPosition follow(FieldPosition position, std::string_view path) {
  while (!path.empty()) {
    const FieldInfo& field = *position.field;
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
          index >= count_of(position)) {
        return {};
      }
      path = {stop + 1, end};
    }
    position = part_of(position, index);
  }
  return position;
}

// Gives each block's name, its binding unless it is the push block, and where its members lie.
void for_each_block(const KernelInfo& kernel, const auto& visit) {
  const auto unwrapped = [&](std::string_view name, const FieldInfo& block,
                             const BindingInfo* uniform) {
    // A block with one member of its own name only wraps it.
    const bool wraps = block.parts.size() == 1 && block.parts[0].name.view() == name;
    visit(name, uniform, wraps ? part_of({&block}, 0) : FieldPosition{&block});
  };
  for (const FieldInfo& block : kernel.push) unwrapped("push", block, nullptr);
  for (const BindingInfo& binding : kernel.bindings) {
    if (binding.kind == BindingKind::uniform_buffer && binding.count == 1) {
      unwrapped(binding.name.view(), binding.block[0], &binding);
    }
  }
}

void for_each_match(const KernelInfo& kernel, std::string_view name, const auto& visit) {
  for (const ConstantInfo& constant : kernel.constants) {
    if (name == constant.name.view()) visit(NamedField{"spec", &constant});
    if (name.starts_with("spec.") && name.substr(5) == constant.name.view())
      visit(NamedField{"", &constant});
  }
  for_each_block(
      kernel, [&](std::string_view owner, const BindingInfo* uniform, const FieldPosition& root) {
        const std::string_view rest = name.substr(std::min(owner.size(), name.size()));
        if (name.starts_with(owner) && (rest.empty() || rest[0] == '.' || rest[0] == '[')) {
          if (const FieldPosition position = follow(root, rest); position.field != nullptr) {
            return visit(NamedField{"", nullptr, uniform, position});
          }
        }
        if (name.empty() || root.field->shape != Shape::structure) return;
        if (const FieldPosition position = follow(root, name); position.field != nullptr)
          visit(NamedField{owner, nullptr, uniform, position});
      });
}

}  // namespace

// Matrices are indexed by column, as in the shader, however they lie in memory.
std::uint32_t count_of(const FieldPosition& position) {
  const FieldInfo& field = *position.field;
  if (field.shape == Shape::structure) return field.parts.count;
  return field.row_major && position.step == 0 ? field.parts[0].count : field.count;
}

FieldPosition part_of(const FieldPosition& position, std::size_t index) {
  const FieldInfo& field = *position.field;
  if (field.shape == Shape::structure)
    return {&field.parts[index], position.offset + field.parts[index].offset};
  const FieldInfo& part = field.parts[0];
  if (position.step != 0) return {part.parts.data(), position.offset + index * position.step};
  if (field.row_major) return {&field, position.offset + index * part.stride, field.stride};
  return {&part, position.offset + index * field.stride};
}

std::vector<BlockMember> members_of(const KernelInfo& kernel) {
  std::vector<BlockMember> members;
  for_each_block(
      kernel, [&](std::string_view name, const BindingInfo* uniform, const FieldPosition& root) {
        if (root.field->shape != Shape::structure)
          return members.push_back({"", name, uniform, root});
        for (std::size_t i = 0; i < count_of(root); ++i) {
          members.push_back({name, root.field->parts[i].name.view(), uniform, part_of(root, i)});
        }
      });
  return members;
}

std::vector<std::string_view> field_names(const KernelInfo& kernel) {
  std::vector<std::string_view> names;
  for (const BlockMember& member : members_of(kernel)) names.push_back(member.name);
  for (const ConstantInfo& constant : kernel.constants) names.push_back(constant.name.view());
  return names;
}

NamedField resolve_field(const KernelInfo& kernel, std::string_view name) {
  std::optional<NamedField> best;
  std::size_t count = 0;
  for_each_match(kernel, name, [&](const NamedField& match) {
    ++count;
    if (!best || match.owner.empty()) best = match;
  });
  if (!best) {
    throw_miss(concat({kernel.name, " has no field '", name, "'"}), field_names(kernel),
               std::identity());
  }
  // A name that is some field's full name means that field.
  if (count == 1 || best->owner.empty()) return *best;
  std::vector<std::string> full_names;
  for_each_match(kernel, name, [&](const NamedField& match) {
    full_names.push_back(concat({match.owner, ".", name}));
  });
  throw_miss(concat({kernel.name, " has several fields '", name, "'"}), full_names,
             std::identity());
}

}  // namespace shadergen::detail
