#include "vulkan/commands/recording.hpp"

namespace shadergen::detail {
namespace {

constexpr std::uint32_t kQueriesPerPool = 64;

CommandBuffer begin_commands(DeviceState& device_state) {
  const LogicalDevice& device = device_state.device;
  CommandBuffer buffer = device_state.command_buffers.take().value_or(CommandBuffer{});
  if (buffer.handle == VK_NULL_HANDLE) {
    buffer.pool = device.make(device.vk.CreateCommandPool, device.vk.DestroyCommandPool,
                              {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                               .queueFamilyIndex = device.handles.queue_family},
                              "make a command pool");
    const VkCommandBufferAllocateInfo request{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = buffer.pool.get(),
        .commandBufferCount = 1};
    check(device.vk.AllocateCommandBuffers(device.handle(), &request, &buffer.handle),
          "make a command buffer");
  }
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(device.vk.BeginCommandBuffer(buffer.handle, &begin), "start a recording");
  return buffer;
}

}  // namespace

void require_timestamps(const LogicalDevice& device) {
  if (device.timestamp_bits == 0) fail_unsupported({"the device's queue has no timestamps"});
}

Recording::Recording(std::shared_ptr<DeviceState> on, std::weak_ptr<Queue> for_queue,
                     const RecordOptions& options)
    : device_state(std::move(on)),
      vk(device_state->device.vk),
      queue(std::move(for_queue)),
      buffer_(begin_commands(*device_state)),
      hazards(vk, buffer_.handle),
      spans(*this, options.trace),
      descriptors_(device_state, hazards) {}

Recording::~Recording() {
  CommandBuffer buffer = std::move(buffer_);
  if (vk.ResetCommandPool(device_state->device.handle(), buffer.pool.get(), 0) == VK_SUCCESS) {
    device_state->command_buffers.keep(std::move(buffer));
  }
}

const BufferState& Recording::checked(const BufferRange& range, VkBufferUsageFlags usage) const {
  const BufferState& state = state_of(range);
  if (state.device_state != device_state) fail({"the buffer belongs to another device"});
  if ((state.usage & usage) != usage)
    fail({"the buffer was adopted without the usage that this needs"});
  return state;
}

const ImageState& Recording::checked(const ImageView& image, VkImageUsageFlags usage) const {
  const ImageState& state = state_of(image);
  if (state.device_state != device_state) fail({"the image belongs to another device"});
  if ((state.usage & usage) != usage)
    fail({"the image was adopted without the usage that this needs"});
  return state;
}

ResourceUse Recording::use_of(const BufferRange& range, VkBufferUsageFlags usage, bool writes) {
  return {hazards.entry_for(checked(range, usage)), range.offset_bytes(),
          range.offset_bytes() + range.size_bytes(), writes};
}

Timestamp Recording::timestamp() {
  const LogicalDevice& device = device_state->device;
  const std::uint32_t query = timestamps_ % kQueriesPerPool;
  if (query == 0) {
    require_timestamps(device);
    query_pools_.push_back(device.make(vk.CreateQueryPool, vk.DestroyQueryPool,
                                       {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = kQueriesPerPool},
                                       "make a pool of timestamps"));
    vk.CmdResetQueryPool(handle(), query_pools_.back().get(), 0, kQueriesPerPool);
  }
  vk.CmdWriteTimestamp(handle(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, query_pools_.back().get(),
                       query);
  return {timestamps_++};
}

double Recording::seconds(Timestamp from, Timestamp to) const {
  const LogicalDevice& device = device_state->device;
  if (from.index > to.index || to.index >= timestamps_) {
    fail({"the timestamps are not this recording's, or are in the wrong order"});
  }
  const auto ticks = [&](Timestamp when) {
    std::uint64_t value = 0;
    device_state->check_work(
        vk.GetQueryPoolResults(device.handle(), query_pools_[when.index / kQueriesPerPool].get(),
                               when.index % kQueriesPerPool, 1, sizeof(value), &value,
                               sizeof(value), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read a timestamp");
    return value;
  };
  const std::uint64_t elapsed =
      (ticks(to) - ticks(from)) & UINT64_MAX >> (64 - device.timestamp_bits);
  return static_cast<double>(elapsed) * device.info.limits().timestampPeriod * 1e-9;
}

void Recording::end() {
  if (failed_ != VK_SUCCESS) fail_call(failed_, "end the recording");
  while (spans.any_open()) spans.close();
  if (std::exchange(ended_, true)) return;
  hazards.finish();
  failed_ = vk.EndCommandBuffer(handle());
  check(failed_, "end the recording");
}

}  // namespace shadergen::detail
