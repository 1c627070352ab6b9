// Recording a dispatch. Its cost is counted in instructions, so what is rare stays out of line.
#include <cstring>

#include "vulkan/commands/recording.hpp"

namespace shadergen::detail {
namespace {

[[noreturn]] void fail_groups(const KernelInfo& kernel, std::size_t axis, std::uint64_t groups,
                              std::uint32_t limit) {
  fail_unsupported({kernel.name, " needs ", groups, " workgroups along ",
                    std::string_view("xyz").substr(axis, 1), ", and the device allows ", limit,
                    " (maxComputeWorkGroupCount)"});
}

[[noreturn]] void fail_push(const KernelInfo& kernel, std::size_t needed, std::size_t given) {
  if (given == 0) fail({kernel.name, ": the push constants are not set"});
  fail({kernel.name, ": the push constants take ", needed, " bytes, and were given ", given});
}

}  // namespace

// Whether it is the very call that bound the pipeline, as far as that depends on it.
inline bool Recording::is_bound(const KernelInfo& kernel,
                                std::span<const std::byte> constants) const {
  if (bound_ == nullptr || kernel.id[0] != bound_->id[0] || kernel.id[1] != bound_->id[1] ||
      constants.size() != bound_constants_.size())
    return false;
  // A value at a time, which for a few is quicker than a call.
  constexpr std::size_t kValue = sizeof(ConstantValue);
  for (std::size_t at = 0; at + kValue <= constants.size(); at += kValue) {
    if (std::memcmp(&constants[at], &bound_constants_[at], kValue) != 0) return false;
  }
  return true;
}

[[gnu::noinline]] void Recording::bind_pipeline(const KernelInfo& kernel,
                                                std::span<const std::byte> constants) {
  std::uint64_t hash = kernel.id[0];
  for (const ConstantInfo& constant : kernel.constants) {
    hash = (hash ^ bits_of(constant, constants)) * kHashMultiplier;
  }
  const Pipeline*& recent = recent_[(hash >> 48) % recent_.size()];
  if (recent == nullptr || !recent->serves(kernel, constants)) {
    recent = &device_state->pipelines.get(kernel, constants);
  }
  descriptors_.prepare(*recent);
  bound_constants_.assign(constants.begin(), constants.end());
  if (std::exchange(bound_, recent) != recent) {
    vk.CmdBindPipeline(handle(), VK_PIPELINE_BIND_POINT_COMPUTE, recent->handle.get());
  }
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

ResourceUse Recording::counts_use(const KernelInfo& kernel, const BufferRange& counts) {
  constexpr std::uint64_t kBytes = sizeof(VkDispatchIndirectCommand);
  const BufferState& buffer = checked(counts, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  if (counts.size_bytes() < kBytes || counts.offset_bytes() % 4 != 0) {
    fail({kernel.name, ": indirect counts are 12 bytes that start at a multiple of 4"});
  }
  return {hazards.entry_for(buffer), counts.offset_bytes(), counts.offset_bytes() + kBytes, false};
}

void Recording::list_uses(const Addressed* addressed) {
  unbound_uses_.clear();
  if (addressed == nullptr) return;
  for (const BufferRange& range : addressed->reads)
    unbound_uses_.push_back(use_of(range, 0, false));
  for (const BufferRange& range : addressed->writes)
    unbound_uses_.push_back(use_of(range, 0, true));
}

[[gnu::noinline]] std::span<const std::byte> Recording::chain(const KernelInfo& kernel,
                                                              const Call& call, const Grid& grid,
                                                              std::uint64_t workgroups,
                                                              const Addressed& addressed) {
  if (grid.unit == Grid::Unit::indirect)
    fail({kernel.name, ": a chained dispatch cannot be indirect"});
  list_uses(&addressed);
  if (unbound_uses_.empty()) fail({kernel.name, ": a chained dispatch must list its buffers"});
  return chain_.before(kernel, call.push, unbound_uses_, workgroups);
}

[[gnu::noinline]] void Recording::bind_resources(const KernelInfo& kernel, const Call& call,
                                                 const Grid& grid, const Addressed* addressed) {
  const bool indirect = grid.unit == Grid::Unit::indirect;
  if (bound_->follows_addresses && kernel.bindings.empty()) check_unchained(kernel, call.push);
  list_uses(addressed);
  // An empty list, as `{}` gives, must not switch the barriers off.
  const bool is_listed = !unbound_uses_.empty();
  if (indirect) unbound_uses_.push_back(counts_use(kernel, grid.counts));
  hazards.before(descriptors_.gather(kernel, *bound_, call.resources, unbound_uses_),
                 indirect ? PipelineStage::other : PipelineStage::compute,
                 bound_->follows_addresses && !is_listed);
  descriptors_.bind(handle(), *bound_);
}

void Recording::dispatch(const KernelInfo& kernel, const Call& call, const Grid& grid,
                         const Addressed* addressed) {
  require_open();
  if (grid.count.x == 0 || grid.count.y == 0 || grid.count.z == 0) [[unlikely]]
    return;
  if (!is_bound(kernel, call.constants)) bind_pipeline(kernel, call.constants);
  const Pipeline& pipeline = *bound_;
  const auto groups_along = [&](std::size_t axis, std::uint64_t count) {
    // The usual count along y and z needs no division.
    if (count == 1) [[likely]]
      return std::uint32_t{1};
    if (grid.unit == Grid::Unit::threads) count = (count - 1) / pipeline.workgroup_size[axis] + 1;
    const std::uint32_t limit = device_state->device.info.limits().maxComputeWorkGroupCount[axis];
    if (count > limit) fail_groups(kernel, axis, count, limit);
    return static_cast<std::uint32_t>(count);
  };
  const std::uint32_t x = groups_along(0, grid.count.x);
  const std::uint32_t y = groups_along(1, grid.count.y);
  const std::uint32_t z = groups_along(2, grid.count.z);
  if (call.push.size() < pipeline.push_bytes)
    fail_push(kernel, pipeline.push_bytes, call.push.size());

  const bool indirect = grid.unit == Grid::Unit::indirect;
  std::span<const std::byte> push = call.push;
  if (!indirect && addressed == nullptr && !pipeline.plain_inputs.empty() &&
      descriptors_.gather_plain(pipeline, call.resources)) [[likely]] {
    descriptors_.push(handle(), pipeline);
  } else if (addressed != nullptr && addressed->chained) {
    push = chain(kernel, call, grid, std::uint64_t{x} * y * z, *addressed);
  } else {
    bind_resources(kernel, call, grid, addressed);
  }
  if (pipeline.push.size != 0) push_constants(pipeline, push);
  if (indirect) {
    spans.around(TraceSpan::Kind::dispatch, kernel.name.data(), {}, [&] {
      vk.CmdDispatchIndirect(handle(), grid.counts.handle(), grid.counts.offset_bytes());
    });
  } else {
    spans.around(TraceSpan::Kind::dispatch, kernel.name.data(), {x, y, z},
                 [&] { vk.CmdDispatch(handle(), x, y, z); });
  }
}

}  // namespace shadergen::detail
