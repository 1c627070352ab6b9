// What a recording's commands touch, and so where it needs barriers and changes of layout.
#pragma once

#include <deque>
#include <span>

#include "states.hpp"

namespace shadergen::detail {

// `other` is a transfer, or a dispatch that reads its counts from a buffer.
enum class Stage { compute, other };

// The bytes of a resource that were read, or written, in the last epoch in which any were.
class Ranges {
 public:
  std::uint32_t epoch() const { return epoch_; }
  bool overlaps(std::uint32_t epoch, std::uint64_t begin, std::uint64_t end) const {
    return epoch == epoch_ && begin < hull_.end && hull_.begin < end &&
           (parts_.empty() || overlaps_part(begin, end));
  }
  void add(std::uint32_t epoch, std::uint64_t begin, std::uint64_t end) {
    if (epoch != epoch_) {
      epoch_ = epoch;
      hull_ = {begin, end};
      parts_.clear();
    } else if (!parts_.empty() || begin < hull_.begin || end > hull_.end) {
      merge(begin, end);
    }
  }

 private:
  struct Range {
    std::uint64_t begin, end;
  };

  bool overlaps_part(std::uint64_t begin, std::uint64_t end) const;
  void merge(std::uint64_t begin, std::uint64_t end);

  std::uint32_t epoch_ = 0;
  Range hull_{};
  std::vector<Range> parts_;  // sorted and apart; empty while the hull has no gaps
};

// What a recording has done with one resource.
struct History {
  Ranges reads, writes;
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;  // of an image that is away from home
  std::shared_ptr<const ResourceState> resource;
};

// What one command does with one resource.
struct Use {
  const ResourceState* resource;
  std::uint64_t begin;  // bytes; an image counts as one
  std::uint64_t end;
  bool writes;
  // Of an image: the best layout for the use, and after `Hazards::before` the one that it is in.
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  History* entry = nullptr;  // for Hazards
};

// The commands between two barriers are an epoch. Barriers are global, which drivers prefer, and
// come in two widths: between dispatches only, or across all stages.
class Hazards {
 public:
  Hazards(const Api& vk, VkCommandBuffer commands);

  // Records what must come before a command with these uses, and keeps their resources alive.
  // With `anything`, it may also read or write any other buffer.
  void before(std::span<Use> uses, Stage stage, bool anything = false);
  void keep(const ResourceState& resource) { entry_for(resource); }
  // A wide barrier that returns images to their home layouts, for the application's own commands.
  void hand_over();
  // Gives a new image its first layout.
  void initialise(const ImageState& image);
  // Returns images to their home layouts, and makes all results visible to the host.
  void finish();

  std::size_t barrier_count() const { return barrier_count_; }

 private:
  struct Slot {
    std::uint64_t key = 0;
    const ResourceState* resource = nullptr;
    History* entry = nullptr;
  };

  std::size_t slot_of(std::uint64_t key) const;
  History* entry_for(const ResourceState& resource);
  History* add_entry(const ResourceState& resource);
  bool conflicts(const History& entry, const Use& use, Stage stage) const;
  // Returns whether any layout has to change.
  bool choose_layouts(std::span<Use> uses, Stage stage);
  void change_layout(History& entry, VkImageLayout layout);
  void return_images();
  void narrow_barrier();
  void wide_barrier(VkPipelineStageFlags also = 0);

  const Api& vk_;
  VkCommandBuffer commands_;
  std::deque<History> entries_;
  std::vector<Slot> slots_;  // an open hash table, at most half full
  std::size_t mask_;         // its size less one
  std::vector<std::shared_ptr<const ResourceState>> aliases_;
  std::vector<History*> images_;  // those that were used since they were returned
  std::vector<VkImageMemoryBarrier> transitions_;
  std::uint32_t epoch_ = 0;
  std::uint32_t wide_epoch_ = 0;      // the last to start with a wide barrier
  std::uint32_t busy_epoch_ = 0;      // the last with a command
  std::uint32_t anything_epoch_ = 0;  // the last with a command that may touch anything
  bool other_stage_ = false;          // in this epoch
  std::size_t barrier_count_ = 0;
};

// What every dispatch goes through is here, so that it inlines.

inline std::size_t Hazards::slot_of(std::uint64_t key) const {
  auto index = static_cast<std::size_t>(key * 0x9e3779b97f4a7c15U >> 36) & mask_;
  while (slots_[index].key != key && slots_[index].key != 0) index = (index + 1) & mask_;
  return index;
}

inline History* Hazards::entry_for(const ResourceState& resource) {
  const Slot& slot = slots_[slot_of(resource.key)];
  return slot.resource == &resource ? slot.entry : add_entry(resource);
}

inline bool Hazards::conflicts(const History& entry, const Use& use, Stage stage) const {
  // The narrow barriers since the last wide one hold back dispatches only.
  if (stage == Stage::other && epoch_ != wide_epoch_) {
    return entry.writes.epoch() >= wide_epoch_ ||
           (use.writes && entry.reads.epoch() >= wide_epoch_);
  }
  return entry.writes.overlaps(epoch_, use.begin, use.end) ||
         (use.writes && entry.reads.overlaps(epoch_, use.begin, use.end));
}

inline void Hazards::narrow_barrier() {
  static constexpr VkMemoryBarrier kNarrow{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
      VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_UNIFORM_READ_BIT};
  constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  vk_.CmdPipelineBarrier(commands_, kStage, kStage, 0, 1, &kNarrow, 0, nullptr, 0, nullptr);
  ++epoch_;
}

[[gnu::always_inline]] inline void Hazards::before(std::span<Use> uses, Stage stage,
                                                   bool anything) {
  bool needed = (anything && busy_epoch_ == epoch_) ||
                anything_epoch_ >= (stage == Stage::other ? wide_epoch_ : epoch_);
  bool images = false;
  for (Use& use : uses) {
    use.entry = entry_for(*use.resource);
    needed = needed || conflicts(*use.entry, use, stage);
    images |= use.layout != VK_IMAGE_LAYOUT_UNDEFINED;
  }
  const bool transitions = images && choose_layouts(uses, stage);
  if (needed || transitions) {
    transitions || other_stage_ || stage == Stage::other ? wide_barrier() : narrow_barrier();
    ++barrier_count_;
  }
  for (const Use& use : uses) {
    (use.writes ? use.entry->writes : use.entry->reads).add(epoch_, use.begin, use.end);
  }
  busy_epoch_ = epoch_;
  if (anything) anything_epoch_ = epoch_;
  other_stage_ |= stage == Stage::other;
}

}  // namespace shadergen::detail
