#pragma once

#include <list>
#include <mutex>

#include "vulkan/device/logical_device.hpp"
#include "vulkan/memory/free_list.hpp"

namespace shadergen::detail {

class Allocator;

enum class MemoryUse {
  device,
  host,      // mapped and coherent
  readback,  // mapped, and cached if any memory is. On Mali, no cached memory is coherent.
};

// Buffers and images never share one, so bufferImageGranularity does not matter.
struct MemoryBlock {
  Owned<VkDeviceMemory> memory;
  std::byte* mapped;
  bool cached;  // by the host, so that it reads the mapping at full speed
  bool coherent;
  // Unless it is coherent, the host flushes and invalidates it in pieces of this many bytes, and no
  // two regions share one. Otherwise 1.
  std::uint64_t atom;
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
  // The host writes and reads the mapping from byte `at` on, with the flush or the invalidation
  // that it needs. A write must cover whole atoms, or end where the region's data ends.
  void write(std::uint64_t at, std::span<const std::byte> bytes) const;
  void read(std::uint64_t at, std::span<std::byte> bytes) const;
};

struct ReleaseRegion {
  void operator()(MemoryRegion* region) const;
};
using Allocation = std::unique_ptr<MemoryRegion, ReleaseRegion>;

class Allocator {
 public:
  explicit Allocator(const LogicalDevice& device);

  Allocation allocate(const VkMemoryRequirements& needs, MemoryUse use, bool for_images);
  void release(const MemoryRegion& region);
  void count(DeviceStatistics& statistics);
  const LogicalDevice& device() const { return device_; }

 private:
  std::vector<std::uint32_t> types_for(std::uint32_t allowed, MemoryUse use) const;
  std::uint64_t atom_of(std::uint32_t type) const;
  MemoryBlock* grow(std::uint32_t type, std::uint64_t size, bool for_images);
  MemoryBlock* add_block(std::uint32_t type, std::uint64_t size, bool for_images, bool dedicated);

  const LogicalDevice& device_;
  VkPhysicalDeviceMemoryProperties properties_{};
  std::mutex mutex_;
  std::list<MemoryBlock> blocks_;
};

}  // namespace shadergen::detail
