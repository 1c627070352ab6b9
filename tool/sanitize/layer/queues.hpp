// Submitted dispatches. They are checked on the program's own threads, before any call returns
// that could tell the program that they have run. So the layer never holds a submission back, and a
// program that ends after it has waited has had its work checked.
#pragma once

#include <deque>
#include <set>

#include "sanitize/layer/commands.hpp"

namespace shadergen::tool::layer {

// Buffers that were made after a command buffer was recorded, copied just before it runs. Only its
// shaders can change them, so the interpreter's own writes keep these copies up to date.
struct NewBuffers {
  Snapshot snapshot;
  Slice slice;
  bool is_stale = false;  // as a dispatch that may write them was not checked in full
};

// One run of a dispatch.
struct Job {
  RecordedDispatch dispatch;
  std::vector<Bound> bound;
  std::string skip_reason;
  bool follows_other_subgroup_size = false;  // so its inputs may be ones that no device would make
  std::shared_ptr<NewBuffers> new_buffers;
};

struct Submission {
  Submission(const Device& owner, VkQueue used) : device(owner), queue(used) {}
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  ~Submission();

  const Device& device;
  VkQueue queue;
  VkFence fence = VK_NULL_HANDLE;
  VkCommandPool pool = VK_NULL_HANDLE;  // for the layer's own command buffers
  // It is stalled once the layer has waited for it in vain, as it may be waiting for the program.
  enum State : uint8_t { unsubmitted, pending, stalled, finished, failed } state = unsubmitted;
  std::deque<Job> unchecked;
  std::vector<RecordedDispatch> in_use;  // by the device
  std::vector<std::shared_ptr<NewBuffers>> new_buffers;
  std::set<const Capture*> shared;  // as in RecordedDispatch
};

// None of these may be called with the device's mutex held.

// Checks the dispatches whose copies the device has made, and forgets finished submissions.
void check_arrived(Device& device);
// Waits a short while for one to finish. False if there was none to wait for.
bool wait_for_oldest_submission(Device& device);
// Runs the job on the interpreter, and writes its records. Needs Device::checking.
void check(Device& device, Job& job);

}  // namespace shadergen::tool::layer
