#include "vulkan/memory/free_list.hpp"

#include "vulkan/memory/alignment.hpp"

namespace shadergen::detail {

void FreeList::add(std::uint64_t offset, std::uint64_t size) {
  if (size == 0) return;
  by_offset_.emplace(offset, size);
  by_size_.emplace(size, offset);
}

void FreeList::remove(std::uint64_t offset, std::uint64_t size) {
  by_offset_.erase(offset);
  by_size_.erase({size, offset});
}

std::optional<std::uint64_t> FreeList::take(std::uint64_t size, std::uint64_t alignment) {
  // The tightest gap if it is aligned well enough, or else the tightest that cannot fail to be.
  for (const std::uint64_t least : {size, size + alignment - 1}) {
    const auto gap = by_size_.lower_bound({least, 0});
    if (gap == by_size_.end()) break;
    const auto [gap_size, gap_offset] = *gap;
    const std::uint64_t start = align_up(gap_offset, alignment);
    if (start + size > gap_offset + gap_size) continue;
    remove(gap_offset, gap_size);
    add(gap_offset, start - gap_offset);
    add(start + size, gap_offset + gap_size - start - size);
    return start;
  }
  return std::nullopt;
}

void FreeList::give_back(std::uint64_t offset, std::uint64_t size) {
  if (const auto after = by_offset_.find(offset + size); after != by_offset_.end()) {
    size += after->second;
    remove(after->first, after->second);
  }
  if (auto before = by_offset_.lower_bound(offset); before != by_offset_.begin()) {
    const auto [before_offset, before_size] = *--before;
    if (before_offset + before_size == offset) {
      remove(before_offset, before_size);
      offset = before_offset;
      size += before_size;
    }
  }
  add(offset, size);
}

}  // namespace shadergen::detail
