// The constants, push constants and members of uniform blocks that a kernel has, by their names.
#pragma once

#include <vector>

#include "format/fault.hpp"

namespace shadergen::detail {

// A field, and where it starts in its block.
struct FieldPosition {
  const FieldInfo* field = nullptr;
  std::size_t offset = 0;
  std::uint32_t step = 0;  // between the components of a row-major matrix's column; otherwise 0
};

// What a name refers to: a constant, or a field of the push block or of a uniform block.
struct NamedField {
  std::string_view owner;  // the prefix that the name omits, such as "push"; else empty
  const ConstantInfo* constant = nullptr;
  const BindingInfo* uniform = nullptr;
  FieldPosition position;
};

std::uint32_t count_of(const FieldPosition& position);
FieldPosition part_of(const FieldPosition& position, std::size_t index);

void for_each_scalar(const FieldPosition& position, const auto& visit) {
  if (position.field->shape == Shape::scalar) visit(position);
  for (std::size_t i = 0; i < count_of(position); ++i) for_each_scalar(part_of(position, i), visit);
}

struct BlockMember {
  std::string_view owner;  // as in NamedField
  std::string_view name;
  const BindingInfo* uniform;  // null in the push block
  FieldPosition position;
};

std::vector<BlockMember> members_of(const KernelInfo& kernel);
// Of the members, and then the constants.
std::vector<std::string_view> field_names(const KernelInfo& kernel);
// Throws an Error that lists the names, for one that means nothing or several things.
NamedField resolve_field(const KernelInfo& kernel, std::string_view name);

}  // namespace shadergen::detail
