#include "emit/cpp/structs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace shadergen::tool::emission {
namespace {

// In the order of Scalar. C++ has no 8-bit floats, so those go as their bits.
constexpr std::string_view kCppTypes[] = {
    "void",         "bool",          "std::int8_t",     "std::uint8_t",
    "std::int16_t", "std::uint16_t", "std::int32_t",    "std::uint32_t",
    "std::int64_t", "std::uint64_t", "shadergen::Half", "shadergen::BFloat16",
    "float",        "double",        "std::byte",       "std::byte"};
static_assert(std::size(kCppTypes) == std::size(kScalars));

uint32_t widest_scalar(const Field& field) {
  uint32_t widest = field.shape == Shape::scalar ? field.size : 1;
  for (const Field& part : field.parts) widest = std::max(widest, widest_scalar(part));
  return widest;
}

uint32_t natural_size(const Field& field) {
  const uint32_t alignment = widest_scalar(field);
  return (std::max(field.size, 1U) + alignment - 1) / alignment * alignment;
}

bool is_unsized(const Field& field) { return field.shape == Shape::array && field.count == 0; }

// The text of one struct, member by member.
struct Body {
  void pad_to(uint32_t offset) {
    if (offset <= end) return;
    text += fmt::format("  std::byte {}[{}]{{}};\n", members.claim(fmt::format("padding_{}", end)),
                        offset - end);
    end = offset;
  }
  void add(const Field& field, std::string_view type, std::string_view identifier, uint32_t offset,
           uint32_t size) {
    pad_to(offset);
    end = offset + size;
    packed |= offset % widest_scalar(field) != 0;
    text +=
        fmt::format("  {} {}{{}};{}\n", type, identifier, field.row_major ? "  // row by row" : "");
    checks += fmt::format("static_assert(offsetof({}, {}) == {});\n", name, identifier, offset);
  }
  std::string finish(uint32_t size) {
    pad_to(size);
    return fmt::format("{}struct {} {{\n{}}};\n{}{}static_assert(sizeof({}) == {});\n\n",
                       packed ? "#pragma pack(push, 1)\n" : "", name, text,
                       packed ? "#pragma pack(pop)\n" : "", checks, name, size);
  }

  std::string_view name;
  Scope& members;
  bool packed;
  uint32_t end = 0;
  std::string text;
  std::string checks;
};

}  // namespace

std::string_view cpp_type(Scalar scalar) { return kCppTypes[static_cast<int>(scalar)]; }

void Structs::survey(const Field& field) {
  if (field.shape == Shape::array && field.parts[0].shape == Shape::structure) {
    arrays_of_structs_.push_back(&field);
  }
  if (field.shape < Shape::array) return;
  for (const Field& part : field.parts) {
    // Inside a struct, a member would hide a type of its name.
    if (!part.name.empty()) types_.reserve(identifier_of(part.name));
    survey(part);
  }
}

std::string Structs::struct_of(const Field& block, std::string_view name) {
  return define(block, name, natural_size(block)).name;
}

std::string Structs::element_of(const Field& array) {
  const Field& element = array.parts[0];
  if (element.shape == Shape::structure)
    return define(element, element.type_name, array.stride).name;
  const Type type = mirror(element, array.stride);
  return type.size == array.stride
             ? type.name
             : fmt::format("shadergen::Padded<{}, {}>", type.name, array.stride);
}

Structs::Type Structs::mirror(const Field& field, uint32_t room) {
  switch (field.shape) {
    case Shape::scalar:
      return {std::string(cpp_type(field.scalar)), field.size};
    case Shape::vector:
      return {fmt::format("shadergen::Vec<{}, {}>", cpp_type(field.scalar), field.count),
              field.size};
    case Shape::matrix:
    case Shape::array:
      return {fmt::format("std::array<{}, {}>", element_of(field), field.count), field.size};
    default:
      // One C++ type serves as member and as array element, where there is room for the padding.
      for (const Field* array : arrays_of_structs_) {
        if (array->stride <= room && array->parts[0].parts == field.parts) {
          return define(field, field.type_name, array->stride);
        }
      }
      return define(field, field.type_name,
                    natural_size(field) <= room ? natural_size(field) : std::min(field.size, room));
  }
}

Structs::Type Structs::define(const Field& field, std::string_view name, uint32_t size) {
  for (const Defined& known : defined_) {
    if (known.wanted_name == name && known.type.size == size && known.field->parts == field.parts) {
      return known.type;
    }
  }
  std::vector<std::string_view> names;
  names.reserve(field.parts.size());
  for (const Field& member : field.parts) names.push_back(member.name);
  Scope members;
  const std::vector<std::string> identifiers = members.claim_all(names);
  Type type{types_.claim(name.empty() ? "Struct" : name), size};

  // Scalar layout may start the next member in what would be a struct's tail in C++.
  Body body{type.name, members, size % widest_scalar(field) != 0};
  for (size_t i = 0; i < field.parts.size(); ++i) {
    const Field* member = &field.parts[i];
    uint32_t offset = member->offset;
    std::string identifier = identifiers[i];
    if (is_unsized(*member)) {
      body.pad_to(offset);
      body.text +=
          fmt::format("  // From byte {} on: {} {}[]\n", offset, element_of(*member), identifier);
      continue;
    }
    const uint32_t next = i + 1 < field.parts.size() ? field.parts[i + 1].offset : size;
    // Where that tail is an array's, its last element becomes a member of its own.
    for (; member->shape == Shape::array && offset + member->size > next;
         member = member->parts.data()) {
      if (member->count == 1) continue;
      const uint32_t bytes = member->size - member->stride;
      body.add(*member, fmt::format("std::array<{}, {}>", element_of(*member), member->count - 1),
               identifier, offset, bytes);
      offset += bytes;
      identifier = members.claim(fmt::format("{}_last", identifier));
    }
    const Type part = mirror(*member, next - offset);
    body.add(*member, part.name, identifier, offset, part.size);
  }
  definitions_ += body.finish(size);
  defined_.push_back({&field, name, type});
  return type;
}

}  // namespace shadergen::tool::emission
