#include "vulkan/commands/chain.hpp"

#include <cstring>

#include "vulkan/commands/recording.hpp"

namespace shadergen::detail {
namespace {

constexpr std::uint64_t kMostCount = INT32_MAX;
// A cache line of its own, as every multiprocessor watches it.
constexpr std::uint64_t kCounterBytes = 128;

}  // namespace

void check_unchained(const KernelInfo& kernel, std::span<const std::byte> push) {
  const FieldInfo* field = chain_counter_of(kernel);
  if (field == nullptr || field->unused) return;
  VkDeviceAddress counter = 0;
  std::memcpy(&counter, &push[field->offset], sizeof(counter));
  if (counter == 0) {
    fail({kernel.name, ": chain_counter is null; set `chained` beside the dispatch's buffers"});
  }
}

void Chain::start_counter() {
  const auto buffer = make_buffer(recording_.device_state, kCounterBytes, MemoryUse::device);
  counter_ = buffer->address();
  workgroups_ = 0;
  ResourceUse use{recording_.hazards.entry_for(*buffer), 0, kCounterBytes, true};
  recording_.hazards.before({&use, 1}, PipelineStage::other);
  recording_.vk.CmdFillBuffer(recording_.handle(), buffer->handle, 0, kCounterBytes, 0);
}

std::span<const std::byte> Chain::before(const KernelInfo& kernel, std::span<const std::byte> push,
                                         std::span<ResourceUse> uses, std::uint64_t workgroups) {
  const ChainOffsets offsets = chain_offsets(kernel);
  if (workgroups > kMostCount) {
    fail({kernel.name, ": a chained dispatch may have 2^31 - 1 workgroups, and has ", workgroups});
  }
  if (counter_ == 0 || workgroups_ + workgroups > kMostCount) start_counter();
  recording_.hazards.before_chained(uses, recording_.device_state->device.info.chains_dispatches);

  push_.assign(push.begin(), push.end());
  std::memcpy(&push_[offsets.counter], &counter_, sizeof(counter_));
  std::memcpy(&push_[offsets.count], &workgroups_, sizeof(workgroups_));
  workgroups_ += static_cast<std::uint32_t>(workgroups);
  return push_;
}

}  // namespace shadergen::detail
