#pragma once

#include "vulkan/memory/allocator.hpp"
#include "vulkan/memory/samplers.hpp"
#include "vulkan/pipeline/pipelines.hpp"

namespace shadergen::detail {

// A few objects kept for reuse, since drivers are slow to make them.
template <typename T>
class ObjectPool {
 public:
  ObjectPool() { items_.reserve(kMost); }

  std::optional<T> take() {
    const std::lock_guard lock(mutex_);
    if (items_.empty()) return std::nullopt;
    T item = std::move(items_.back());
    items_.pop_back();
    return item;
  }
  void keep(T item) {
    const std::lock_guard lock(mutex_);
    if (items_.size() < kMost) items_.push_back(std::move(item));
  }

 private:
  static constexpr std::size_t kMost = 16;
  std::mutex mutex_;
  std::vector<T> items_;
};

struct CommandBuffer {
  Owned<VkCommandPool> pool;
  VkCommandBuffer handle = VK_NULL_HANDLE;
};

// What everything made on a device shares, and keeps alive.
struct DeviceState {
  template <typename From>
  explicit DeviceState(const From& from) : device(from) {}

  // As `check`, for the results of submitting and waiting. A lost device may go on to report
  // success for work that it never did, so the loss is remembered.
  void check_work(VkResult result, const char* action) {
    if (result == VK_ERROR_DEVICE_LOST) lost = true;
    check(lost ? VK_ERROR_DEVICE_LOST : result, action);
  }

  const LogicalDevice device;
  std::atomic<bool> lost = false;
  Allocator allocator{device};
  Pipelines pipelines{device};
  Samplers samplers{device};
  const VkSampler default_sampler = samplers.get({});
  ObjectPool<CommandBuffer> command_buffers;
  ObjectPool<Owned<VkFence>> fences;
};

}  // namespace shadergen::detail
