#pragma once

#include "vulkan/commands/chain.hpp"
#include "vulkan/commands/descriptors.hpp"
#include "vulkan/commands/prerequisites.hpp"
#include "vulkan/commands/spans.hpp"

namespace shadergen::detail {

class Queue;
class SubmissionState;

// Throws Unsupported if its queue has none.
void require_timestamps(const LogicalDevice& device);

// What stands behind Commands: a command buffer, and everything that it refers to.
class Recording {
 public:
  Recording(std::shared_ptr<DeviceState> on, std::weak_ptr<Queue> for_queue,
            const RecordOptions& options = {});
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  VkCommandBuffer handle() const { return buffer_.handle; }
  void require_open() const {
    if (ended_) fail({"the recording has been submitted, and takes no more commands"});
  }
  void dispatch(const KernelInfo& kernel, const Call& call, const Grid& grid,
                const Addressed* addressed);
  // The application may have bound anything.
  void forget_state() { bound_ = nullptr; }
  Timestamp timestamp();
  double seconds(Timestamp from, Timestamp to) const;
  void end();

  // Throw Error unless it belongs to this device and has that usage.
  const BufferState& checked(const BufferRange& range, VkBufferUsageFlags usage) const;
  const ImageState& checked(const ImageView& image, VkImageUsageFlags usage) const;
  // Checks the range likewise.
  ResourceUse use_of(const BufferRange& range, VkBufferUsageFlags usage, bool writes);

  const std::shared_ptr<DeviceState> device_state;
  const Api& vk;
  const std::weak_ptr<Queue> queue;
  std::weak_ptr<SubmissionState> last_submission;  // under the queue's lock

 private:
  CommandBuffer buffer_;

 public:
  Hazards hazards;
  Spans spans;
  Prerequisites prerequisites;

 private:
  bool is_bound(const KernelInfo& kernel, std::span<const std::byte> constants) const;
  void bind_pipeline(const KernelInfo& kernel, std::span<const std::byte> constants);
  void bind_resources(const KernelInfo& kernel, const Call& call, const Grid& grid,
                      const Addressed* addressed);
  void list_uses(const Addressed* addressed);
  // Returns the push constants with the counter filled in.
  std::span<const std::byte> chain(const KernelInfo& kernel, const Call& call, const Grid& grid,
                                   std::uint64_t workgroups, const Addressed& addressed);
  ResourceUse counts_use(const KernelInfo& kernel, const BufferRange& counts);
  void push_constants(const Pipeline& pipeline, std::span<const std::byte> bytes);

  Descriptors descriptors_;
  Chain chain_{*this};
  std::array<const Pipeline*, 64> recent_{};  // by a hash, to spare the device's lock
  const Pipeline* bound_ = nullptr;
  std::vector<std::byte> bound_constants_;
  std::vector<std::byte> padded_push_;
  std::vector<ResourceUse> unbound_uses_;  // of the dispatch that is being recorded
  std::vector<Owned<VkQueryPool>> query_pools_;
  std::uint32_t timestamps_ = 0;
  bool ended_ = false;
  VkResult failed_ = VK_SUCCESS;
};

}  // namespace shadergen::detail
