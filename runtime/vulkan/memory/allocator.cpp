#include "vulkan/memory/allocator.hpp"

#include <algorithm>

#include "vulkan/memory/alignment.hpp"

namespace shadergen::detail {
namespace {

constexpr std::uint64_t kSmallestBlock = std::uint64_t{8} << 20;
constexpr std::uint64_t kLargestBlock = std::uint64_t{256} << 20;

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

}  // namespace

void ReleaseRegion::operator()(MemoryRegion* region) const {
  region->allocator->release(*region);
  delete region;
}

Allocator::Allocator(const LogicalDevice& device) : device_(device) {
  device.vk.GetPhysicalDeviceMemoryProperties(device.handles.physical_device, &properties_);
}

// Best first. Drivers list their types by speed, so only the host's cache needs a preference.
std::vector<std::uint32_t> Allocator::types_for(std::uint32_t allowed, Memory memory) const {
  const VkMemoryPropertyFlags required = memory == Memory::host ? kMappable : kLocal;
  const auto flags = [&](std::uint32_t type) {
    return properties_.memoryTypes[type].propertyFlags;
  };
  std::vector<std::uint32_t> types;
  for (std::uint32_t type = 0; type < properties_.memoryTypeCount; ++type) {
    const bool ordinary = (flags(type) & ~(kLocal | kMappable | kCached)) == 0;
    if ((allowed >> type & 1U) != 0 && ordinary && (flags(type) & required) == required) {
      types.push_back(type);
    }
  }
  if (memory == Memory::host) {
    std::ranges::sort(types, {}, [&](std::uint32_t type) {
      return std::pair((flags(type) & kCached) == 0, type);
    });
  }
  return types;
}

// Null if the memory is used up.
MemoryBlock* Allocator::add_block(std::uint32_t type, std::uint64_t size, bool for_images,
                                  bool dedicated) {
  const VkMemoryType& facts = properties_.memoryTypes[type];
  if (size > properties_.memoryHeaps[facts.heapIndex].size) return nullptr;
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo request{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = !for_images && device_.info.has("bufferDeviceAddress") ? &flags : nullptr,
      .allocationSize = size,
      .memoryTypeIndex = type};
  VkDeviceMemory handle = VK_NULL_HANDLE;
  const VkResult result = device_.vk.AllocateMemory(device_.handle(), &request, nullptr, &handle);
  if (is_out_of_memory(result)) return nullptr;
  check(result, "allocate memory");
  Owned<VkDeviceMemory> memory(device_.handle(), handle, device_.vk.FreeMemory);
  void* mapped = nullptr;
  if (!for_images && (facts.propertyFlags & kMappable) == kMappable) {
    check(device_.vk.MapMemory(device_.handle(), handle, 0, VK_WHOLE_SIZE, 0, &mapped),
          "map memory");
  }
  blocks_.push_front({std::move(memory), static_cast<std::byte*>(mapped),
                      (facts.propertyFlags & kCached) != 0, type, for_images, dedicated,
                      FreeList(size)});
  return &blocks_.front();
}

// A new block is as large as the others of its kind together, so their number grows slowly.
MemoryBlock* Allocator::grow(std::uint32_t type, std::uint64_t size, bool for_images) {
  const std::uint64_t heap = properties_.memoryHeaps[properties_.memoryTypes[type].heapIndex].size;
  const std::uint64_t largest = std::min(kLargestBlock, heap / 8);
  if (size <= largest / 4) {
    std::uint64_t held = 0;
    for (const MemoryBlock& block : blocks_) {
      if (block.type == type && block.for_images == for_images && !block.dedicated) {
        held += block.free.size();
      }
    }
    const std::uint64_t wanted = std::min(largest, std::max({kSmallestBlock, held, 2 * size}));
    if (MemoryBlock* block = add_block(type, wanted, for_images, false)) return block;
  }
  if (MemoryBlock* block = add_block(type, size, for_images, true)) return block;
  const bool freed =
      blocks_.remove_if([](const MemoryBlock& block) { return block.free.unused(); }) > 0;
  return freed ? add_block(type, size, for_images, true) : nullptr;
}

Allocation Allocator::allocate(const VkMemoryRequirements& needs, Memory memory, bool for_images) {
  const std::uint64_t size = align_up(needs.size, needs.alignment);
  const auto take = [&](MemoryBlock& block) {
    const auto offset = block.free.take(size, needs.alignment);
    return Allocation(offset ? new MemoryRegion{this, &block, *offset, size} : nullptr);
  };
  if (size <= device_.info.max_allocation_bytes) {
    const std::lock_guard lock(mutex_);
    for (const std::uint32_t type : types_for(needs.memoryTypeBits, memory)) {
      for (MemoryBlock& block : blocks_) {
        if (block.type != type || block.for_images != for_images) continue;
        if (Allocation allocation = take(block)) return allocation;
      }
      if (MemoryBlock* block = grow(type, size, for_images)) return take(*block);
    }
  }
  DeviceStatistics held;
  count(held);
  throw OutOfMemory(concat({"cannot allocate ", size, " bytes: out of ",
                            memory == Memory::host ? "host" : "device", " memory, with ",
                            held.memory_bytes, " bytes held by the runtime"}));
}

void Allocator::release(const MemoryRegion& region) {
  const std::lock_guard lock(mutex_);
  MemoryBlock& block = *region.block;
  block.free.give_back(region.offset, region.size);
  if (!block.free.unused()) return;
  // One empty block of a kind stays, so that a loop that makes and drops a buffer is cheap.
  const bool keep = !block.dedicated;
  const auto kind = std::pair(block.type, block.for_images);
  blocks_.remove_if([&](const MemoryBlock& other) {
    if (&other == region.block) return !keep;
    return keep && std::pair(other.type, other.for_images) == kind && other.free.unused();
  });
}

void Allocator::count(DeviceStatistics& statistics) {
  const std::lock_guard lock(mutex_);
  statistics.memory_blocks = blocks_.size();
  for (const MemoryBlock& block : blocks_) statistics.memory_bytes += block.free.size();
}

}  // namespace shadergen::detail
