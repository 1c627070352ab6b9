#include "hazards.hpp"

#include <algorithm>

namespace shadergen::detail {

bool Ranges::overlaps_part(std::uint64_t begin, std::uint64_t end) const {
  return std::ranges::upper_bound(parts_, begin, {}, &Range::end)->begin < end;
}

void Ranges::merge(std::uint64_t begin, std::uint64_t end) {
  if (parts_.empty()) parts_.push_back(hull_);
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
    : vk_(vk), commands_(commands), slots_(16), mask_(slots_.size() - 1) {
  // Against whatever was submitted earlier, by the runtime or by the application.
  wide_barrier();
}

History* Hazards::add_entry(const ResourceState& resource) {
  if (2 * entries_.size() >= slots_.size()) {
    mask_ = 4 * slots_.size() - 1;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(mask_ + 1))) {
      if (slot.key != 0) slots_[slot_of(slot.key)] = slot;
    }
  }
  Slot& slot = slots_[slot_of(resource.key)];
  if (slot.key != 0) {
    aliases_.push_back(resource.shared_from_this());
  } else {
    slot.entry = &entries_.emplace_back();
    slot.entry->resource = resource.shared_from_this();
    slot.key = resource.key;
  }
  slot.resource = &resource;
  return slot.entry;
}

void Hazards::change_layout(History& entry, VkImageLayout layout) {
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
bool Hazards::choose_layouts(std::span<Use> uses, Stage stage) {
  for (Use& use : uses) {
    if (use.layout == VK_IMAGE_LAYOUT_UNDEFINED) continue;
    History& entry = *use.entry;
    if (entry.layout == VK_IMAGE_LAYOUT_UNDEFINED) {
      entry.layout = static_cast<const ImageState*>(use.resource)->home_layout;
      images_.push_back(use.entry);
    }
    const bool mixed = std::ranges::any_of(uses, [&](const Use& other) {
      return other.entry == use.entry && other.layout != use.layout;
    });
    const bool stays = use.layout == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL &&
                       entry.layout == VK_IMAGE_LAYOUT_GENERAL && !conflicts(entry, use, stage);
    if (mixed || stays) {
      use.layout = VK_IMAGE_LAYOUT_GENERAL;
    }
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
  wide_barrier();
  ++barrier_count_;
}

void Hazards::initialise(const ImageState& image) {
  change_layout(*entry_for(image), image.home_layout);
}

void Hazards::return_images() {
  for (History* entry : images_) {
    change_layout(*entry, static_cast<const ImageState&>(*entry->resource).home_layout);
    entry->layout = VK_IMAGE_LAYOUT_UNDEFINED;
  }
  images_.clear();
}

void Hazards::finish() {
  return_images();
  wide_barrier(VK_PIPELINE_STAGE_HOST_BIT);
}

}  // namespace shadergen::detail
