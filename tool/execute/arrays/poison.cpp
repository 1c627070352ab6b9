#include "execute/arrays/poison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "execute/arrays/region.hpp"

namespace shadergen::tool {
namespace {

std::span<char> part_of(std::span<char> room, uint64_t begin, uint64_t end) {
  begin = std::min<uint64_t>(begin, room.size());
  return room.subspan(begin, std::clamp<uint64_t>(end, begin, room.size()) - begin);
}

// `room` reaches to the next field. What follows a block's last field is not padding: it is more of
// that array, or out of the kernel's reach.
void clear_padding(const FieldInfo& field, std::span<char> room, bool is_last) {
  if (field.shape == Shape::structure) {
    const std::span<const FieldInfo> members = field.parts.span();
    for (size_t i = 0; i < members.size(); ++i) {
      if (i == 0) std::ranges::fill(part_of(room, 0, members[0].offset), '\0');
      const bool ends = i + 1 == members.size();
      const uint64_t end = ends ? room.size() : members[i + 1].offset;
      clear_padding(members[i], part_of(room, members[i].offset, end), is_last && ends);
    }
    return;
  }
  if (!is_last) std::ranges::fill(part_of(room, field.size, room.size()), '\0');
  if (field.shape <= Shape::vector || field.stride == 0) return;
  const FieldInfo& element = field.parts[0];
  if (element.shape <= Shape::vector && element.size == field.stride) return;
  const uint64_t end = is_last ? room.size() : field.size;
  for (uint64_t at = 0; at < end; at += field.stride) {
    clear_padding(element, part_of(room, at, at + field.stride), false);
  }
}

// Records go byte by byte.
size_t width_of(const Array& array) { return std::max<size_t>(facts(array.scalar).bytes, 1); }

bool consists_of(char byte, const Array& array, uint64_t index) {
  const std::string_view element(&array.bytes[index * width_of(array)], width_of(array));
  return element.find_first_not_of(byte) == std::string_view::npos;
}

// Arithmetic on a poisoned float gives some NaN, and not always the same one.
bool looks_poisoned(const Array& array, uint64_t index) {
  return facts(array.scalar).kind == 'f' ? std::isnan(array.at(index))
                                         : consists_of(kPoisonByte, array, index);
}

}  // namespace

void poison(Array& array, const FieldInfo* block) {
  std::ranges::fill(array.bytes, kPoisonByte);
  if (block != nullptr) clear_padding(*block, array.bytes, true);
}

bool has_poison(const Array& array) {
  for (uint64_t i = 0, count = array.bytes.size() / width_of(array); i < count; ++i) {
    if (looks_poisoned(array, i)) return true;
  }
  return false;
}

std::string unwritten_text(const Array& on_poison, const Array& on_zeros) {
  const bool typed = on_poison.scalar != Scalar::none;
  const uint64_t count = on_poison.bytes.size() / width_of(on_poison);
  std::vector<uint64_t> found;
  bool computed = false;
  for (uint64_t i = 0; i < count; ++i) {
    if (!looks_poisoned(on_poison, i) || looks_poisoned(on_zeros, i)) continue;
    found.push_back(i);
    computed |= !consists_of(kPoisonByte, on_poison, i) || !consists_of('\0', on_zeros, i);
  }
  if (found.empty()) return "";
  return fmt::format("is {} in {} of {} {}, first at {}",
                     computed ? "computed from unwritten values" : "unwritten", found.size(), count,
                     typed ? "elements" : "bytes",
                     typed ? on_poison.index_text(found[0]) + region_text(on_poison.shape, found)
                           : fmt::format("byte {}", found[0]));
}

}  // namespace shadergen::tool
