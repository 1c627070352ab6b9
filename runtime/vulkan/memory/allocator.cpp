#include "vulkan/memory/allocator.hpp"

#include <algorithm>
#include <tuple>

#include "vulkan/memory/alignment.hpp"

namespace shadergen::detail {
namespace {

constexpr std::uint64_t kSmallestBlock = std::uint64_t{8} << 20;
constexpr std::uint64_t kLargestBlock = std::uint64_t{256} << 20;

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags kCoherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

// `function` flushes or invalidates.
void synchronise(const MemoryRegion& region, std::uint64_t at, std::uint64_t size,
                 PFN_vkFlushMappedMemoryRanges function) {
  const std::uint64_t atom = region.block->atom;
  if (region.block->coherent || size == 0) return;
  const std::uint64_t begin = at - at % atom;
  const VkMappedMemoryRange range{.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                                  .memory = region.block->memory.get(),
                                  .offset = region.offset + begin,
                                  .size = align_up(at + size, atom) - begin};
  check(function(region.allocator->device().handle(), 1, &range), "reach mapped memory");
}

}  // namespace

void MemoryRegion::write(std::uint64_t at, std::span<const std::byte> bytes) const {
  std::ranges::copy(bytes, mapped() + at);
  synchronise(*this, at, bytes.size(), allocator->device().vk.FlushMappedMemoryRanges);
}

void MemoryRegion::read(std::uint64_t at, std::span<std::byte> bytes) const {
  synchronise(*this, at, bytes.size(), allocator->device().vk.InvalidateMappedMemoryRanges);
  std::copy_n(mapped() + at, bytes.size(), bytes.data());
}

void ReleaseRegion::operator()(MemoryRegion* region) const {
  region->allocator->release(*region);
  delete region;
}

Allocator::Allocator(const LogicalDevice& device) : device_(device) {
  device.vk.GetPhysicalDeviceMemoryProperties(device.handles.physical_device, &properties_);
}

// Best first. Drivers list their types by speed, so only the host's cache needs a preference.
std::vector<std::uint32_t> Allocator::types_for(std::uint32_t allowed, MemoryUse use) const {
  const VkMemoryPropertyFlags required = use == MemoryUse::device ? kLocal
                                         : use == MemoryUse::host ? kVisible | kCoherent
                                                                  : kVisible;
  const auto flags = [&](std::uint32_t type) {
    return properties_.memoryTypes[type].propertyFlags;
  };
  std::vector<std::uint32_t> types;
  for (std::uint32_t type = 0; type < properties_.memoryTypeCount; ++type) {
    const bool ordinary = (flags(type) & ~(kLocal | kVisible | kCoherent | kCached)) == 0;
    if ((allowed >> type & 1U) != 0 && ordinary && (flags(type) & required) == required) {
      types.push_back(type);
    }
  }
  if (use != MemoryUse::device) {
    std::ranges::sort(types, {}, [&](std::uint32_t type) {
      return std::tuple((flags(type) & kCached) == 0, (flags(type) & kCoherent) == 0, type);
    });
  }
  return types;
}

std::uint64_t Allocator::atom_of(std::uint32_t type) const {
  const bool needs_flush =
      (properties_.memoryTypes[type].propertyFlags & (kVisible | kCoherent)) == kVisible;
  return needs_flush ? device_.info.limits().nonCoherentAtomSize : 1;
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
  if (!for_images && (facts.propertyFlags & kVisible) != 0) {
    check(device_.vk.MapMemory(device_.handle(), handle, 0, VK_WHOLE_SIZE, 0, &mapped),
          "map memory");
  }
  blocks_.push_front({std::move(memory), static_cast<std::byte*>(mapped),
                      (facts.propertyFlags & kCached) != 0, (facts.propertyFlags & kCoherent) != 0,
                      atom_of(type), type, for_images, dedicated, FreeList(size)});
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

Allocation Allocator::allocate(const VkMemoryRequirements& needs, MemoryUse use, bool for_images) {
  std::unique_lock lock(mutex_);
  for (const std::uint32_t type : types_for(needs.memoryTypeBits, use)) {
    const std::uint64_t alignment = std::max<std::uint64_t>(needs.alignment, atom_of(type));
    const std::uint64_t size = align_up(needs.size, alignment);
    if (size > device_.info.max_allocation_bytes) continue;
    const auto take = [&](MemoryBlock& block) {
      const auto offset = block.free.take(size, alignment);
      return Allocation(offset ? new MemoryRegion{this, &block, *offset, size} : nullptr);
    };
    for (MemoryBlock& block : blocks_) {
      if (block.type != type || block.for_images != for_images) continue;
      if (Allocation allocation = take(block)) return allocation;
    }
    if (MemoryBlock* block = grow(type, size, for_images)) return take(*block);
  }
  lock.unlock();
  DeviceStatistics held;
  count(held);
  throw OutOfMemory(concat({"cannot allocate ", needs.size, " bytes: out of ",
                            use == MemoryUse::device ? "device" : "host", " memory, with ",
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
