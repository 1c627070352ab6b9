#pragma once

#include <list>
#include <mutex>

#include "vulkan/device/logical_device.hpp"
#include "vulkan/memory/free_list.hpp"

namespace shadergen::detail {

class Allocator;

// Buffers and images never share one, so bufferImageGranularity does not matter.
struct MemoryBlock {
  Owned<VkDeviceMemory> memory;
  std::byte* mapped;
  bool cached;  // by the host, so that it reads the mapping at full speed
  std::uint32_t type;
  bool for_images;
  bool dedicated;
  FreeList free;
};

struct MemoryRegion {
  Allocator* allocator;
  MemoryBlock* block;
  std::uint64_t offset;
  std::uint64_t size;

  // Null unless the host can reach it.
  std::byte* mapped() const { return block->mapped != nullptr ? block->mapped + offset : nullptr; }
};

struct ReleaseRegion {
  void operator()(MemoryRegion* region) const;
};
using Allocation = std::unique_ptr<MemoryRegion, ReleaseRegion>;

class Allocator {
 public:
  explicit Allocator(const LogicalDevice& device);

  Allocation allocate(const VkMemoryRequirements& needs, Memory memory, bool for_images);
  void release(const MemoryRegion& region);
  void count(DeviceStatistics& statistics);

 private:
  std::vector<std::uint32_t> types_for(std::uint32_t allowed, Memory memory) const;
  MemoryBlock* grow(std::uint32_t type, std::uint64_t size, bool for_images);
  MemoryBlock* add_block(std::uint32_t type, std::uint64_t size, bool for_images, bool dedicated);

  const LogicalDevice& device_;
  VkPhysicalDeviceMemoryProperties properties_{};
  std::mutex mutex_;
  std::list<MemoryBlock> blocks_;
};

}  // namespace shadergen::detail
