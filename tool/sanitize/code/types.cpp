#include "sanitize/code/types.hpp"

#include <fmt/format.h>

namespace shadergen::tool::sanitize {
namespace {

void append_scalars(const Type& type, std::vector<Number>& all) {
  if (type.is(spirv::Op::OpTypeStruct)) {
    for (const Member& member : type.members) append_scalars(*member.type, all);
  } else if (type.element != nullptr) {
    for (uint32_t i = 0; type.scalars != 0 && i < type.count; ++i) {
      append_scalars(*type.element, all);
    }
  } else {
    all.insert(all.end(), type.scalars, type.number);
  }
}

}  // namespace

std::vector<Number> scalars_of(const Type& type) {
  std::vector<Number> all;
  append_scalars(type, all);
  return all;
}

std::string selector_text(const Type& type, uint32_t index) {
  if (type.is(spirv::Op::OpTypeStruct)) {
    const std::string& name = type.members.at(index).name;
    if (!name.empty()) return '.' + name;
    return type.members.size() == 1 ? "" : fmt::format(".member{}", index);
  }
  if (type.is(spirv::Op::OpTypeVector) && index < 4) return {'.', "xyzw"[index]};
  return fmt::format("[{}]", index);
}

std::string scalar_text(const Type& type, uint64_t scalar) {
  if (type.element == nullptr && type.members.empty()) return {};
  uint32_t index = type.element ? static_cast<uint32_t>(scalar / type.element->scalars) : 0;
  while (index + 1 < type.members.size() && type.first_scalar(index + 1) <= scalar) ++index;
  return selector_text(type, index) +
         scalar_text(type.part(index), scalar - type.first_scalar(index));
}

}  // namespace shadergen::tool::sanitize
