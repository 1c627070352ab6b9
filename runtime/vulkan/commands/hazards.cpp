#include "vulkan/commands/hazards.hpp"

#include <algorithm>

namespace shadergen::detail {

bool ByteRanges::overlaps_part(std::uint64_t begin, std::uint64_t end) const {
  return std::ranges::upper_bound(parts_, begin, {}, &Range::end)->begin < end;
}

void ByteRanges::merge(std::uint64_t begin, std::uint64_t end) {
  if (!std::exchange(has_gaps_, true)) parts_.assign(1, hull_);
  // Neighbours that touch are joined too, so that slices taken in turn stay one range.
  const auto first = std::ranges::lower_bound(parts_, begin, {}, &Range::end);
  const auto last = std::ranges::upper_bound(first, parts_.end(), end, {}, &Range::begin);
  if (first == last) {
    parts_.insert(first, {begin, end});
  } else {
    *first = {std::min(begin, first->begin), std::max(end, (last - 1)->end)};
    parts_.erase(first + 1, last);
  }
  hull_ = {parts_.front().begin, parts_.back().end};
}

Hazards::Hazards(const Api& vk, VkCommandBuffer commands)
    : vk_(vk), commands_(commands), slots_(kFirstSlots) {
  // Against whatever was submitted earlier, by the runtime or by the application.
  wide_barrier();
}

std::size_t Hazards::slot_of(std::uint64_t key) const {
  const std::size_t mask = slots_.size() - 1;
  auto index = static_cast<std::size_t>(key * kHashMultiplier >> 36) & mask;
  while (slots_[index].key != key && slots_[index].key != 0) index = (index + 1) & mask;
  return index;
}

std::uint32_t Hazards::find_or_add(const ResourceState& resource) {
  if (2 * entries_.size() >= slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
      if (slot.key != 0) slots_[slot_of(slot.key)] = slot;
    }
  }
  Slot& slot = slots_[slot_of(resource.key)];
  if (slot.key == 0) {
    entries_.emplace_back().resource = resource.shared_from_this();
    slot = {resource.key, static_cast<std::uint32_t>(entries_.size() - 1)};
  } else if (entries_[slot.entry].resource.get() != &resource) {
    aliases_.insert(resource.shared_from_this());
  }
  resource.likely_entry.store(slot.entry, std::memory_order_relaxed);
  return slot.entry;
}

bool Hazards::conflicts(const ResourceUse& use, PipelineStage stage) const {
  if (stage == PipelineStage::compute || epoch_ == wide_epoch_) return conflicts(use);
  // The narrow barriers since the last wide one hold back dispatches only.
  const ResourceHistory& entry = entries_[use.entry];
  return entry.writes.epoch() >= wide_epoch_ || (use.writes && entry.reads.epoch() >= wide_epoch_);
}

void Hazards::before(std::span<ResourceUse> uses, PipelineStage stage, bool anything) {
  const bool other = stage == PipelineStage::other;
  const bool needed =
      (anything && busy_epoch_ == epoch_) || anything_epoch_ >= (other ? wide_epoch_ : epoch_) ||
      std::ranges::any_of(uses, [&](const ResourceUse& use) { return conflicts(use, stage); });
  const bool transitions = choose_layouts(uses, stage);
  if (needed || transitions) barrier(transitions || other);
  add(uses);
  if (anything) anything_epoch_ = epoch_;
  other_stage_ |= other;
}

void Hazards::before_chained(std::span<ResourceUse> uses, bool may_join) {
  if (may_join && chained_epoch_ == epoch_) {
    add(uses);
  } else {
    before(uses, PipelineStage::compute, true);
  }
  chained_epoch_ = epoch_;
}

void Hazards::change_layout(ResourceHistory& entry, VkImageLayout layout) {
  if (entry.layout == layout) return;
  const auto& image = static_cast<const ImageState&>(*entry.resource);
  transitions_.push_back({.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                          .oldLayout = entry.layout,
                          .newLayout = layout,
                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                          .image = image.handle,
                          .subresourceRange = image.all()});
  entry.layout = layout;
}

// A change of layout is itself a write. So an image leaves the general layout, which suits every
// use, only where it needs a barrier anyway, or for a copy, which drivers make faster in its own.
bool Hazards::choose_layouts(std::span<ResourceUse> uses, PipelineStage stage) {
  for (ResourceUse& use : uses) {
    if (use.layout == VK_IMAGE_LAYOUT_UNDEFINED) continue;
    ResourceHistory& entry = entries_[use.entry];
    if (entry.layout == VK_IMAGE_LAYOUT_UNDEFINED) {
      entry.layout = static_cast<const ImageState&>(*entry.resource).home_layout;
      images_.push_back(use.entry);
    }
    const bool mixed = std::ranges::any_of(uses, [&](const ResourceUse& other) {
      return other.entry == use.entry && other.layout != use.layout;
    });
    const bool stays = use.layout == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL &&
                       entry.layout == VK_IMAGE_LAYOUT_GENERAL && !conflicts(use, stage);
    if (mixed || stays) use.layout = VK_IMAGE_LAYOUT_GENERAL;
    change_layout(entry, use.layout);
  }
  return !transitions_.empty();
}

void Hazards::wide_barrier(VkPipelineStageFlags also) {
  static constexpr VkMemoryBarrier kWide{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                         VK_ACCESS_MEMORY_WRITE_BIT,
                                         VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  constexpr VkPipelineStageFlags kStages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  vk_.CmdPipelineBarrier(commands_, kStages, kStages | also, 0, 1, &kWide, 0, nullptr,
                         static_cast<std::uint32_t>(transitions_.size()), transitions_.data());
  transitions_.clear();
  wide_epoch_ = ++epoch_;
  other_stage_ = false;
}

void Hazards::hand_over() {
  return_images();
  barrier(true);
}

void Hazards::initialise(const ImageState& image) {
  const std::uint32_t entry = entry_for(image);
  change_layout(entries_[entry], image.home_layout);
}

void Hazards::return_images() {
  for (const std::uint32_t index : images_) {
    ResourceHistory& entry = entries_[index];
    change_layout(entry, static_cast<const ImageState&>(*entry.resource).home_layout);
    entry.layout = VK_IMAGE_LAYOUT_UNDEFINED;
  }
  images_.clear();
}

void Hazards::finish() {
  return_images();
  wide_barrier(VK_PIPELINE_STAGE_HOST_BIT);
}

}  // namespace shadergen::detail
