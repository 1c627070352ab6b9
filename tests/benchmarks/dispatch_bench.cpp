// The host's time to record and submit a chain of dispatches, each of which reads what the last one
// wrote: through the runtime, and through Vulkan by hand in four ways.
// Usage: dispatch_bench [PROCESSES]
#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <optional>
#include <shadergen/runtime.hpp>

#include "bench_kernels.hpp"
#include "benchmarks/stopwatch.hpp"
#include "support/allocations.hpp"
#include "support/hooks.hpp"

namespace shadergen {
namespace {

constexpr uint32_t kDispatches = 10'000;
constexpr int kRounds = 15;

using Chain = std::vector<Buffer<uint32_t>>;  // dispatch i reads i % size and writes the next

enum class Way { pushed, by_template, fresh_sets, ready_sets };

// What is made here is left to the end of the process.
class ByHand {
#define FUNCTION(name) const PFN_##name name = find<PFN_##name>(#name)
 public:
  ByHand(const AdoptedDevice& on, const Chain& chain, Way way) : on_(on), way_(way) {
    for (const auto& buffer : chain) ranges_.push_back({buffer.handle(), 0, sizeof(uint32_t)});
    ranges_.push_back(ranges_[0]);
    make_pipeline();
    make_pools();
    if (way != Way::ready_sets) return;
    for (size_t i = 0; i < chain.size(); ++i) sets_.push_back(set_for(i));
  }

  void record_and_submit() {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_SHADER_WRITE_BIT,
                                  VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkBeginCommandBuffer(commands_, &begin);
    vkCmdBindPipeline(commands_, kPoint, pipeline_);
    for (uint32_t i = 0, at = 0; i < kDispatches; ++i, at = at + 2 == ranges_.size() ? 0 : at + 1) {
      vkCmdPipelineBarrier(commands_, kStage, kStage, 0, 1, &barrier, 0, nullptr, 0, nullptr);
      if (way_ == Way::pushed) {
        vkCmdPushDescriptorSetKHR(commands_, kPoint, layout_, 0, 2,
                                  writes_for(at, VK_NULL_HANDLE).data());
      } else if (way_ == Way::by_template) {
        vkCmdPushDescriptorSetWithTemplateKHR(commands_, template_, layout_, 0, &ranges_[at]);
      } else {
        VkDescriptorSet set = way_ == Way::ready_sets ? sets_[at] : set_for(at);
        vkCmdBindDescriptorSets(commands_, kPoint, layout_, 0, 1, &set, 0, nullptr);
      }
      vkCmdPushConstants(commands_, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(i), &i);
      vkCmdDispatch(commands_, 1, 1, 1);
    }
    vkEndCommandBuffer(commands_);
    const VkSubmitInfo work{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands_};
    vkQueueSubmit(on_.queue, 1, &work, VK_NULL_HANDLE);
  }

  void finish() {
    vkQueueWaitIdle(on_.queue);
    vkResetCommandPool(on_.device, command_pool_, 0);
    if (way_ == Way::fresh_sets) vkResetDescriptorPool(on_.device, set_pool_, 0);
  }

 private:
  static constexpr VkPipelineBindPoint kPoint = VK_PIPELINE_BIND_POINT_COMPUTE;
  static constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  static constexpr VkDescriptorType kType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

  template <typename Function>
  Function find(const char* name) const {
    const auto of_device = reinterpret_cast<PFN_vkGetDeviceProcAddr>(
        on_.get_instance_proc_addr(on_.instance, "vkGetDeviceProcAddr"));
    return reinterpret_cast<Function>(of_device(on_.device, name));
  }

  template <typename Handle, typename Info>
  Handle make(VkResult(VKAPI_PTR* create)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                          Handle*),
              const std::type_identity_t<Info>& info) {
    Handle handle = VK_NULL_HANDLE;
    if (create(on_.device, &info, nullptr, &handle) != VK_SUCCESS) throw Error("Vulkan failed");
    return handle;
  }

  void make_pipeline() {
    FUNCTION(vkCreateDescriptorSetLayout);
    FUNCTION(vkCreatePipelineLayout);
    FUNCTION(vkCreateShaderModule);
    FUNCTION(vkCreateComputePipelines);
    const VkDescriptorSetLayoutBinding bindings[] = {{0, kType, 1, VK_SHADER_STAGE_COMPUTE_BIT},
                                                     {1, kType, 1, VK_SHADER_STAGE_COMPUTE_BIT}};
    const VkFlags flags =
        way_ <= Way::by_template ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0;
    set_layout_ =
        make(vkCreateDescriptorSetLayout,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, flags, 2, bindings});
    const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    layout_ = make(vkCreatePipelineLayout, {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr,
                                            0, 1, &set_layout_, 1, &push});
    if (way_ == Way::by_template) {
      FUNCTION(vkCreateDescriptorUpdateTemplate);
      const VkDescriptorUpdateTemplateEntry entries[] = {
          {0, 0, 1, kType, 0}, {1, 0, 1, kType, sizeof(VkDescriptorBufferInfo)}};
      template_ = make(
          vkCreateDescriptorUpdateTemplate,
          {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0, 2, entries,
           VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR, set_layout_, kPoint, layout_});
    }
    const std::span<const uint32_t> code = bench_kernels::step::get().spirv();
    const VkComputePipelineCreateInfo create{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT,
                  make(vkCreateShaderModule, {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr,
                                              0, code.size_bytes(), code.data()}),
                  "main"},
        .layout = layout_};
    vkCreateComputePipelines(on_.device, VK_NULL_HANDLE, 1, &create, nullptr, &pipeline_);
  }

  void make_pools() {
    FUNCTION(vkCreateDescriptorPool);
    FUNCTION(vkCreateCommandPool);
    FUNCTION(vkAllocateCommandBuffers);
    const VkDescriptorPoolSize size{kType, 2 * kDispatches};
    set_pool_ = make(vkCreateDescriptorPool, {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              nullptr, 0, kDispatches, 1, &size});
    command_pool_ = make(vkCreateCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                               0, on_.queue_family});
    const VkCommandBufferAllocateInfo request{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              nullptr, command_pool_,
                                              VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    vkAllocateCommandBuffers(on_.device, &request, &commands_);
  }

  std::array<VkWriteDescriptorSet, 2> writes_for(size_t at, VkDescriptorSet set) const {
    constexpr VkStructureType kWrite = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    return {{{kWrite, nullptr, set, 0, 0, 1, kType, nullptr, &ranges_[at]},
             {kWrite, nullptr, set, 1, 0, 1, kType, nullptr, &ranges_[at + 1]}}};
  }

  VkDescriptorSet set_for(size_t at) const {
    const VkDescriptorSetAllocateInfo request{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              nullptr, set_pool_, 1, &set_layout_};
    VkDescriptorSet set = VK_NULL_HANDLE;
    vkAllocateDescriptorSets(on_.device, &request, &set);
    vkUpdateDescriptorSets(on_.device, 2, writes_for(at, set).data(), 0, nullptr);
    return set;
  }

  const AdoptedDevice& on_;
  const Way way_;
  FUNCTION(vkAllocateDescriptorSets);
  FUNCTION(vkBeginCommandBuffer);
  FUNCTION(vkCmdBindDescriptorSets);
  FUNCTION(vkCmdBindPipeline);
  FUNCTION(vkCmdDispatch);
  FUNCTION(vkCmdPipelineBarrier);
  FUNCTION(vkCmdPushConstants);
  FUNCTION(vkCmdPushDescriptorSetKHR);
  FUNCTION(vkCmdPushDescriptorSetWithTemplateKHR);
  FUNCTION(vkEndCommandBuffer);
  FUNCTION(vkQueueSubmit);
  FUNCTION(vkQueueWaitIdle);
  FUNCTION(vkResetCommandPool);
  FUNCTION(vkResetDescriptorPool);
  FUNCTION(vkUpdateDescriptorSets);
  std::vector<VkDescriptorBufferInfo> ranges_;
  std::vector<VkDescriptorSet> sets_;
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkDescriptorUpdateTemplate template_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  VkDescriptorPool set_pool_ = VK_NULL_HANDLE;
  VkCommandPool command_pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
#undef FUNCTION
};

Chain chain_on(Device& device, size_t length) {
  Chain chain;
  for (size_t i = 0; i < length; ++i) chain.push_back(device.buffer<uint32_t>(1));
  return chain;
}

void through_runtime(Device& device, const Chain& chain) {
  const auto kernel = bench_kernels::step::get();
  Commands commands = device.record();
  for (uint32_t i = 0, at = 0, next = 1; i < kDispatches;
       ++i, at = std::exchange(next, next + 1 == chain.size() ? 0 : next + 1)) {
    commands.dispatch(kernel, {.x = chain[at], .y = chain[next], .push = {i}}, Groups{1});
  }
  commands.submit();
}

VKAPI_ATTR void VKAPI_CALL nothing() {}

struct Figures {
  double seconds;
  size_t allocations;
};

// With no `way`, through the runtime. Without `driver`, its commands do nothing.
Figures measure(std::optional<Way> way, size_t buffers, bool driver) {
  const Device owner({.required = {"VK_KHR_push_descriptor"}});
  Device device(hooked(owner.handles(), [&](std::string_view name, PFN_vkVoidFunction real) {
    return driver || !name.starts_with("vkCmd") ? real : nothing;
  }));
  const Chain chain = chain_on(device, buffers);
  std::optional<ByHand> hand;
  if (way) hand.emplace(device.handles(), chain, *way);
  std::vector<double> seconds(kRounds);
  size_t allocated = 0;
  for (double& time : seconds) {
    device.upload(std::array{0U}, chain[0]);
    const size_t before = allocations;
    time =
        thread_seconds([&] { hand ? hand->record_and_submit() : through_runtime(device, chain); });
    allocated = allocations - before;
    hand ? hand->finish() : device.wait_idle();
    const uint32_t sum = device.download(chain[kDispatches % buffers])[0];
    if (driver && sum != kDispatches * (kDispatches - 1) / 2) throw Error("a result is wrong");
  }
  return {median(seconds), allocated};
}

// In a process of its own, since the heap that one way leaves behind slows the next.
Figures measure_apart(std::optional<Way> way, size_t buffers, bool driver) {
  static auto* const shared = static_cast<Figures*>(
      mmap(nullptr, sizeof(Figures), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::fflush(stdout);
  if (fork() == 0) {
    *shared = measure(way, buffers, driver);
    _exit(0);
  }
  if (int status = 1; wait(&status) < 0 || status != 0) throw Error("a measurement failed");
  return *shared;
}

void compare(size_t buffers, bool driver, int passes) {
  const std::pair<std::optional<Way>, const char*> all[] = {
      {std::nullopt, "shadergen"},
      {Way::pushed, "push descriptors"},
      {Way::by_template, "pushed by a template"},
      {Way::fresh_sets, "a set for each dispatch"},
      {Way::ready_sets, "sets written beforehand"}};
  fmt::print("\n{:<34}{:>14}{:>16}{:>14}\n",
             fmt::format("{} buffers{}", buffers, driver ? "" : ", without the driver"),
             "ns a dispatch", "shadergen / it", "operator new");
  // One process differs from the next by more than the ways do, so they take turns.
  const std::span ways = std::span(all).first(driver ? std::size(all) : 3);
  std::vector<std::vector<double>> seconds(ways.size());
  std::vector<size_t> allocated(ways.size());
  for (int pass = 0; pass < passes; ++pass) {
    for (size_t i = 0; i < ways.size(); ++i) {
      const Figures figures = measure_apart(ways[i].first, buffers, driver);
      seconds[i].push_back(figures.seconds);
      allocated[i] = figures.allocations;
    }
  }
  for (size_t i = 0; i < ways.size(); ++i) {
    fmt::print("{:<34}{:>14.0f}{:>16.2f}{:>14}\n", ways[i].second,
               median(seconds[i]) / kDispatches * 1e9, median(seconds[0]) / median(seconds[i]),
               allocated[i]);
  }
}

}  // namespace
}  // namespace shadergen

int main(int argc, char** argv) try {
  const int passes = argc > 1 ? std::max(std::stoi(argv[1]), 1) : 5;
  // Otherwise the page faults of a heap that shrinks and grows would hide the differences.
  mallopt(M_TRIM_THRESHOLD, INT32_MAX);
  fmt::print("{} dispatches; the median of {} processes, each the median of {} rounds\n",
             shadergen::kDispatches, passes, shadergen::kRounds);
  shadergen::compare(2, true, passes);
  shadergen::compare(1000, true, passes);
  shadergen::compare(2, false, passes);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
