#include "sanitize/layer/snapshot.hpp"

#include <algorithm>
#include <set>

#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {
namespace {

// Returns the bytes that the regions take.
uint64_t lay_out(std::vector<Range> ranges, std::vector<Region>& regions) {
  std::ranges::sort(ranges);
  for (const Range& range : ranges) {
    Range* const last = regions.empty() ? nullptr : &regions.back().range;
    if (last != nullptr && last->space == range.space && range.offset < last->end()) {
      last->size = std::max(last->end(), range.end()) - last->offset;
    } else if (range.size != 0) {
      regions.push_back({range});
    }
  }
  // Each byte keeps the alignment that it had.
  constexpr uint64_t kAlignment = 16;
  uint64_t end = 0;
  for (Region& region : regions) {
    region.offset = end + (region.range.offset - end) % kAlignment;
    end = region.offset + region.range.size;
  }
  return end;
}

// Leaves each byte that is read in one source.
void drop_repeats(std::vector<CopySource>& sources) {
  std::erase_if(sources, [](const CopySource& source) { return !source.is_read; });
  std::ranges::sort(sources, {}, &CopySource::range);
  Range done;
  for (CopySource& source : sources) {
    Range& range = source.range;
    if (range.space == done.space && range.offset < done.end()) {
      range = {range.space, done.end(), range.end() - std::min(range.end(), done.end())};
    }
    done = range;
  }
  std::erase_if(sources, [](const CopySource& source) { return source.range.size == 0; });
}

// GENERAL would do for a copy, but the validation layers warn of it. So it is kept only where the
// layout is not certain, or where the host or another queue may be using the image.
bool needs_transition(const CopySource& source) {
  if (!source.image) return false;
  const VkImageCreateInfo& info = source.image->info;
  return source.layout != VK_IMAGE_LAYOUT_GENERAL ||
         (!source.is_optional && info.tiling == VK_IMAGE_TILING_OPTIMAL &&
          info.sharingMode == VK_SHARING_MODE_EXCLUSIVE);
}

// Also gives each source the layout that it has after them.
std::vector<VkImageMemoryBarrier> plan_transitions(std::vector<CopySource>& sources) {
  const auto key_of = [](const CopySource& source) {
    return std::tuple(source.image.get(), source.subresource.level, source.subresource.layer);
  };
  std::vector<VkImageMemoryBarrier> transitions;
  std::set<std::tuple<Image*, uint32_t, uint32_t>> moved;
  for (const CopySource& source : sources) {
    if (!needs_transition(source) || !moved.insert(key_of(source)).second) continue;
    const Subresource& part = source.subresource;
    transitions.push_back(
        {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
         .oldLayout = source.layout,
         .newLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
         .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
         .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
         .image = source.image->handle,
         .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, part.level, 1, part.layer, 1}});
  }
  for (CopySource& source : sources) {
    if (moved.contains(key_of(source))) source.layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  }
  return transitions;
}

void record_copy(const DeviceApi& vk, VkCommandBuffer commands, const CopySource& source,
                 VkBuffer target, uint64_t offset) {
  if (source.buffer) {
    const VkBufferCopy copy{source.range.offset - source.buffer->range.offset, offset,
                            source.range.size};
    vk.CmdCopyBuffer(commands, source.buffer->handle, target, 1, &copy);
    return;
  }
  const Subresource& part = source.subresource;
  const VkBufferImageCopy copy{
      .bufferOffset = offset,
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, part.level, part.layer, 1},
      .imageExtent = part.extent};
  vk.CmdCopyImageToBuffer(commands, source.image->handle, source.layout, target, 1, &copy);
}

}  // namespace

std::optional<size_t> Snapshot::find(const Range& range) const {
  const auto after = std::ranges::upper_bound(regions, Range{range.space, range.offset, UINT64_MAX},
                                              {}, &Region::range);
  if (after == regions.begin() || !(after - 1)->range.contains(range)) return std::nullopt;
  return after - 1 - regions.begin();
}

void add_reachable_buffers(const Device& device, VkFlags usage, uint64_t made_since,
                           const std::vector<uint64_t>& addresses,
                           std::vector<CopySource>& sources) {
  const auto add = [&](const std::shared_ptr<Buffer>& buffer) {
    sources.push_back(part_of(buffer, 0, VK_WHOLE_SIZE));
    sources.back().is_optional = true;
  };
  std::vector<std::shared_ptr<Buffer>> rest;
  device.buffers.for_each([&](const std::shared_ptr<Buffer>& buffer) {
    if ((buffer->usage & usage) == 0 || buffer->made_at < made_since || !buffer->can_be_copied ||
        !buffer->is_usable())
      return;
    if (std::ranges::any_of(addresses, [&](uint64_t address) { return buffer->holds(address); })) {
      add(buffer);
    } else if (!buffer->is_sparse && !buffer->memory.lock()->is_host_pointer) {
      rest.push_back(buffer);
    }
  });
  std::ranges::sort(rest, {},
                    [](const auto& one) { return std::pair(one->range.size, one->range); });
  uint64_t spare = device.staging.spare_bytes();
  for (const std::shared_ptr<Buffer>& buffer : rest) {
    if (buffer->range.size > spare) break;
    spare -= buffer->range.size;
    add(buffer);
  }
}

Slice record_snapshot(Device& device, VkCommandBuffer commands, const std::vector<Bound>& bound,
                      std::vector<CopySource> sources, Snapshot& snapshot) {
  std::vector<Range> ranges;
  ranges.reserve(bound.size() + sources.size());
  for (const Bound& one : bound) ranges.push_back(one.range);
  for (const CopySource& source : sources) ranges.push_back(source.range);
  Slice slice = device.staging.allocate(device, lay_out(std::move(ranges), snapshot.regions));
  drop_repeats(sources);
  const std::vector<VkImageMemoryBarrier> transitions = plan_transitions(sources);
  slice.begin_filling(commands, transitions);
  for (const CopySource& source : sources) {
    const Region& region = snapshot.regions[*snapshot.find(source.range)];
    record_copy(device.vk, commands, source, slice.buffer(),
                slice.offset() + region.offset + (source.range.offset - region.range.offset));
    if (!source.is_optional) continue;
    std::shared_ptr<const BoundResource> resource = source.buffer;
    if (!resource) resource = source.image;
    snapshot.kept_alive.emplace_back(resource->memory.lock(), resource);
  }
  slice.end_filling(commands, transitions);
  return slice;
}

}  // namespace shadergen::tool::layer
