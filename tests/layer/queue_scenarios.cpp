#include <csignal>
#include <cstdlib>
#include <thread>

#include "scenario.hpp"

namespace shadergen::scenarios {
namespace {

constexpr VkFlags kSimultaneous = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;

VkCommandBuffer record(Gpu& gpu, const std::function<void(VkCommandBuffer)>& body,
                       VkFlags usage = 0,
                       VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
  VkCommandBuffer commands = gpu.begin(usage, level);
  body(commands);
  check(vkEndCommandBuffer(commands));
  return commands;
}

VkCommandBuffer record_dispatch(const Poke& poke, VkFlags usage = 0,
                                VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
  poke.bind_buffers();
  return record(poke.gpu, [&](VkCommandBuffer commands) { poke.dispatch(commands); }, usage, level);
}

VkCommandBuffer record_fill(const Poke& poke, uint32_t value,
                            VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
  return record(poke.gpu, [&](VkCommandBuffer commands) { poke.fill(commands, value); }, 0, level);
}

void indirect(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu);
  const Buffer counts = gpu.buffer(64, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  VkCommandBuffer commands = gpu.begin();
  const VkDispatchIndirectCommand groups{index + 1, 1, 1};
  vkCmdUpdateBuffer(commands, counts.handle, 20, sizeof groups, &groups);
  barrier(commands);
  poke.bind_buffers().bind(commands);
  vkCmdDispatchIndirect(commands, counts.handle, 20);
  poke.finish(commands, index);
}

void base_group(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu, "storage", {},
                  [](auto& info) { info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT; });
  VkCommandBuffer commands = gpu.begin();
  poke.bind_buffers().bind(commands);
  vkCmdDispatchBase(commands, index, 0, 0, 1, 1, 1);
  poke.finish(commands, index);
}

// In this and the next few, only the second of three runs has the index.
void resubmitted(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu);
  VkCommandBuffer commands = record_dispatch(poke);
  for (const uint32_t value : {0U, index, 1U}) {
    poke.x.words[0] = value;
    gpu.run({commands});
    poke.expect_result(value);
  }
}

void simultaneous(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu);
  VkCommandBuffer shared = record_dispatch(poke, kSimultaneous);
  gpu.run({shared, record_fill(poke, index), shared, record_fill(poke, 1), shared});
  poke.expect_result(index);
}

void secondaries(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu);
  constexpr auto kSecondary = VK_COMMAND_BUFFER_LEVEL_SECONDARY;
  VkCommandBuffer once = record(
      gpu, [&](VkCommandBuffer commands) { poke.bind_buffers().dispatch(commands); }, 0,
      kSecondary);
  VkCommandBuffer twice = record(
      gpu, [&](VkCommandBuffer commands) { poke.dispatch(commands); }, kSimultaneous, kSecondary);
  const std::array all{once, record_fill(poke, index, kSecondary), twice,
                       record_fill(poke, 1, kSecondary), twice};
  VkCommandBuffer commands = gpu.begin();
  vkCmdExecuteCommands(commands, all.size(), all.data());
  poke.finish(commands, index);
}

void rerecorded(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu);
  VkCommandBuffer commands = gpu.begin();
  poke.bind_buffers().dispatch(commands, decoy(index));
  check(vkEndCommandBuffer(commands));
  const VkCommandBufferBeginInfo again{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &again));
  poke.dispatch(commands, index);
  poke.finish(commands, index);
}

// The submission waits for the host, which only then writes the index. With `finishes` false, the
// program dies first.
void wait_before_signal(uint32_t index, bool finishes) {
  Gpu gpu({});
  const Poke poke(gpu);
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  VkSemaphore timeline = gpu.make(vkCreateSemaphore, vkDestroySemaphore,
                                  {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
  const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, timeline, 1,
                                   VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT};
  const VkSemaphoreSubmitInfo done{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, timeline, 2,
                                   VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  const VkCommandBufferSubmitInfo commands{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                           record_dispatch(poke)};
  const VkSubmitInfo2 batch{
      VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &commands, 1, &done};
  poke.x.words[0] = decoy(index);
  check(vkQueueSubmit2(gpu.queue, 1, &batch, VK_NULL_HANDLE));
  const VkSemaphoreWaitInfo until{
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &done.value};
  expect(vkWaitSemaphores(gpu.device, &until, 60'000'000) == VK_TIMEOUT, "a wait can time out");
  if (!finishes) std::raise(SIGKILL);
  poke.x.words[0] = index;
  const VkSemaphoreSignalInfo go{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline, 1};
  check(vkSignalSemaphore(gpu.device, &go));
  check(vkWaitSemaphores(gpu.device, &until, UINT64_MAX));
  poke.expect_result(index);
  // Nothing more may be needed for the check.
  std::_Exit(0);
}

// Four threads on two devices. One dispatch of the 32 has the index.
void threads(uint32_t index) {
  std::array<Gpu, 2> gpus{Gpu({}), Gpu({})};
  std::vector<std::thread> all;
  all.reserve(4);
  for (uint32_t thread = 0; thread < 4; ++thread) {
    all.emplace_back([&, thread] {
      const Poke poke(gpus[thread % 2]);
      poke.bind_buffers();
      for (uint32_t turn = 0; turn < 8; ++turn) poke.run(thread == 3 && turn == 5 ? index : turn);
    });
  }
  for (std::thread& thread : all) thread.join();
}

void queue_idle(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu);
  poke.x.words[0] = index;
  VkCommandBuffer commands = record_dispatch(poke);
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
  check(vkQueueSubmit(gpu.queue, 1, &batch, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(gpu.queue));
  std::_Exit(0);
}

// Ten submissions that nothing waits for, each of which reads 600 KB.
void large_inputs(uint32_t index) {
  Gpu gpu({});
  Poke poke(gpu);
  poke.x = gpu.buffer(600'000, kAnyUse);
  poke.whole_x.buffer = poke.x.handle;
  poke.bind_buffers();
  for (uint32_t turn = 0; turn < 10; ++turn) {
    VkCommandBuffer commands = record(
        gpu, [&](VkCommandBuffer next) { poke.dispatch(next, turn == 9 ? index : turn); },
        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &commands};
    check(vkQueueSubmit(gpu.queue, 1, &batch, VK_NULL_HANDLE));
  }
  check(vkDeviceWaitIdle(gpu.device));
}

// One command buffer of `count` dispatches, each of which reads 600 KB.
void long_recording(uint32_t count) {
  Gpu gpu({});
  Poke poke(gpu);
  poke.whole_x.buffer = gpu.buffer(600'000, kAnyUse).handle;
  poke.bind_buffers();
  VkCommandBuffer commands = gpu.begin();
  for (uint32_t i = 0; i < count; ++i) poke.dispatch(commands);
  poke.finish(commands, 0);
}

// The layer's barriers hide this fault from the validation layer, if that lies below it.
void missing_barrier(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu);
  VkCommandBuffer commands = gpu.begin();
  vkCmdFillBuffer(commands, poke.x.handle, 0, VK_WHOLE_SIZE, index);
  poke.bind_buffers().dispatch(commands);
  poke.finish(commands, index);
}

}  // namespace

Scenarios queue_scenarios() {
  return {{"indirect", indirect},
          {"base_group", base_group},
          {"resubmitted", resubmitted},
          {"simultaneous", simultaneous},
          {"secondaries", secondaries},
          {"rerecorded", rerecorded},
          {"wait_before_signal", [](uint32_t index) { wait_before_signal(index, true); }},
          {"killed_while_pending", [](uint32_t index) { wait_before_signal(index, false); }},
          {"threads", threads},
          {"queue_idle", queue_idle},
          {"large_inputs", large_inputs},
          {"long_recording", long_recording},
          {"missing_barrier", missing_barrier}};
}

}  // namespace shadergen::scenarios
