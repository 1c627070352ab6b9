#pragma once

#include <deque>

#include "vulkan/commands/recording.hpp"

namespace shadergen::detail {

// One submission of a recording. Any thread may wait for it.
class SubmissionState {
 public:
  explicit SubmissionState(std::shared_ptr<Recording> of);
  SubmissionState(const SubmissionState&) = delete;
  SubmissionState& operator=(const SubmissionState&) = delete;
  ~SubmissionState();

  VkFence fence() const { return fence_.get(); }
  // VK_SUCCESS, VK_NOT_READY or an error.
  VkResult status() const;
  VkResult wait() const;

  const std::shared_ptr<Recording> recording;

 private:
  Owned<VkFence> fence_;
};

// Holds each submission, and so all that it uses, until the device is done with it.
class Queue {
 public:
  explicit Queue(std::shared_ptr<DeviceState> device_state)
      : device_state_(std::move(device_state)) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  // The recording's latest submission, if anything still holds that.
  std::shared_ptr<SubmissionState> last_submission_of(const Recording& recording);
  std::shared_ptr<SubmissionState> submit(const std::shared_ptr<Recording>& recording);
  // The image gets its first layout ahead of the next submission.
  void initialise_image(const std::shared_ptr<ImageState>& image);
  // Releases the submissions that are done.
  void collect();
  // Newer validation layers deliver what shaders print some time after a fence is signalled, but
  // before the queue counts as idle.
  void wait_for_prints();
  // Returns whether there was anything to wait for.
  bool wait_idle();

 private:
  std::shared_ptr<SubmissionState> start(const std::shared_ptr<Recording>& recording);
  std::shared_ptr<SubmissionState> submission_before_last(std::size_t count);

  std::shared_ptr<DeviceState> device_state_;
  std::mutex mutex_;
  std::deque<std::shared_ptr<SubmissionState>> running_;
  std::vector<std::weak_ptr<ImageState>> new_images_;
};

// Throws Error if the device failed.
void finish(const SubmissionState& submission);

}  // namespace shadergen::detail
