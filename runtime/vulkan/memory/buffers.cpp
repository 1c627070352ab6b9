#include "vulkan/memory/resource_state.hpp"

#include "vulkan/memory/alignment.hpp"

namespace shadergen::detail {

std::shared_ptr<BufferState> adopt_buffer(const std::shared_ptr<DeviceState>& device_state,
                                          VkBuffer buffer, std::uint64_t size,
                                          VkBufferUsageFlags usage) {
  if (buffer == VK_NULL_HANDLE) fail({"cannot adopt a null VkBuffer"});
  auto state = std::make_shared<BufferState>();
  state->device_state = device_state;
  state->key = std::bit_cast<std::uint64_t>(buffer);
  state->usage = usage;
  state->handle = buffer;
  if ((usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) != 0) state->storage_device = device_state.get();
  state->size = size;
  return state;
}

std::shared_ptr<BufferState> make_buffer(const std::shared_ptr<DeviceState>& device_state,
                                         std::uint64_t size, MemoryUse use) {
  const LogicalDevice& device = device_state->device;
  if (size > device.info.max_allocation_bytes) {
    fail_unsupported({"cannot make a buffer of ", size, " bytes: the device allows ",
                      device.info.max_allocation_bytes});
  }
  VkBufferUsageFlags usage =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
      VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
      VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
      VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
  if (device.info.has("bufferDeviceAddress")) usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  // Vulkan has no empty buffers, and fills whole words only.
  auto buffer = device.make(device.vk.CreateBuffer, device.vk.DestroyBuffer,
                            {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                             .size = align_up(std::max<std::uint64_t>(size, 1), kBufferSizeUnit),
                             .usage = usage},
                            "make a buffer");
  auto state = adopt_buffer(device_state, buffer.get(), size, usage);
  state->owned = std::move(buffer);
  state->use = use;
  VkMemoryRequirements needs;
  device.vk.GetBufferMemoryRequirements(device.handle(), state->handle, &needs);
  state->memory = device_state->allocator.allocate(needs, use, false);
  check(device.vk.BindBufferMemory(device.handle(), state->handle,
                                   state->memory->block->memory.get(), state->memory->offset),
        "give a buffer its memory");
  return state;
}

VkBufferView BufferState::texel_view(Format format, std::uint64_t offset,
                                     std::uint64_t bytes) const {
  const LogicalDevice& device = device_state->device;
  const std::lock_guard lock(views_mutex);
  Owned<VkBufferView>& view = views[{format, offset, bytes}];
  if (view.get() == VK_NULL_HANDLE) {
    view = device.make(device.vk.CreateBufferView, device.vk.DestroyBufferView,
                       {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                        .buffer = handle,
                        .format = static_cast<VkFormat>(facts(format).vk_format),
                        .offset = offset,
                        .range = bytes},
                       "make a view of a buffer's texels");
  }
  return view.get();
}

const BufferState& state_of(const BufferRange& range) {
  if (!range) fail({"the buffer was never made, or was moved from"});
  return *static_cast<const BufferState*>(range.resource().object);
}

}  // namespace shadergen::detail

namespace shadergen {

VkBuffer BufferRange::handle() const { return detail::state_of(*this).handle; }

VkDeviceAddress detail::BufferState::address() const {
  if ((usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) == 0) {
    fail({"a buffer's address needs the bufferDeviceAddress feature and usage"});
  }
  const LogicalDevice& device = device_state->device;
  const VkBufferDeviceAddressInfo which{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = handle};
  return device.vk.GetBufferDeviceAddress(device.handle(), &which);
}

VkDeviceAddress BufferRange::address() const {
  return detail::state_of(*this).address() + offset_bytes();
}

BufferRange BufferRange::part(std::uint64_t first, std::uint64_t count,
                              std::size_t element_bytes) const {
  const std::uint64_t size = size_bytes() / element_bytes;
  if (first > size || count > size - first) {
    detail::fail({"a slice of ", count, " elements from ", first, " on does not fit in ", size});
  }
  BufferRange result = *this;
  result.resource_.offset += first * element_bytes;
  result.resource_.size = count * element_bytes;
  return result;
}

void* BufferRange::mapping() const {
  const detail::BufferState& state = detail::state_of(*this);
  if (state.use != detail::MemoryUse::host)
    detail::fail({"only a buffer in Memory::host is mapped"});
  return state.memory->mapped() + offset_bytes();
}

}  // namespace shadergen
