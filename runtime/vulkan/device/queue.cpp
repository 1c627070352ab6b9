#include "vulkan/device/queue.hpp"

namespace shadergen::detail {
namespace {

// A caller that never waits is held back here, which bounds the memory that its runs hold.
constexpr std::size_t kMostRuns = 256;

}  // namespace

Run::Run(std::shared_ptr<Recording> of) : recording(std::move(of)) {
  Context& context = *recording->context;
  auto spare = context.fences.take();
  fence_ = spare ? std::move(*spare)
                 : context.gpu.make(recording->vk.CreateFence, recording->vk.DestroyFence,
                                    {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "make a fence");
}

Run::~Run() {
  Context& context = *recording->context;
  VkFence handle = fence();
  if (recording->vk.ResetFences(context.gpu.device(), 1, &handle) == VK_SUCCESS) {
    context.fences.keep(std::move(fence_));
  }
}

VkResult Run::status() const {
  return recording->vk.GetFenceStatus(recording->context->gpu.device(), fence());
}

VkResult Run::wait() const {
  VkFence handle = fence();
  VkResult result = VK_TIMEOUT;
  while (result == VK_TIMEOUT) {
    result = recording->vk.WaitForFences(recording->context->gpu.device(), 1, &handle, VK_TRUE,
                                         UINT64_MAX);
  }
  return result;
}

void finish(const Run& run) {
  run.recording->context->check_work(run.wait(), "finish the submitted work");
  if (const auto queue = run.recording->queue.lock()) queue->collect();
}

Queue::~Queue() {
  for (const auto& run : running_) run->wait();
}

std::shared_ptr<Run> Queue::start(const std::shared_ptr<Recording>& recording) {
  recording->end();
  auto run = std::make_shared<Run>(recording);
  VkCommandBuffer commands = recording->handle();
  const VkSubmitInfo work{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  running_.push_back(run);
  const VkResult result =
      recording->vk.QueueSubmit(context_->gpu.handles.queue, 1, &work, run->fence());
  if (result != VK_SUCCESS) running_.pop_back();
  if (result == VK_SUCCESS) recording->last_run = run;
  context_->check_work(result, "submit the recording");
  return run;
}

std::shared_ptr<Run> Queue::run_before_last(std::size_t count) {
  const std::lock_guard lock(mutex_);
  return running_.size() > count ? running_[running_.size() - 1 - count] : nullptr;
}

std::shared_ptr<Run> Queue::last_run_of(const Recording& recording) {
  const std::lock_guard lock(mutex_);
  return recording.last_run.lock();
}

std::shared_ptr<Run> Queue::submit(const std::shared_ptr<Recording>& recording) {
  if (const auto previous = last_run_of(*recording)) finish(*previous);
  collect();
  if (const auto oldest = run_before_last(kMostRuns)) finish(*oldest);
  const std::lock_guard lock(mutex_);
  if (!new_images_.empty()) {
    const auto introductions = std::make_shared<Recording>(context_, recording->queue);
    for (const auto& weak : new_images_) {
      if (const auto image = weak.lock()) introductions->hazards.initialise(*image);
    }
    start(introductions);
    new_images_.clear();
  }
  return start(recording);
}

void Queue::introduce(const std::shared_ptr<ImageState>& image) {
  const std::lock_guard lock(mutex_);
  if (new_images_.size() == new_images_.capacity()) {
    std::erase_if(new_images_, [](const auto& weak) { return weak.expired(); });
  }
  new_images_.push_back(image);
}

void Queue::collect() {
  for (;;) {
    std::shared_ptr<Run> done;  // outlives the lock, as it may have much to destroy
    const std::lock_guard lock(mutex_);
    // A run that failed stays, so that waiting for it reports the failure.
    if (running_.empty() || running_.front()->status() != VK_SUCCESS) return;
    done = std::move(running_.front());
    running_.pop_front();
  }
}

bool Queue::wait_idle() {
  context_->check_work(VK_SUCCESS, "finish the submitted work");
  // A fence also covers all that was submitted before it.
  const auto last = run_before_last(0);
  if (last) finish(*last);
  return last != nullptr;
}

}  // namespace shadergen::detail
