// What a recording's commands touch, and so where it needs barriers and changes of layout.
#pragma once

#include <set>
#include <span>

#include "vulkan/memory/resource_state.hpp"

namespace shadergen::detail {

// For Fibonacci hashing: 2^64 over the golden ratio. The product's upper bits are the well-mixed
// ones.
inline constexpr std::uint64_t kHashMultiplier = 0x9e3779b97f4a7c15U;

// `other` is a transfer, or a dispatch that reads its counts from a buffer.
enum class PipelineStage { compute, other };

// The bytes of a resource that were read, or written, in the last epoch in which any were.
class ByteRanges {
 public:
  std::uint32_t epoch() const { return epoch_; }
  bool overlaps(std::uint32_t epoch, std::uint64_t begin, std::uint64_t end) const {
    return epoch == epoch_ && begin < hull_.end && hull_.begin < end &&
           (!has_gaps_ || overlaps_part(begin, end));
  }
  void add(std::uint32_t epoch, std::uint64_t begin, std::uint64_t end) {
    if (epoch != epoch_) {
      epoch_ = epoch;
      hull_ = {begin, end};
      has_gaps_ = false;
    } else if (has_gaps_ || begin < hull_.begin || end > hull_.end) {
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
  bool has_gaps_ = false;
  Range hull_{};
  std::vector<Range> parts_;  // sorted and apart, while the hull has gaps
};

// What a recording has done with one resource.
struct ResourceHistory {
  std::shared_ptr<const ResourceState> resource;
  ByteRanges reads, writes;
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;  // of an image, unless it is in its home layout
};

// What one command does with one resource.
struct ResourceUse {
  std::uint32_t entry;  // from Hazards::entry_for
  std::uint64_t begin;  // bytes; an image counts as one
  std::uint64_t end;
  bool writes;
  // Of an image: the best layout for the use, and after `Hazards::before` the one that it is in.
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
};

// The commands between two barriers are an epoch. Barriers are global, which drivers prefer, and
// come in two widths: between dispatches only, or across all stages.
class Hazards {
 public:
  Hazards(const Api& vk, VkCommandBuffer commands);

  // From then on, the recording keeps the resource alive.
  std::uint32_t entry_for(const ResourceState& resource);
  // Records what must come before a command with these uses. With `anything`, it may also read or
  // write any other buffer.
  void before(std::span<ResourceUse> uses, PipelineStage stage, bool anything = false);
  // The same for a dispatch that touches nothing but these buffers.
  void before_plain(std::span<const ResourceUse> uses);
  // Chained dispatches that follow one another share an epoch, if `may_join`. To any other command
  // they are commands that may touch anything.
  void before_chained(std::span<ResourceUse> uses, bool may_join);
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
    std::uint32_t entry = 0;
  };

  static constexpr std::size_t kFirstSlots = 16;

  std::size_t slot_of(std::uint64_t key) const;
  std::uint32_t find_or_add(const ResourceState& resource);
  bool conflicts(const ResourceUse& use) const;
  bool conflicts(const ResourceUse& use, PipelineStage stage) const;
  void add(std::span<const ResourceUse> uses);
  // Returns whether any layout has to change.
  bool choose_layouts(std::span<ResourceUse> uses, PipelineStage stage);
  void change_layout(ResourceHistory& entry, VkImageLayout layout);
  void return_images();
  void barrier(bool wide);
  void wide_barrier(VkPipelineStageFlags also = 0);

  const Api& vk_;
  VkCommandBuffer commands_;
  std::vector<ResourceHistory> entries_;
  std::vector<Slot> slots_;  // an open hash table, at most half full
  // Further adoptions of a handle that has an entry.
  std::set<std::shared_ptr<const ResourceState>> aliases_;
  std::vector<std::uint32_t> images_;  // those that were used since they were returned
  std::vector<VkImageMemoryBarrier> transitions_;
  std::uint32_t epoch_ = 0;
  std::uint32_t wide_epoch_ = 0;      // the last to start with a wide barrier
  std::uint32_t busy_epoch_ = 0;      // the last with a command
  std::uint32_t anything_epoch_ = 0;  // the last with a command that may touch anything
  std::uint32_t chained_epoch_ = 0;   // the last of chained dispatches
  bool other_stage_ = false;          // in this epoch
  std::size_t barrier_count_ = 0;
};

// What every dispatch goes through is here, so that it inlines.

inline std::uint32_t Hazards::entry_for(const ResourceState& resource) {
  const std::uint32_t guess = resource.likely_entry.load(std::memory_order_relaxed);
  if (guess < entries_.size() && entries_[guess].resource.get() == &resource) [[likely]]
    return guess;
  return find_or_add(resource);
}

[[gnu::always_inline]] inline bool Hazards::conflicts(const ResourceUse& use) const {
  const ResourceHistory& entry = entries_[use.entry];
  return entry.writes.overlaps(epoch_, use.begin, use.end) ||
         (use.writes && entry.reads.overlaps(epoch_, use.begin, use.end));
}

[[gnu::always_inline]] inline void Hazards::barrier(bool wide) {
  static constexpr VkMemoryBarrier kNarrow{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
      VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_UNIFORM_READ_BIT};
  constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  ++barrier_count_;
  if (wide || other_stage_) [[unlikely]] {
    wide_barrier();
  } else {
    ++epoch_;
    vk_.CmdPipelineBarrier(commands_, kStage, kStage, 0, 1, &kNarrow, 0, nullptr, 0, nullptr);
  }
}

[[gnu::always_inline]] inline void Hazards::add(std::span<const ResourceUse> uses) {
  const std::uint32_t epoch = busy_epoch_ = epoch_;
  for (const ResourceUse& use : uses) {
    ResourceHistory& entry = entries_[use.entry];
    (use.writes ? entry.writes : entry.reads).add(epoch, use.begin, use.end);
  }
}

[[gnu::always_inline]] inline void Hazards::before_plain(std::span<const ResourceUse> uses) {
  bool needed = anything_epoch_ == epoch_;
  for (auto use = uses.begin(); !needed && use != uses.end(); ++use) needed = conflicts(*use);
  if (needed) barrier(false);
  add(uses);
}

}  // namespace shadergen::detail
