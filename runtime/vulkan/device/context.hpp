#pragma once

#include "vulkan/memory/memory.hpp"
#include "vulkan/memory/samplers.hpp"
#include "vulkan/pipeline/pipelines.hpp"

namespace shadergen::detail {

// A few objects kept for reuse, since drivers are slow to make them.
template <typename T>
class Spares {
 public:
  Spares() { items_.reserve(kMost); }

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
struct Context {
  template <typename From>
  explicit Context(const From& from) : gpu(from) {}

  // As `check`, for the results of submitting and waiting. A lost device may go on to report
  // success for work that it never did, so the first word of the loss stands.
  void check_work(VkResult result, const char* action) {
    if (result == VK_ERROR_DEVICE_LOST) lost = true;
    check(lost ? VK_ERROR_DEVICE_LOST : result, action);
  }

  const Gpu gpu;
  std::atomic<bool> lost = false;
  Allocator allocator{gpu};
  Pipelines pipelines{gpu};
  Samplers samplers{gpu};
  const VkSampler default_sampler = samplers.get({});
  Spares<CommandBuffer> command_buffers;
  Spares<Owned<VkFence>> fences;
};

}  // namespace shadergen::detail
