// The calls by which a program learns that its work has run.
#include <algorithm>

#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {
namespace {

constexpr uint64_t kMillisecond = 1'000'000;
// A long wait is cut into pieces, so that a kernel that hangs the device is still checked.
constexpr uint64_t kPieceOfWait = 50 * kMillisecond;
constexpr uint64_t kPatienceForMemory = 2000 * kMillisecond;

bool is_running(const Submission& submission) {
  return submission.state == Submission::pending || submission.state == Submission::stalled;
}

std::optional<Job> take_arrived(Device& device) {
  const std::lock_guard lock(device.mutex);
  for (auto at = device.submissions.begin(); at != device.submissions.end();) {
    Submission& submission = **at;
    // First, so that a submission that has finished is seen with all its markers.
    if (is_running(submission) &&
        device.vk.GetFenceStatus(device.handle, submission.fence) != VK_NOT_READY) {
      submission.state = Submission::finished;
    }
    const bool is_over = submission.state >= Submission::finished;
    if (submission.unchecked.empty()) {
      at = is_over ? device.submissions.erase(at) : std::next(at);
      continue;
    }
    const bool has_arrived = submission.unchecked.front().dispatch.slice.has_arrived();
    if (has_arrived || is_over) {
      Job job = std::move(submission.unchecked.front());
      submission.unchecked.pop_front();
      if (!has_arrived) job.skip_reason = "the device did not run it";
      return job;
    }
    ++at;
  }
  return std::nullopt;
}

std::shared_ptr<Submission> find_submission(Device& device, const auto& is_wanted) {
  const std::lock_guard lock(device.mutex);
  const auto found =
      std::ranges::find_if(device.submissions, [&](const auto& one) { return is_wanted(*one); });
  return found != device.submissions.end() ? *found : nullptr;
}

// `wait` takes a timeout. The time that the checks take does not count.
VkResult wait_and_check(Device& device, uint64_t timeout, const auto& wait) {
  for (;; timeout -= kPieceOfWait) {
    const VkResult result = wait(std::min(timeout, kPieceOfWait));
    check_arrived(device);
    if (result != VK_TIMEOUT || timeout <= kPieceOfWait) return result;
  }
}

VkResult wait_for(Device& device, const Submission& submission, uint64_t timeout) {
  return wait_and_check(device, timeout, [&](uint64_t piece) {
    return device.vk.WaitForFences(device.handle, 1, &submission.fence, VK_TRUE, piece);
  });
}

// For every queue if `queue` is null.
void wait_for_submissions(Device& device, VkQueue queue) {
  const auto is_wanted = [&](const Submission& one) {
    return is_running(one) && (queue == VK_NULL_HANDLE || one.queue == queue);
  };
  while (const std::shared_ptr<Submission> submission = find_submission(device, is_wanted)) {
    if (wait_for(device, *submission, UINT64_MAX) != VK_SUCCESS) return;
  }
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_fences(VkDevice handle, uint32_t count,
                                               const VkFence* fences, VkBool32 all,
                                               uint64_t timeout) {
  Device& device = device_of(handle);
  return wait_and_check(device, timeout, [&](uint64_t piece) {
    return device.vk.WaitForFences(handle, count, fences, all, piece);
  });
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_semaphores(VkDevice handle, const VkSemaphoreWaitInfo* info,
                                                   uint64_t timeout) {
  Device& device = device_of(handle);
  return wait_and_check(device, timeout, [&](uint64_t piece) {
    return device.vk.WaitSemaphores(handle, info, piece);
  });
}

template <auto kNext, typename Handle, typename... Arguments>
VKAPI_ATTR VkResult VKAPI_CALL ask_and_check(Handle handle, Arguments... arguments) {
  Device& device = device_of(handle);
  const VkResult result = (device.vk.*kNext)(handle, arguments...);
  check_arrived(device);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_queue(VkQueue queue) {
  wait_for_submissions(device_of(queue), queue);
  return ask_and_check<&DeviceApi::QueueWaitIdle>(queue);
}

VKAPI_ATTR VkResult VKAPI_CALL wait_for_device(VkDevice handle) {
  wait_for_submissions(device_of(handle), VK_NULL_HANDLE);
  return ask_and_check<&DeviceApi::DeviceWaitIdle>(handle);
}

}  // namespace

void check_arrived(Device& device) {
  const std::lock_guard lock(device.checking);
  while (std::optional<Job> job = take_arrived(device)) check(device, *job);
}

bool wait_for_oldest_submission(Device& device) {
  const std::shared_ptr<Submission> oldest = find_submission(
      device, [](const Submission& one) { return one.state == Submission::pending; });
  if (!oldest) {
    check_arrived(device);
    return false;
  }
  wait_for(device, *oldest, kPatienceForMemory);
  const std::lock_guard lock(device.mutex);
  // What waits behind it on its queue is no quicker.
  for (const std::shared_ptr<Submission>& other : device.submissions) {
    if (is_running(*oldest) && is_running(*other) && other->queue == oldest->queue)
      other->state = Submission::stalled;
  }
  return true;
}

#define SHADERGEN_ASK(name) SHADERGEN_HOOK(name, ask_and_check<&DeviceApi::name>)

Hooks wait_hooks() {
  return {SHADERGEN_HOOK(WaitForFences, wait_for_fences),
          SHADERGEN_HOOK(WaitSemaphores, wait_for_semaphores),
          SHADERGEN_HOOK(QueueWaitIdle, wait_for_queue),
          SHADERGEN_HOOK(DeviceWaitIdle, wait_for_device),
          SHADERGEN_ASK(GetFenceStatus),
          SHADERGEN_ASK(GetEventStatus),
          SHADERGEN_ASK(GetSemaphoreCounterValue),
          SHADERGEN_ASK(GetQueryPoolResults)};
}

}  // namespace shadergen::tool::layer
