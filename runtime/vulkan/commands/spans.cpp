#include "vulkan/commands/spans.hpp"

#include "vulkan/commands/recording.hpp"

namespace shadergen::detail {

Spans::Spans(Recording& recording, bool traced)
    : recording_(recording),
      traced_(traced),
      marks_commands_(traced || recording.device_state->device.handles.labels) {}

[[gnu::noinline]] void Spans::open(TraceSpan::Kind kind, const char* name,
                                   const std::array<std::uint32_t, 3>& workgroups) {
  const Api& vk = recording_.vk;
  const std::size_t place = spans_.size();
  if (traced_) {
    // Commands that overlapped would have no times of their own.
    vk.CmdPipelineBarrier(recording_.handle(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                          VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 0,
                          nullptr);
    spans_.push_back({{kind, name, workgroups, static_cast<std::uint32_t>(open_.size())},
                      recording_.timestamp()});
  }
  open_.push_back(place);
  if (vk.CmdBeginDebugUtilsLabelEXT == nullptr) return;
  const VkDebugUtilsLabelEXT label{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                   .pLabelName = name};
  vk.CmdBeginDebugUtilsLabelEXT(recording_.handle(), &label);
}

[[gnu::noinline]] void Spans::close() {
  if (traced_) spans_[open_.back()].to = recording_.timestamp();
  open_.pop_back();
  if (recording_.vk.CmdEndDebugUtilsLabelEXT != nullptr)
    recording_.vk.CmdEndDebugUtilsLabelEXT(recording_.handle());
}

Trace Spans::trace() const {
  if (!traced_) fail({"the recording has no trace: make it with record({.trace = true})"});
  Trace trace{recording_.device_state->device.info.name};
  for (const auto& [span, from, to] : spans_) {
    TraceSpan& timed = trace.spans.emplace_back(span);
    timed.start = recording_.seconds(spans_[0].from, from) * 1e6;
    timed.microseconds = recording_.seconds(from, to) * 1e6;
  }
  return trace;
}

}  // namespace shadergen::detail
