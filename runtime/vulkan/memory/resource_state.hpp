// What Buffer and Image own.
#pragma once

#include <tuple>

#include "vulkan/device/device_state.hpp"

namespace shadergen::detail {

struct ResourceState : std::enable_shared_from_this<ResourceState> {
  std::shared_ptr<DeviceState> device_state;
  std::uint64_t key = 0;  // from the Vulkan handle, so that two adoptions of one object are one
  VkFlags usage = 0;
  // The index of its ResourceHistory in the last recording that used it. Other recordings check it.
  mutable std::atomic<std::uint32_t> likely_entry = 0;
  Allocation memory;  // null if adopted
};

struct BufferState : ResourceState {
  VkBufferView texel_view(Format format, std::uint64_t offset, std::uint64_t bytes) const;
  VkDeviceAddress address() const;

  VkBuffer handle = VK_NULL_HANDLE;
  // Null unless it has the usage of a storage buffer, so that one comparison checks both.
  const DeviceState* storage_device = nullptr;
  std::uint64_t size = 0;
  MemoryUse use = MemoryUse::device;
  Owned<VkBuffer> owned;
  mutable std::mutex views_mutex;
  mutable std::map<std::tuple<Format, std::uint64_t, std::uint64_t>, Owned<VkBufferView>> views;
};

struct ImageState : ResourceState {
  VkImageSubresourceRange all() const;
  VkBufferImageCopy whole_copy(std::uint64_t buffer_offset) const;

  VkImage handle = VK_NULL_HANDLE;
  ImageOptions options;
  bool filters_linearly = false;
  VkImageLayout home_layout = VK_IMAGE_LAYOUT_GENERAL;  // between recordings
  Owned<VkImage> owned;
  Owned<VkImageView> view;
};

std::shared_ptr<BufferState> make_buffer(const std::shared_ptr<DeviceState>& device_state,
                                         std::uint64_t size, MemoryUse use);
std::shared_ptr<BufferState> adopt_buffer(const std::shared_ptr<DeviceState>& device_state,
                                          VkBuffer buffer, std::uint64_t size,
                                          VkBufferUsageFlags usage);
std::shared_ptr<ImageState> make_image(const std::shared_ptr<DeviceState>& device_state,
                                       const ImageOptions& options);
std::shared_ptr<ImageState> adopt_image(const std::shared_ptr<DeviceState>& device_state,
                                        const AdoptedImage& adopted);

// These throw Error for a view of nothing.
const BufferState& state_of(const BufferRange& range);
const ImageState& state_of(const ImageView& image);

}  // namespace shadergen::detail
