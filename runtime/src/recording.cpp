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

[[noreturn]] void fail_groups(const KernelInfo& kernel, std::size_t axis, std::uint64_t groups,
                              std::uint32_t limit) {
  fail({kernel.name, " needs ", groups, " workgroups along ",
        std::string_view("xyz").substr(axis, 1), ", and the device allows ", limit,
        " (maxComputeWorkGroupCount)"});
}

[[noreturn]] void fail_push(const KernelInfo& kernel, std::size_t given) {
  if (given == 0) fail({kernel.name, ": the push constants are not set"});
  fail({kernel.name, ": the push constants take ", kernel.push[0].size, " bytes, and were given ",
        given});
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

const Pipeline& Recording::pipeline_for(const KernelInfo& kernel, const Call& call) {
  const std::span<const std::byte> constants(call.constants.data(), call.constants.size());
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
  if (bytes.size() < range.offset + range.size) [[unlikely]] {
    padded_push_.assign(bytes.begin(), bytes.end());
    padded_push_.resize(range.offset + range.size);
    bytes = padded_push_;
  }
  vk.CmdPushConstants(handle(), pipeline.layout.get(), range.stageFlags, range.offset, range.size,
                      &bytes[range.offset]);
}

Use Recording::counts_use(const KernelInfo& kernel, const BufferRange& counts) const {
  constexpr std::uint64_t kBytes = sizeof(VkDispatchIndirectCommand);
  const BufferState& buffer = checked(counts, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  if (counts.size_bytes() < kBytes || counts.offset_bytes() % 4 != 0) {
    fail({kernel.name, ": indirect counts are 12 bytes that start at a multiple of 4"});
  }
  return {&buffer, counts.offset_bytes(), counts.offset_bytes() + kBytes, false};
}

void Recording::dispatch(const KernelInfo& kernel, const Call& call, const Grid& grid) {
  if (grid.count.x == 0 || grid.count.y == 0 || grid.count.z == 0) return;
  const Pipeline& pipeline = bound_ != nullptr && bound_->serves(kernel, call.constants)
                                 ? *bound_
                                 : pipeline_for(kernel, call);
  const auto groups_along = [&](std::size_t axis, std::uint64_t count) {
    // A count of one is the usual one along y and z, and needs no division.
    if (grid.in_threads && count > 1) count = (count - 1) / pipeline.workgroup_size[axis] + 1;
    const std::uint32_t limit = context->gpu.info.limits().maxComputeWorkGroupCount[axis];
    if (count > limit) fail_groups(kernel, axis, count, limit);
    return static_cast<std::uint32_t>(count);
  };
  const std::uint32_t x = groups_along(0, grid.count.x);
  const std::uint32_t y = groups_along(1, grid.count.y);
  const std::uint32_t z = groups_along(2, grid.count.z);
  if (call.push.size() < pipeline.push_bytes) fail_push(kernel, call.push.size());
  std::span<Use> uses = descriptors_.gather(kernel, pipeline, call.resources);
  const Indirect* indirect = grid.indirect;
  if (indirect != nullptr) {
    uses = {uses.data(), uses.size() + 1};
    uses.back() = counts_use(kernel, indirect->counts);
  }

  hazards.before(uses, indirect != nullptr ? Stage::other : Stage::compute,
                 pipeline.follows_addresses);
  if (bound_ != &pipeline) {
    vk.CmdBindPipeline(handle(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle.get());
    bound_ = &pipeline;
  }
  descriptors_.bind(handle(), pipeline);
  if (pipeline.push.size != 0) push_constants(pipeline, call.push);
  if (indirect != nullptr) {
    vk.CmdDispatchIndirect(handle(), indirect->counts.handle(), indirect->counts.offset_bytes());
  } else {
    vk.CmdDispatch(handle(), x, y, z);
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
