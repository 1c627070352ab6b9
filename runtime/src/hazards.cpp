#include "hazards.hpp"

#include <algorithm>

namespace shadergen::detail {

std::size_t Ranges::first_ending_after(std::uint64_t offset) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(ranges_, offset, {}, &Range::end) -
                                  ranges_.begin());
}

void Ranges::merge(std::uint64_t begin, std::uint64_t end) {
  // Neighbours that touch are joined too, so that slices taken in turn stay one range.
  const auto first = std::ranges::lower_bound(ranges_, begin, {}, &Range::end);
  const auto last = std::ranges::upper_bound(first, ranges_.end(), end, {}, &Range::begin);
  if (first == last) {
    ranges_.insert(first, {begin, end});
    return;
  }
  *first = {std::min(begin, first->begin), std::max(end, (last - 1)->end)};
  ranges_.erase(first + 1, last);
}

Hazards::Hazards(const Api& vk, VkCommandBuffer commands)
    : vk_(vk), commands_(commands), slots_(16) {
  // Against whatever was submitted earlier, by the runtime or by the application.
  barrier(true);
}

inline std::size_t Hazards::slot_of(std::uint64_t key) const {
  const std::size_t mask = slots_.size() - 1;
  auto index = static_cast<std::size_t>(key * 0x9e3779b97f4a7c15U >> 36) & mask;
  while (slots_[index].key != key && slots_[index].key != 0) index = (index + 1) & mask;
  return index;
}

std::uint32_t Hazards::entry_for(const ResourceState& resource) {
  const Slot& slot = slots_[slot_of(resource.key)];
  return slot.resource == &resource ? slot.entry : add_entry(resource);
}

std::uint32_t Hazards::add_entry(const ResourceState& resource) {
  if (2 * entries_.size() >= slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
      if (slot.key != 0) slots_[slot_of(slot.key)] = slot;
    }
  }
  Slot& slot = slots_[slot_of(resource.key)];
  if (slot.key != 0) {
    aliases_.push_back(resource.shared_from_this());
  } else {
    entries_.push_back({resource.shared_from_this()});
    slot.entry = static_cast<std::uint32_t>(entries_.size() - 1);
    slot.key = resource.key;
  }
  slot.resource = &resource;
  return slot.entry;
}

inline void Hazards::bring_up_to_date(Entry& entry) const {
  if (entry.epoch == epoch_) return;
  entry.earlier_epoch = std::exchange(entry.epoch, epoch_);
  entry.earlier_written_in = entry.written_in;
  entry.reads.clear();
  entry.writes.clear();
}

inline bool Hazards::conflicts(const Entry& entry, const Use& use, Stage stage) const {
  if (entry.writes.overlaps(use.begin, use.end)) return true;
  if (use.writes && entry.reads.overlaps(use.begin, use.end)) return true;
  // The narrow barriers since the last wide one hold back dispatches only.
  return stage == Stage::other &&
         (use.writes ? entry.earlier_epoch : entry.earlier_written_in) >= wide_epoch_;
}

void Hazards::change_layout(Entry& entry, VkImageLayout layout) {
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
void Hazards::choose_layouts(std::span<Use> uses, Stage stage) {
  for (Use& use : uses) {
    if (use.layout == VK_IMAGE_LAYOUT_UNDEFINED) continue;
    Entry& entry = entries_[use.entry];
    if (entry.layout == VK_IMAGE_LAYOUT_UNDEFINED) {
      entry.layout = static_cast<const ImageState*>(use.resource)->home_layout;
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
}

void Hazards::before(std::span<Use> uses, Stage stage, bool anything) {
  bool needed = (anything && busy_epoch_ == epoch_) ||
                anything_epoch_ >= (stage == Stage::other ? wide_epoch_ : epoch_);
  bool images = false;
  for (Use& use : uses) {
    use.entry = entry_for(*use.resource);
    Entry& entry = entries_[use.entry];
    bring_up_to_date(entry);
    needed |= conflicts(entry, use, stage);
    images |= use.layout != VK_IMAGE_LAYOUT_UNDEFINED;
  }
  if (images) choose_layouts(uses, stage);
  if (needed || !transitions_.empty()) {
    barrier(stage == Stage::other || other_stage_ || !transitions_.empty());
    ++barrier_count_;
  }
  for (const Use& use : uses) {
    Entry& entry = entries_[use.entry];
    bring_up_to_date(entry);
    (use.writes ? entry.writes : entry.reads).add(use.begin, use.end);
    if (use.writes) entry.written_in = epoch_;
  }
  busy_epoch_ = epoch_;
  if (anything) anything_epoch_ = epoch_;
  other_stage_ |= stage == Stage::other;
}

void Hazards::barrier(bool wide, VkPipelineStageFlags also) {
  static constexpr VkMemoryBarrier kNarrow{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
      VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_UNIFORM_READ_BIT};
  static constexpr VkMemoryBarrier kWide{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                         VK_ACCESS_MEMORY_WRITE_BIT,
                                         VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  const VkPipelineStageFlags stages =
      wide ? VK_PIPELINE_STAGE_ALL_COMMANDS_BIT : VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  vk_.CmdPipelineBarrier(commands_, stages, stages | also, 0, 1, wide ? &kWide : &kNarrow, 0,
                         nullptr, static_cast<std::uint32_t>(transitions_.size()),
                         transitions_.data());
  transitions_.clear();
  ++epoch_;
  other_stage_ = false;
  if (wide) wide_epoch_ = epoch_;
}

void Hazards::hand_over() {
  return_images();
  barrier(true);
  ++barrier_count_;
}

void Hazards::initialise(const ImageState& image) {
  change_layout(entries_[entry_for(image)], image.home_layout);
}

void Hazards::return_images() {
  for (Entry& entry : entries_) {
    if (entry.layout == VK_IMAGE_LAYOUT_UNDEFINED) continue;
    change_layout(entry, static_cast<const ImageState&>(*entry.resource).home_layout);
  }
}

void Hazards::finish() {
  return_images();
  barrier(true, VK_PIPELINE_STAGE_HOST_BIT);
}

}  // namespace shadergen::detail
