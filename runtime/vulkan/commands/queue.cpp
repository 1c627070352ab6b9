#include "vulkan/commands/queue.hpp"

namespace shadergen::detail {
namespace {

// A caller that never waits is held back here, which bounds the memory that its submissions hold.
constexpr std::size_t kMostSubmissions = 256;

}  // namespace

SubmissionState::SubmissionState(std::shared_ptr<Recording> of) : recording(std::move(of)) {
  DeviceState& device_state = *recording->device_state;
  auto spare = device_state.fences.take();
  fence_ = spare ? std::move(*spare)
                 : device_state.device.make(recording->vk.CreateFence, recording->vk.DestroyFence,
                                            {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "make a fence");
}

SubmissionState::~SubmissionState() {
  DeviceState& device_state = *recording->device_state;
  VkFence handle = fence();
  if (recording->vk.ResetFences(device_state.device.handle(), 1, &handle) == VK_SUCCESS) {
    device_state.fences.keep(std::move(fence_));
  }
}

VkResult SubmissionState::status() const {
  return recording->vk.GetFenceStatus(recording->device_state->device.handle(), fence());
}

VkResult SubmissionState::wait() const {
  VkFence handle = fence();
  VkResult result = VK_TIMEOUT;
  while (result == VK_TIMEOUT) {
    result = recording->vk.WaitForFences(recording->device_state->device.handle(), 1, &handle,
                                         VK_TRUE, UINT64_MAX);
  }
  return result;
}

void finish(const SubmissionState& submission) {
  submission.recording->device_state->check_work(submission.wait(), "finish the submitted work");
  if (const auto queue = submission.recording->queue.lock()) {
    queue->wait_for_prints();
    queue->collect();
  }
}

Queue::~Queue() {
  for (const auto& submission : running_) submission->wait();
}

std::shared_ptr<SubmissionState> Queue::start(const std::shared_ptr<Recording>& recording) {
  recording->prerequisites.check();
  recording->end();
  auto submission = std::make_shared<SubmissionState>(recording);
  VkCommandBuffer commands = recording->handle();
  const VkSubmitInfo work{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  running_.push_back(submission);
  const VkResult result =
      recording->vk.QueueSubmit(device_state_->device.handles.queue, 1, &work, submission->fence());
  if (result != VK_SUCCESS) running_.pop_back();
  if (result == VK_SUCCESS) {
    recording->last_submission = submission;
    recording->prerequisites.mark_submitted();
  }
  device_state_->check_work(result, "submit the recording");
  return submission;
}

std::shared_ptr<SubmissionState> Queue::submission_before_last(std::size_t count) {
  const std::lock_guard lock(mutex_);
  return running_.size() > count ? running_[running_.size() - 1 - count] : nullptr;
}

std::shared_ptr<SubmissionState> Queue::last_submission_of(const Recording& recording) {
  const std::lock_guard lock(mutex_);
  return recording.last_submission.lock();
}

std::shared_ptr<SubmissionState> Queue::submit(const std::shared_ptr<Recording>& recording) {
  if (const auto previous = last_submission_of(*recording)) finish(*previous);
  collect();
  if (const auto oldest = submission_before_last(kMostSubmissions)) finish(*oldest);
  const std::lock_guard lock(mutex_);
  if (!new_images_.empty()) {
    const auto transitions = std::make_shared<Recording>(device_state_, recording->queue);
    for (const auto& weak : new_images_) {
      if (const auto image = weak.lock()) transitions->hazards.initialise(*image);
    }
    start(transitions);
    new_images_.clear();
  }
  return start(recording);
}

void Queue::initialise_image(const std::shared_ptr<ImageState>& image) {
  const std::lock_guard lock(mutex_);
  if (new_images_.size() == new_images_.capacity()) {
    std::erase_if(new_images_, [](const auto& weak) { return weak.expired(); });
  }
  new_images_.push_back(image);
}

void Queue::collect() {
  for (;;) {
    std::shared_ptr<SubmissionState> done;  // outlives the lock, as it may have much to destroy
    const std::lock_guard lock(mutex_);
    // A submission that failed stays, so that waiting for it reports the failure.
    if (running_.empty() || running_.front()->status() != VK_SUCCESS) return;
    done = std::move(running_.front());
    running_.pop_front();
  }
}

void Queue::wait_for_prints() {
  const LogicalDevice& device = device_state_->device;
  if (!device.instance.prints) return;
  const std::lock_guard lock(mutex_);
  device_state_->check_work(device.vk.QueueWaitIdle(device.handles.queue),
                            "finish the submitted work");
}

bool Queue::wait_idle() {
  device_state_->check_work(VK_SUCCESS, "finish the submitted work");
  // A fence also covers all that was submitted before it.
  const auto last = submission_before_last(0);
  if (last) finish(*last);
  return last != nullptr;
}

}  // namespace shadergen::detail
