#include "sanitize/layer/staging.hpp"

#include <algorithm>

#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {

struct StagingBlock {
  StagingBlock(const Device& owner, uint64_t bytes, std::atomic<uint64_t>& total)
      : device(owner), size(bytes), allocated(total) {
    allocated += size;
  }
  StagingBlock(const StagingBlock&) = delete;
  StagingBlock& operator=(const StagingBlock&) = delete;
  ~StagingBlock() {
    device.vk.DestroyBuffer(device.handle, buffer, nullptr);
    device.vk.FreeMemory(device.handle, memory, nullptr);
    allocated -= size;
  }

  const Device& device;
  uint64_t size;
  std::atomic<uint64_t>& allocated;
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  void* mapped = nullptr;
};

namespace {

constexpr uint64_t kBlockBytes = 8 << 20;
// Also the alignment of a slice, which suits any texel.
constexpr uint64_t kMarkerBytes = 16;

uint64_t memory_limit() {
  return settings().max_memory != 0 ? settings().max_memory << 20 : UINT64_MAX;
}

uint32_t memory_type_for_reading(const Device& device, uint32_t allowed) {
  VkPhysicalDeviceMemoryProperties memory;
  device.instance.vk.GetPhysicalDeviceMemoryProperties(device.physical, &memory);
  constexpr VkFlags kNeeded =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkFlags wanted : {kNeeded | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kNeeded}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1U) != 0 &&
          (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
        return type;
    }
  }
  throw Skip{"the device has no memory that the host can read"};
}

void open_block(StagingBlock& block) {
  const auto check = [](VkResult result) {
    if (result != VK_SUCCESS) throw StagingIsFull{{"the device has no memory left for the copies"}};
  };
  const DeviceApi& vk = block.device.vk;
  VkDevice device = block.device.handle;
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = block.size,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer = VK_NULL_HANDLE;
  check(vk.CreateBuffer(device, &info, nullptr, &buffer));
  block.buffer = buffer;
  VkMemoryRequirements needs;
  vk.GetBufferMemoryRequirements(device, buffer, &needs);
  const VkMemoryAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs.size,
      .memoryTypeIndex = memory_type_for_reading(block.device, needs.memoryTypeBits)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  check(vk.AllocateMemory(device, &allocation, nullptr, &memory));
  block.memory = memory;
  check(vk.BindBufferMemory(device, buffer, memory, 0));
  check(vk.MapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &block.mapped));
}

void barrier(const DeviceApi& vk, VkCommandBuffer commands, VkFlags from_stages, VkFlags to_stages,
             VkFlags from_access, VkFlags to_access,
             std::span<const VkImageMemoryBarrier> images = {}) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, from_access, to_access};
  std::vector transitions(images.begin(), images.end());
  for (VkImageMemoryBarrier& image : transitions) {
    image.srcAccessMask = from_access;
    image.dstAccessMask = to_access;
  }
  vk.CmdPipelineBarrier(commands, from_stages, to_stages, 0, 1, &memory, 0, nullptr,
                        static_cast<uint32_t>(transitions.size()), transitions.data());
}

volatile uint32_t& marker_before(std::span<std::byte> bytes) {
  return *reinterpret_cast<volatile uint32_t*>(bytes.data() - kMarkerBytes);
}

}  // namespace

VkBuffer Slice::buffer() const { return block_->buffer; }

std::span<std::byte> Slice::bytes() const {
  return {static_cast<std::byte*>(block_->mapped) + offset_, static_cast<size_t>(size_)};
}

void Slice::clear_marker() const { marker_before(bytes()) = 0; }

bool Slice::has_arrived() const {
  const bool is_set = marker_before(bytes()) != 0;
  std::atomic_thread_fence(std::memory_order_acquire);
  return is_set;
}

void Slice::begin_filling(VkCommandBuffer commands,
                          std::span<const VkImageMemoryBarrier> images) const {
  barrier(block_->device.vk, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
          VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
          VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT, images);
}

void Slice::end_filling(VkCommandBuffer commands, std::vector<VkImageMemoryBarrier> images) const {
  const DeviceApi& vk = block_->device.vk;
  for (VkImageMemoryBarrier& image : images) std::swap(image.oldLayout, image.newLayout);
  constexpr VkFlags kHostAccess = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT;
  barrier(vk, commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
          VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
          VK_ACCESS_TRANSFER_WRITE_BIT,
          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | kHostAccess, images);
  vk.CmdFillBuffer(commands, buffer(), offset_ - kMarkerBytes, sizeof(uint32_t), 1);
  barrier(vk, commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
          VK_ACCESS_TRANSFER_WRITE_BIT, kHostAccess);
}

Slice Staging::allocate(const Device& device, uint64_t size) {
  const uint64_t needed = (size + 2 * kMarkerBytes - 1) / kMarkerBytes * kMarkerBytes;
  const uint64_t limit = memory_limit();
  const auto too_much = [] {
    return fmt::format("its copies would pass --max-memory {}", settings().max_memory);
  };
  if (needed > limit) throw Skip{too_much()};
  if (current_.use_count() == 1) used_of_current_ = 0;
  if (!current_ || needed > current_->size - used_of_current_) {
    current_ = nullptr;
    const uint64_t left = limit - allocated_;
    if (needed > left) throw StagingIsFull{{too_much()}};
    auto block = std::make_shared<StagingBlock>(
        device, std::max(needed, std::min(kBlockBytes, left)), allocated_);
    open_block(*block);
    current_ = std::move(block);
    used_of_current_ = 0;
  }
  const uint64_t start = std::exchange(used_of_current_, used_of_current_ + needed);
  Slice slice(current_, start + kMarkerBytes, size);
  if (current_->size > kBlockBytes) current_ = nullptr;
  return slice;
}

Slice Staging::relocate(const Device& device, VkCommandBuffer commands, const Slice& source) {
  Slice target = allocate(device, source.bytes().size());
  target.begin_filling(commands, {});
  const VkBufferCopy all{source.offset(), target.offset(), source.bytes().size()};
  if (all.size != 0) device.vk.CmdCopyBuffer(commands, source.buffer(), target.buffer(), 1, &all);
  target.end_filling(commands, {});
  return target;
}

uint64_t Staging::spare_bytes() const {
  const uint64_t half = memory_limit() / 2;
  return (half - std::min<uint64_t>(half, allocated_)) / 2;
}

}  // namespace shadergen::tool::layer
