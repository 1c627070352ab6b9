// The layer's own memory, into which the device copies what a dispatch is about to use.
#pragma once

#include <atomic>
#include <memory>

#include "sanitize/layer/api.hpp"
#include "sanitize/layer/session.hpp"

namespace shadergen::tool::layer {

struct Device;
struct StagingBlock;

// Bytes that the host can read. Before them lies a marker, which the device sets once it has
// filled them.
class Slice {
 public:
  Slice() = default;
  Slice(std::shared_ptr<StagingBlock> block, uint64_t offset, uint64_t size)
      : block_(std::move(block)), offset_(offset), size_(size) {}

  VkBuffer buffer() const;
  uint64_t offset() const { return offset_; }
  std::span<std::byte> bytes() const;

  void clear_marker() const;
  bool has_arrived() const;

  // The copies into a slice go between these two. They follow all earlier commands, and all later
  // ones follow them. The images are moved to the layout for copying, and back.
  void begin_filling(VkCommandBuffer commands, std::span<const VkImageMemoryBarrier> images) const;
  void end_filling(VkCommandBuffer commands, std::vector<VkImageMemoryBarrier> images) const;

 private:
  std::shared_ptr<StagingBlock> block_;
  uint64_t offset_ = 0;
  uint64_t size_ = 0;
};

// A Skip that finished work may cure, as that frees its slices.
struct StagingIsFull : Skip {};

// Cuts slices from blocks. A block is freed with the last of its slices.
class Staging {
 public:
  // Throws Skip.
  Slice allocate(const Device& device, uint64_t size);
  // Records a copy of `source` into a new slice, for a command buffer that may soon fill it again.
  Slice relocate(const Device& device, VkCommandBuffer commands, const Slice& source);
  // For copies that a dispatch only might need. They never take the last half of the limit.
  uint64_t spare_bytes() const;

 private:
  std::atomic<uint64_t> allocated_ = 0;
  std::shared_ptr<StagingBlock> current_;
  uint64_t used_of_current_ = 0;
};

}  // namespace shadergen::tool::layer
