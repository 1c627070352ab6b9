#pragma once

#include <deque>

#include "vulkan/commands/recording.hpp"

namespace shadergen::detail {

// One submission of a recording. Any thread may wait for it.
class Run {
 public:
  explicit Run(std::shared_ptr<Recording> of);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  VkFence fence() const { return fence_.get(); }
  // VK_SUCCESS, VK_NOT_READY or an error.
  VkResult status() const;
  VkResult wait() const;

  const std::shared_ptr<Recording> recording;

 private:
  Owned<VkFence> fence_;
};

// Holds each run, and so all that it uses, until the device is done with it.
class Queue {
 public:
  explicit Queue(std::shared_ptr<Context> context) : context_(std::move(context)) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  // The recording's latest run, if anything still holds that.
  std::shared_ptr<Run> last_run_of(const Recording& recording);
  std::shared_ptr<Run> submit(const std::shared_ptr<Recording>& recording);
  // The image gets its first layout ahead of the next submission.
  void introduce(const std::shared_ptr<ImageState>& image);
  // Lets go of the runs that are done.
  void collect();
  // Returns whether there was anything to wait for.
  bool wait_idle();

 private:
  std::shared_ptr<Run> start(const std::shared_ptr<Recording>& recording);
  std::shared_ptr<Run> run_before_last(std::size_t count);

  std::shared_ptr<Context> context_;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Run>> running_;
  std::vector<std::weak_ptr<ImageState>> new_images_;
};

// Throws Error if the device failed.
void finish(const Run& run);

}  // namespace shadergen::detail
