#include "reflect/layout.hpp"

#include <algorithm>
#include <numeric>

// The rules are those of "Offset and Stride Assignment" in the Vulkan specification.
namespace shadergen::tool::reflection {
namespace {

constexpr uint32_t kRow = 16;

uint32_t alignment_of(const Field& field, bool extended) {
  if (field.shape == Shape::scalar) return field.size;
  if (field.shape == Shape::vector) return field.stride * std::bit_ceil(field.count);
  uint32_t alignment = extended ? kRow : 1;
  for (const Field& part : field.parts) {
    alignment = std::max(alignment, alignment_of(part, extended));
  }
  return alignment;
}

bool straddles(uint32_t offset, uint32_t size) {
  return size <= kRow ? offset % kRow + size > kRow : offset % kRow != 0;
}

bool fits(const Field& field, uint32_t start, bool extended) {
  if (field.shape == Shape::scalar) return true;
  if (field.shape == Shape::vector) return !straddles(start, field.size);
  if (field.shape != Shape::structure) {
    if (field.stride % alignment_of(field, extended) != 0) return false;
    // Beyond these, elements repeat their places within a row.
    const uint32_t period = kRow / std::gcd(field.stride, kRow);
    for (uint32_t i = 0; i < (field.count == 0 ? period : std::min(field.count, period)); ++i) {
      if (!fits(field.parts[0], start + i * field.stride, extended)) return false;
    }
    return true;
  }
  uint32_t free_from = 0;
  for (const Field& member : field.parts) {
    const bool composite = member.shape > Shape::vector;
    const uint32_t alignment = composite ? alignment_of(member, extended) : 1;
    if (member.offset < free_from || member.offset % alignment != 0 ||
        !fits(member, start + member.offset, extended)) {
      return false;
    }
    free_from = (member.offset + member.size + alignment - 1) / alignment * alignment;
  }
  return true;
}

}  // namespace

std::string_view layout_feature(const Field& block, bool is_uniform) {
  if (!fits(block, 0, false)) return "scalarBlockLayout";
  return is_uniform && !fits(block, 0, true) ? "uniformBufferStandardLayout" : "";
}

}  // namespace shadergen::tool::reflection
