// What a recording's commands touch, and so where it needs barriers and changes of layout.
#pragma once

#include <span>

#include "states.hpp"

namespace shadergen::detail {

// What one command does with one resource.
struct Use {
  const ResourceState* resource;
  std::uint64_t begin;  // bytes; an image counts as one
  std::uint64_t end;
  bool writes;
  // Of an image: the best layout for the use, and after `Hazards::before` the one that it is in.
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  std::uint32_t entry = 0;  // for Hazards
};

// `other` is a transfer, or a dispatch that reads its counts from a buffer.
enum class Stage { compute, other };

// Byte ranges, sorted and apart.
class Ranges {
 public:
  void clear() { ranges_.clear(); }
  bool overlaps(std::uint64_t begin, std::uint64_t end) const {
    if (ranges_.empty() || begin >= ranges_.back().end) return false;
    return ranges_[ranges_.size() == 1 ? 0 : first_ending_after(begin)].begin < end;
  }
  void add(std::uint64_t begin, std::uint64_t end) {
    if (ranges_.empty()) {
      ranges_.push_back({begin, end});
    } else {
      merge(begin, end);
    }
  }

 private:
  struct Range {
    std::uint64_t begin, end;
  };

  std::size_t first_ending_after(std::uint64_t offset) const;
  void merge(std::uint64_t begin, std::uint64_t end);

  std::vector<Range> ranges_;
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
  struct Entry {
    std::shared_ptr<const ResourceState> resource;
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
    std::uint32_t epoch = 0;  // the last that used it, which the ranges belong to
    std::uint32_t written_in = 0;
    std::uint32_t earlier_epoch = 0;  // the last before `epoch` that used it, and that wrote it
    std::uint32_t earlier_written_in = 0;
    Ranges reads, writes;
  };
  struct Slot {
    std::uint64_t key = 0;
    const ResourceState* resource = nullptr;
    std::uint32_t entry = 0;
  };

  std::size_t slot_of(std::uint64_t key) const;
  std::uint32_t entry_for(const ResourceState& resource);
  std::uint32_t add_entry(const ResourceState& resource);
  void bring_up_to_date(Entry& entry) const;
  bool conflicts(const Entry& entry, const Use& use, Stage stage) const;
  void choose_layouts(std::span<Use> uses, Stage stage);
  void change_layout(Entry& entry, VkImageLayout layout);
  void return_images();
  void barrier(bool wide, VkPipelineStageFlags also = 0);

  const Api& vk_;
  VkCommandBuffer commands_;
  std::vector<Entry> entries_;
  std::vector<Slot> slots_;  // an open hash table, at most half full
  std::vector<std::shared_ptr<const ResourceState>> aliases_;
  std::vector<VkImageMemoryBarrier> transitions_;
  std::uint32_t epoch_ = 0;
  std::uint32_t wide_epoch_ = 0;      // the last to start with a wide barrier
  std::uint32_t busy_epoch_ = 0;      // the last with a command
  std::uint32_t anything_epoch_ = 0;  // the last with a command that may touch anything
  bool other_stage_ = false;          // in this epoch
  std::size_t barrier_count_ = 0;
};

}  // namespace shadergen::detail
