#include "shadergen/named_arguments.hpp"
#include "vulkan/commands/queue.hpp"

#include "vulkan/memory/alignment.hpp"

namespace shadergen {
namespace {

using detail::fail;
using detail::PipelineStage;
using detail::Recording;
using detail::ResourceUse;

Recording& existing(const std::shared_ptr<Recording>& recording) {
  if (!recording) fail({"the Commands were moved from"});
  return *recording;
}

Recording& still_open(const std::shared_ptr<Recording>& recording) {
  existing(recording).require_open();
  return *recording;
}

ResourceUse transfer_use(Recording& recording, const BufferRange& range, bool writes) {
  return recording.use_of(
      range, writes ? VK_BUFFER_USAGE_TRANSFER_DST_BIT : VK_BUFFER_USAGE_TRANSFER_SRC_BIT, writes);
}

void require_one_size(std::uint64_t from, std::uint64_t to) {
  if (from != to) fail({"cannot copy ", from, " bytes into ", to});
}

void copy_texels(Recording& recording, const BufferRange& range, const ImageView& view,
                 bool to_image) {
  const detail::ImageState& image = recording.checked(
      view, to_image ? VK_IMAGE_USAGE_TRANSFER_DST_BIT : VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  ResourceUse uses[] = {
      transfer_use(recording, range, !to_image),
      {recording.hazards.entry_for(image), 0, 1, to_image,
       to_image ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL}};
  if (range.size_bytes() == 0) return;
  const std::uint32_t texel = facts(view.format()).texel_bytes();
  if (range.offset_bytes() % texel != 0) {
    fail({"a copy of ", facts(view.format()).name, " texels must start at a multiple of ", texel,
          " bytes, unlike ", range.offset_bytes()});
  }
  recording.hazards.before(uses, PipelineStage::other);
  const VkBufferImageCopy region = image.whole_copy(range.offset_bytes());
  recording.spans.around(TraceSpan::Kind::transfer, "copy", {}, [&] {
    if (to_image) {
      recording.vk.CmdCopyBufferToImage(recording.handle(), range.handle(), image.handle,
                                        uses[1].layout, 1, &region);
    } else {
      recording.vk.CmdCopyImageToBuffer(recording.handle(), image.handle, uses[1].layout,
                                        range.handle(), 1, &region);
    }
  });
}

// Another submission of the recording may have started since, and would be writing its timestamps.
const Recording& after_latest_run(const detail::SubmissionState& submission) {
  detail::finish(submission);
  if (const auto queue = submission.recording->queue.lock()) {
    if (const auto latest = queue->last_submission_of(*submission.recording))
      detail::finish(*latest);
  }
  return *submission.recording;
}

}  // namespace

void Submission::wait() const { detail::finish(*state_); }

bool Submission::done() const {
  const VkResult status = state_->status();
  state_->recording->device_state->check_work(status, "finish the submitted work");
  return status == VK_SUCCESS;
}

double Submission::seconds(Timestamp from, Timestamp to) const {
  return after_latest_run(*state_).seconds(from, to);
}

Trace Submission::trace() const { return after_latest_run(*state_).spans.trace(); }

Commands& Commands::dispatch(const NamedArguments& arguments, const Grid& grid) {
  return dispatch_call(arguments.kernel(), arguments.call(), grid);
}

Commands& Commands::dispatch(const NamedArguments& arguments, const Grid& grid,
                             const Addressed& addressed) {
  return dispatch_call(arguments.kernel(), arguments.call(), grid, &addressed);
}

Commands& Commands::dispatch_call(Kernel kernel, const Call& call, const Grid& grid,
                                  const Addressed* addressed) {
  existing(recording_).dispatch(kernel.info(), call, grid, addressed);
  return *this;
}

Commands& Commands::copy(const BufferRange& from, const BufferRange& to) {
  Recording& recording = still_open(recording_);
  ResourceUse uses[] = {transfer_use(recording, from, false), transfer_use(recording, to, true)};
  require_one_size(from.size_bytes(), to.size_bytes());
  if (to.size_bytes() == 0) return *this;
  if (from.handle() == to.handle() && uses[0].begin < uses[1].end && uses[1].begin < uses[0].end) {
    fail({"cannot copy between ranges that overlap"});
  }
  recording.hazards.before(uses, PipelineStage::other);
  const VkBufferCopy region{from.offset_bytes(), to.offset_bytes(), to.size_bytes()};
  recording.spans.around(TraceSpan::Kind::transfer, "copy", {}, [&] {
    recording.vk.CmdCopyBuffer(recording.handle(), from.handle(), to.handle(), 1, &region);
  });
  return *this;
}

Commands& Commands::copy(const BufferRange& from, const ImageView& to) {
  require_one_size(from.size_bytes(), to.size_bytes());
  copy_texels(still_open(recording_), from, to, true);
  return *this;
}

Commands& Commands::copy(const ImageView& from, const BufferRange& to) {
  require_one_size(from.size_bytes(), to.size_bytes());
  copy_texels(still_open(recording_), to, from, false);
  return *this;
}

Commands& Commands::fill(const BufferRange& range, std::uint32_t word) {
  Recording& recording = still_open(recording_);
  ResourceUse use = transfer_use(recording, range, true);
  if (range.size_bytes() == 0) return *this;
  const detail::BufferState& buffer = detail::state_of(range);
  if (use.end == buffer.size && buffer.memory) use.end = detail::align_up(use.end, 4);
  if (use.begin % 4 != 0 || use.end % 4 != 0) {
    fail({"cannot fill bytes ", use.begin, " to ", use.end, ": both must be multiples of 4"});
  }
  recording.hazards.before({&use, 1}, PipelineStage::other);
  recording.spans.around(TraceSpan::Kind::transfer, "fill", {}, [&] {
    recording.vk.CmdFillBuffer(recording.handle(), buffer.handle, use.begin, use.end - use.begin,
                               word);
  });
  return *this;
}

Commands& Commands::keep(const BufferRange& buffer) {
  Recording& recording = still_open(recording_);
  recording.hazards.entry_for(recording.checked(buffer, 0));
  return *this;
}

Commands& Commands::barrier() {
  still_open(recording_).hazards.hand_over();
  recording_->forget_state();
  return *this;
}

Timestamp Commands::timestamp() { return still_open(recording_).timestamp(); }

Commands& Commands::begin_label(const std::string& name) {
  still_open(recording_).spans.open(TraceSpan::Kind::label, name.c_str(), {});
  return *this;
}

Commands& Commands::end_label() {
  detail::Spans& spans = still_open(recording_).spans;
  if (!spans.any_open()) fail({"end_label has no begin_label"});
  spans.close();
  return *this;
}

Prerequisite Commands::as_prerequisite(std::string what) {
  return Prerequisite(still_open(recording_).prerequisites.offer(std::move(what)));
}

Commands& Commands::require(const Prerequisite& earlier) {
  if (!earlier.state_) fail({"the Prerequisite was moved from"});
  still_open(recording_).prerequisites.require(earlier.state_);
  return *this;
}

Submission Commands::submit() {
  const auto queue = existing(recording_).queue.lock();
  if (!queue) fail({"cannot submit the recording: its Device is gone"});
  return Submission(queue->submit(recording_));
}

std::size_t Commands::barrier_count() const { return existing(recording_).hazards.barrier_count(); }

VkCommandBuffer Commands::handle() {
  still_open(recording_).forget_state();
  return recording_->handle();
}

}  // namespace shadergen
