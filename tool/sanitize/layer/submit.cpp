// Turns the dispatches of submitted command buffers into jobs.
#include <algorithm>

#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {
namespace {

using report::Event;

// Needs the device's mutex.
class JobMaker {
 public:
  JobMaker(Device& device, VkQueue queue)
      : device_(device), submission_(std::make_shared<Submission>(device, queue)) {}

  // Gives the command buffers to run in place of this one, which is among them.
  std::vector<VkCommandBuffer> add(VkCommandBuffer commands, bool can_add_commands) {
    CommandBuffer& state = *device_.command_buffers.find(commands);
    Recording& recording = state.recording;
    queue_family_ = state.pool->queue_family;
    can_add_commands_ = can_add_commands;
    prologue_ = epilogue_ = VK_NULL_HANDLE;
    for (const auto& [skipped, times] : recording.skipped) {
      count_submitted(skipped.kernel, skipped.runs_at_other_subgroup_size, times);
      counts_[{Event::skipped, skipped.kernel, skipped.reason}] += times;
    }
    std::shared_ptr<NewBuffers> new_buffers = copy_new_buffers(recording);
    for (const RecordedDispatch& dispatch : recording.dispatches) {
      if (dispatch.follows_unchecked_work) new_buffers = nullptr;
      try {
        add_job(dispatch, recording.usage, new_buffers);
      } catch (const Skip& skip) {
        ++counts_[{Event::skipped, dispatch.capture->name, skip.reason}];
        new_buffers = nullptr;
      }
    }
    if ((recording.usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) != 0) recording = {};
    std::vector all{prologue_, commands, epilogue_};
    // If one cannot be ended, its copies never arrive, and their jobs are counted so.
    std::erase_if(all, [&](VkCommandBuffer one) {
      return one == VK_NULL_HANDLE ||
             (one != commands && device_.vk.EndCommandBuffer(one) != VK_SUCCESS);
    });
    return all;
  }

  // Null if the device will use nothing of the layer's.
  std::shared_ptr<Submission> finish() {
    std::vector<report::Record> records;
    records.reserve(counts_.size());
    for (const auto& [key, times] : counts_) {
      const auto& [event, kernel, reason] = key;
      records.emplace_back(report::Count{event, kernel, reason, times});
    }
    write_records(records);
    if (submission_->in_use.empty()) return nullptr;
    for (const std::shared_ptr<Submission>& other : device_.submissions) {
      if (other->queue == submission_->queue) continue;
      skip_shared(*other, *submission_);
      skip_shared(*submission_, *other);
    }
    return device_.submissions.emplace_back(submission_);
  }

 private:
  void add_job(const RecordedDispatch& dispatch, VkCommandBufferUsageFlags usage,
               const std::shared_ptr<NewBuffers>& new_buffers) {
    Capture& capture = *dispatch.capture;
    const bool simultaneous = (usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
    Job job{.dispatch = dispatch,
            .bound = capture.bound,
            .follows_other_subgroup_size = device_.ran_at_other_subgroup_size,
            .new_buffers = capture.reachable_usage != 0 ? new_buffers : nullptr};
    count_submitted(capture.name, capture.kernel->runs_at_other_subgroup_size, 1);
    submission_->in_use.push_back(dispatch);
    if (dispatch.is_shared || simultaneous) submission_->shared.insert(&capture);
    if (!capture.late_sets.empty())
      job.bound = find_bindings(*capture.kernel, capture.late_sets).bound;
    if (!std::exchange(capture.holds_quota, false)) capture.kernel->quota->take(capture.shape);
    if (simultaneous) {
      if (epilogue_ == VK_NULL_HANDLE) epilogue_ = begin_own_commands();
      job.dispatch.slice = device_.staging.relocate(device_, epilogue_, dispatch.slice);
      submission_->in_use.push_back(job.dispatch);
    }
    job.dispatch.slice.clear_marker();
    submission_->unchecked.push_back(std::move(job));
  }

  // Null if there are none, or no room for them. A dispatch that reaches one is then skipped.
  std::shared_ptr<NewBuffers> copy_new_buffers(const Recording& recording) {
    VkFlags usage = 0;
    for (const auto& dispatch : recording.dispatches) usage |= dispatch.capture->reachable_usage;
    std::vector<CopySource> sources;
    if (usage != 0) add_reachable_buffers(device_, usage, recording.ended_at, {}, sources);
    if (sources.empty()) return nullptr;
    try {
      const auto copies = std::make_shared<NewBuffers>();
      prologue_ = begin_own_commands();
      copies->slice = record_snapshot(device_, prologue_, {}, std::move(sources), copies->snapshot);
      copies->slice.clear_marker();
      return submission_->new_buffers.emplace_back(copies);
    } catch (const Skip&) {
      return nullptr;
    }
  }

  void count_submitted(const std::string& kernel, bool at_other_size, uint64_t times) {
    counts_[{Event::submitted, kernel, {}}] += times;
    if (at_other_size) counts_[{Event::ran_at_other_subgroup_size, kernel, {}}] += times;
    device_.ran_at_other_subgroup_size |= at_other_size;
  }

  // Two queues would fill the same slice at once.
  static void skip_shared(Submission& submission, const Submission& other) {
    if (other.shared.empty()) return;
    for (Job& job : submission.unchecked) {
      if (other.shared.contains(job.dispatch.capture.get()))
        job.skip_reason = "its command buffer is pending on two queues at once";
    }
  }

  VkCommandBuffer begin_own_commands() {
    if (!can_add_commands_) throw Skip{"its submission has device masks"};
    const auto check = [](VkResult result) {
      if (result != VK_SUCCESS) throw Skip{"the layer could not make a command buffer"};
    };
    if (submission_->pool == VK_NULL_HANDLE) {
      const VkCommandPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .queueFamilyIndex = queue_family_};
      VkCommandPool pool = VK_NULL_HANDLE;
      check(device_.vk.CreateCommandPool(device_.handle, &info, nullptr, &pool));
      submission_->pool = pool;
    }
    const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = submission_->pool,
                                          .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    check(device_.vk.AllocateCommandBuffers(device_.handle, &one, &commands));
    check(device_.set_loader_data(device_.handle, commands));
    check(device_.vk.BeginCommandBuffer(commands, &begin));
    return commands;
  }

  Device& device_;
  std::shared_ptr<Submission> submission_;
  std::map<std::tuple<Event, std::string, std::string>, uint64_t> counts_;

  // Of the command buffer that is being added.
  uint32_t queue_family_ = 0;
  bool can_add_commands_ = true;
  VkCommandBuffer prologue_ = VK_NULL_HANDLE;
  VkCommandBuffer epilogue_ = VK_NULL_HANDLE;
};

void add_batch(JobMaker& maker, VkSubmitInfo& batch, std::vector<VkCommandBuffer>& list) {
  // That struct has a mask for each command buffer.
  const bool can_add =
      find_in_chain<void>(batch.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) == nullptr;
  for (VkCommandBuffer commands : std::span(batch.pCommandBuffers, batch.commandBufferCount)) {
    std::ranges::copy(maker.add(commands, can_add), std::back_inserter(list));
  }
  batch.pCommandBuffers = list.data();
  batch.commandBufferCount = static_cast<uint32_t>(list.size());
}

void add_batch(JobMaker& maker, VkSubmitInfo2& batch,
               std::vector<VkCommandBufferSubmitInfo>& list) {
  for (const auto& info : std::span(batch.pCommandBufferInfos, batch.commandBufferInfoCount)) {
    for (VkCommandBuffer commands : maker.add(info.commandBuffer, true)) {
      const VkCommandBufferSubmitInfo own{.sType = info.sType, .commandBuffer = commands};
      list.push_back(commands == info.commandBuffer ? info : own);
    }
  }
  batch.pCommandBufferInfos = list.data();
  batch.commandBufferInfoCount = static_cast<uint32_t>(list.size());
}

template <auto kNext, typename Item, typename Batch>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const Batch* given,
                                      VkFence fence) {
  Device& device = device_of(queue);
  // A command buffer that runs again fills the same slices again.
  check_arrived(device);
  std::vector batches(given, given + count);
  std::vector<std::vector<Item>> lists(count);
  std::unique_lock lock(device.mutex);
  JobMaker maker(device, queue);
  for (uint32_t i = 0; i < count; ++i) add_batch(maker, batches[i], lists[i]);
  const std::shared_ptr<Submission> submission = maker.finish();
  lock.unlock();
  if (!submission) return (device.vk.*kNext)(queue, count, given, fence);

  // The layer's fence goes first, so that it has been signalled whenever the program's has.
  const VkFenceCreateInfo info{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence own = VK_NULL_HANDLE;
  VkResult result = device.vk.CreateFence(device.handle, &info, nullptr, &own);
  if (result == VK_SUCCESS) {
    submission->fence = own;
    result = (device.vk.*kNext)(queue, count, batches.data(), own);
  }
  lock.lock();
  submission->state = result == VK_SUCCESS ? Submission::pending : Submission::failed;
  lock.unlock();
  if (result != VK_SUCCESS || fence == VK_NULL_HANDLE) return result;
  return (device.vk.*kNext)(queue, 0, nullptr, fence);
}

}  // namespace

Submission::~Submission() {
  if (pool != VK_NULL_HANDLE) device.vk.DestroyCommandPool(device.handle, pool, nullptr);
  if (fence != VK_NULL_HANDLE) device.vk.DestroyFence(device.handle, fence, nullptr);
}

Hooks submit_hooks() {
  return {
      SHADERGEN_HOOK(QueueSubmit, submit<&DeviceApi::QueueSubmit, VkCommandBuffer>),
      SHADERGEN_HOOK(QueueSubmit2, submit<&DeviceApi::QueueSubmit2, VkCommandBufferSubmitInfo>)};
}

}  // namespace shadergen::tool::layer
