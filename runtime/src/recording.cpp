#include "recording.hpp"

#include <algorithm>

namespace shadergen::detail {
namespace {

constexpr std::uint32_t kQueriesPerPool = 64;

CommandBuffer begin_commands(Context& context) {
  const Gpu& gpu = context.gpu;
  CommandBuffer buffer = context.command_buffers.take().value_or(CommandBuffer{});
  if (buffer.handle == VK_NULL_HANDLE) {
    buffer.pool = gpu.make(gpu.vk.CreateCommandPool, gpu.vk.DestroyCommandPool,
                           {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                            .queueFamilyIndex = gpu.handles.queue_family},
                           "make a command pool");
    const VkCommandBufferAllocateInfo request{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = buffer.pool.get(),
        .commandBufferCount = 1};
    check(gpu.vk.AllocateCommandBuffers(gpu.device(), &request, &buffer.handle),
          "make a command buffer");
  }
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(gpu.vk.BeginCommandBuffer(buffer.handle, &begin), "start a recording");
  return buffer;
}

std::uint32_t groups_along(std::size_t axis, std::uint64_t count, std::uint32_t per_group,
                           const KernelInfo& kernel, const VkPhysicalDeviceLimits& limits) {
  // A count that fits in one workgroup is the usual one along y and z, and needs no division.
  const std::uint64_t groups = count <= per_group ? 1 : (count - 1) / per_group + 1;
  if (groups > limits.maxComputeWorkGroupCount[axis]) {
    fail({kernel.name, " needs ", groups, " workgroups along ",
          std::string_view("xyz").substr(axis, 1), ", and the device allows ",
          limits.maxComputeWorkGroupCount[axis], " (maxComputeWorkGroupCount)"});
  }
  return static_cast<std::uint32_t>(groups);
}

}  // namespace

Recording::Recording(std::shared_ptr<Context> on, std::weak_ptr<Queue> for_queue)
    : context(std::move(on)),
      vk(context->gpu.vk),
      queue(std::move(for_queue)),
      buffer_(begin_commands(*context)),
      hazards(vk, buffer_.handle),
      descriptors_(context) {}

Recording::~Recording() {
  CommandBuffer buffer = std::move(buffer_);
  if (vk.ResetCommandPool(context->gpu.device(), buffer.pool.get(), 0) == VK_SUCCESS) {
    context->command_buffers.keep(std::move(buffer));
  }
}

const BufferState& Recording::checked(const BufferRange& range, VkBufferUsageFlags usage) const {
  const BufferState& state = state_of(range);
  if (state.context != context) fail({"the buffer belongs to another device"});
  if ((state.usage & usage) != usage)
    fail({"the buffer was adopted without the usage that this needs"});
  return state;
}

const ImageState& Recording::checked(const ImageView& image, VkImageUsageFlags usage) const {
  const ImageState& state = state_of(image);
  if (state.context != context) fail({"the image belongs to another device"});
  if ((state.usage & usage) != usage)
    fail({"the image was adopted without the usage that this needs"});
  return state;
}

inline const Pipeline& Recording::pipeline_for(const KernelInfo& kernel,
                                               std::span<const std::byte> constants) {
  if (bound_ != nullptr && bound_->serves(kernel, constants)) return *bound_;
  std::uint64_t hash = kernel.id[0];
  for (const ConstantInfo& constant : kernel.constants) {
    hash = (hash ^ bits_of(constant, constants)) * 0x9e3779b97f4a7c15U;
  }
  const Pipeline*& recent = recent_[(hash >> 48) % recent_.size()];
  if (recent == nullptr || !recent->serves(kernel, constants)) {
    recent = &context->pipelines.get(kernel, constants);
  }
  return *recent;
}

inline void Recording::push_constants(const Pipeline& pipeline, std::span<const std::byte> bytes) {
  const VkPushConstantRange& range = pipeline.push;
  // Vulkan takes whole words, and a block of narrower members may stop short of one.
  const std::size_t size = std::min<std::size_t>(range.size, bytes.size() - range.offset);
  const std::byte* values = &bytes[range.offset];
  if (!pushed_.empty() && std::memcmp(pushed_.data(), values, size) == 0) return;
  pushed_.resize(range.size);
  std::memcpy(pushed_.data(), values, size);
  vk.CmdPushConstants(handle(), pipeline.layout.get(), range.stageFlags, range.offset, range.size,
                      pushed_.data());
}

void Recording::dispatch(const KernelInfo& kernel, const Call& call, const Grid& grid) {
  const std::uint64_t counts[] = {grid.count.x, grid.count.y, grid.count.z};
  if (counts[0] == 0 || counts[1] == 0 || counts[2] == 0) return;
  const Pipeline& pipeline = pipeline_for(kernel, call.constants);
  std::uint32_t groups[3];
  for (std::size_t axis = 0; axis < 3; ++axis) {
    groups[axis] =
        groups_along(axis, counts[axis], grid.in_threads ? pipeline.workgroup_size[axis] : 1,
                     kernel, context->gpu.info.limits());
  }
  if (pipeline.push.size != 0 && call.push.size() < kernel.push[0].size) {
    if (call.push.empty()) fail({kernel.name, ": the push constants are not set"});
    fail({kernel.name, ": the push constants take ", kernel.push[0].size, " bytes, and were given ",
          call.push.size()});
  }
  descriptors_.gather(kernel, pipeline, call.resources);
  if (grid.indirect != nullptr) {
    const BufferRange& range = grid.indirect->counts;
    const BufferState& buffer = checked(range, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    if (range.size_bytes() < sizeof(groups) || range.offset_bytes() % 4 != 0) {
      fail({kernel.name, ": indirect counts are 12 bytes that start at a multiple of 4"});
    }
    descriptors_.uses.push_back(
        {&buffer, range.offset_bytes(), range.offset_bytes() + sizeof(groups), false});
  }

  hazards.before(descriptors_.uses, grid.indirect != nullptr ? Stage::other : Stage::compute,
                 pipeline.follows_addresses);
  if (bound_ != &pipeline) {
    vk.CmdBindPipeline(handle(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle.get());
    bound_ = &pipeline;
    pushed_.clear();
  }
  descriptors_.bind(handle(), kernel, pipeline);
  if (pipeline.push.size != 0) push_constants(pipeline, call.push);
  if (grid.indirect != nullptr) {
    vk.CmdDispatchIndirect(handle(), grid.indirect->counts.handle(),
                           grid.indirect->counts.offset_bytes());
  } else {
    vk.CmdDispatch(handle(), groups[0], groups[1], groups[2]);
  }
}

Timestamp Recording::timestamp() {
  const Gpu& gpu = context->gpu;
  const std::uint32_t query = timestamps_ % kQueriesPerPool;
  if (query == 0) {
    if (gpu.timestamp_bits == 0) fail({"the device's queue has no timestamps"});
    query_pools_.push_back(gpu.make(vk.CreateQueryPool, vk.DestroyQueryPool,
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
  const Gpu& gpu = context->gpu;
  if (from.index > to.index || to.index >= timestamps_) {
    fail({"the timestamps are not this recording's, or are in the wrong order"});
  }
  const auto ticks = [&](Timestamp when) {
    std::uint64_t value = 0;
    check(vk.GetQueryPoolResults(gpu.device(), query_pools_[when.index / kQueriesPerPool].get(),
                                 when.index % kQueriesPerPool, 1, sizeof(value), &value,
                                 sizeof(value), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read a timestamp");
    return value;
  };
  const std::uint64_t elapsed = (ticks(to) - ticks(from)) & UINT64_MAX >> (64 - gpu.timestamp_bits);
  return static_cast<double>(elapsed) * gpu.info.limits().timestampPeriod * 1e-9;
}

void Recording::end() {
  if (failed_ != VK_SUCCESS) fail_call(failed_, "end the recording");
  if (std::exchange(ended_, true)) return;
  hazards.finish();
  failed_ = vk.EndCommandBuffer(handle());
  check(failed_, "end the recording");
}

}  // namespace shadergen::detail
