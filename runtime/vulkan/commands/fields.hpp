// The constants, push constants and members of uniform blocks that a kernel has, by their names.
#pragma once

#include <vector>

#include "format/fault.hpp"

namespace shadergen::detail {

// A field, and where it starts in its block.
struct Place {
  const FieldInfo* field = nullptr;
  std::size_t offset = 0;
  std::uint32_t step = 0;  // between the components of a row-major matrix's column; otherwise 0
};

// One thing that a name may mean: a constant, or a place in the push block or a uniform block.
struct Meaning {
  std::string_view owner;  // that the name leaves out; empty if it is the full name
  const ConstantInfo* constant = nullptr;
  const BindingInfo* uniform = nullptr;
  Place place;
};

std::uint32_t count_of(const Place& place);
Place part_of(const Place& place, std::size_t index);

void for_each_scalar(const Place& place, const auto& visit) {
  if (place.field->shape == Shape::scalar) visit(place);
  for (std::size_t i = 0; i < count_of(place); ++i) for_each_scalar(part_of(place, i), visit);
}

struct Member {
  std::string_view name;
  const BindingInfo* uniform;  // null in the push block
  Place place;
};

std::vector<Member> members_of(const KernelInfo& kernel);
// Of the members, and then the constants.
std::vector<std::string_view> field_names(const KernelInfo& kernel);
// Throws an Error that lists the names, for one that means nothing or several things.
Meaning meaning_of(const KernelInfo& kernel, std::string_view name);

}  // namespace shadergen::detail
