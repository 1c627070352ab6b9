// A driver that fails on request, and is otherwise the real one. The fixture's device plays the
// application, and when it goes, the layer reports whatever a guest leaked.
#include <set>
#include <shadergen/timing.hpp>

#include "device/common.hpp"
#include "support/hooks.hpp"
#include "support/regex.hpp"

namespace shadergen {
namespace {

// Gives what a call is to return in place of the driver's result, or VK_SUCCESS for no fault.
std::function<VkResult(std::string_view name)> fault;

template <int Id, typename Function>
struct Failing;

template <int Id, typename... Arguments>
struct Failing<Id, VkResult(VKAPI_PTR*)(Arguments...)> {
  static inline std::string_view name;
  static inline VkResult(VKAPI_PTR* real)(Arguments...);

  static VKAPI_ATTR VkResult VKAPI_CALL call(Arguments... arguments) {
    const VkResult injected = fault(name);
    // Work on a device that is truly lost has ended, so here it has to as well.
    if (injected == VK_SUCCESS || name == "vkWaitForFences") {
      const VkResult result = real(arguments...);
      if (injected == VK_SUCCESS) return result;
    }
    return injected;
  }
  static PFN_vkVoidFunction over(std::string_view own_name, PFN_vkVoidFunction function) {
    name = own_name;
    real = reinterpret_cast<decltype(real)>(function);
    return reinterpret_cast<PFN_vkVoidFunction>(call);
  }
};

PFN_vkVoidFunction with_faults(std::string_view name, PFN_vkVoidFunction real) {
#define FAILING(function) \
  if (name == #function) return Failing<__COUNTER__, PFN_##function>::over(#function, real);
  // clang-format off
  FAILING(vkAllocateCommandBuffers) FAILING(vkAllocateDescriptorSets) FAILING(vkAllocateMemory)
  FAILING(vkBeginCommandBuffer) FAILING(vkBindBufferMemory) FAILING(vkBindImageMemory)
  FAILING(vkCreateBuffer) FAILING(vkCreateCommandPool) FAILING(vkCreateComputePipelines)
  FAILING(vkCreateDescriptorPool) FAILING(vkCreateDescriptorSetLayout) FAILING(vkCreateFence)
  FAILING(vkCreateImage) FAILING(vkCreateImageView) FAILING(vkCreatePipelineCache)
  FAILING(vkCreatePipelineLayout) FAILING(vkCreateQueryPool) FAILING(vkCreateSampler)
  FAILING(vkCreateShaderModule) FAILING(vkEndCommandBuffer) FAILING(vkGetQueryPoolResults)
  FAILING(vkMapMemory) FAILING(vkQueueSubmit) FAILING(vkResetCommandPool) FAILING(vkResetFences)
  FAILING(vkWaitForFences) FAILING(vkCreateDescriptorUpdateTemplate) FAILING(vkGetFenceStatus)
  // clang-format on
#undef FAILING
                                                      return real;
}

class Faults : public DeviceTest {
 protected:
  Faults() {
    fault = [](std::string_view) { return VK_SUCCESS; };
    std::erase(handles.features, "VK_KHR_push_descriptor");  // so that pools are made too
  }

  AdoptedDevice handles = hooked(device.handles(), with_faults);
};

// Uses every kind of object.
void work(Device& guest) {
  const Image volume = guest.image({Format::rgba32f, ImageShape::d3, {2, 1, 1}});
  const auto y = guest.upload(counting<float>(8));
  time_runs(guest, [&](Commands& commands) {
    commands.dispatch(kernels::paint::get(), {.volume = volume, .base = 5.0F}, Threads{2});
    commands.dispatch(kernels::sample::get(), {.volume = volume, .y = y}, Threads{2});
  });
  EXPECT_THAT(guest.download(y), ElementsAre(0, 0, 0, 5, 1, 0, 0, 5));
}

TEST_F(Faults, AnyCallMayRunOutOfMemoryAndTheDeviceGoesOn) {
  std::set<std::string_view> refused;
  for (int failing = 1, calls = 1; failing <= calls; ++failing) {
    calls = 0;
    std::string_view failed;
    fault = [&](std::string_view name) {
      if (name == "vkGetFenceStatus" || ++calls != failing) return VK_SUCCESS;
      failed = name;
      return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    };
    std::optional<Device> guest;
    try {
      work(guest.emplace(handles));
    } catch (const OutOfMemory& error) {
      EXPECT_THAT(error.what(), MatchesRegex("cannot .*: out of device memory")) << failed;
      refused.insert(failed);
      work(guest ? *guest : guest.emplace(handles));
    }
  }
  // Only allocating memory and the two resets have a way round.
  EXPECT_EQ(refused.size(), device.info().has_timestamps ? 24 : 22);
}

TEST_F(Faults, AFullHeapIsAnErrorThatPasses) {
  Device guest(handles);
  fault = [](std::string_view name) {
    return name == "vkAllocateMemory" ? VK_ERROR_OUT_OF_DEVICE_MEMORY : VK_SUCCESS;
  };
  EXPECT_THAT(refusal_of([&] { guest.buffer(2 << 20); }),
              HasSubstr("cannot allocate 2097152 bytes: out of device memory"));
  EXPECT_THROW(guest.image({.extent = {1024, 1024}}), OutOfMemory);
  EXPECT_EQ(guest.statistics().memory_bytes, 0);
  fault = [](std::string_view) { return VK_SUCCESS; };
  work(guest);
}

TEST_F(Faults, ADeviceMayBeLostAtAnyPoint) {
  int losses = 0;
  for (bool lost = true; lost; ++losses) {
    fault = [&, calls = 0](std::string_view name) mutable {
      const bool notices =
          name == "vkQueueSubmit" || name == "vkWaitForFences" || name == "vkGetQueryPoolResults";
      return notices && ++calls > losses ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
    };
    Device guest(handles);
    try {
      work(guest);
      lost = false;
    } catch (const DeviceLost& error) {
      EXPECT_THAT(error.what(), HasSubstr("the device was lost"));
      EXPECT_THROW(work(guest), DeviceLost);
    }
  }
  EXPECT_GT(losses, device.info().has_timestamps ? 6 : 4);
}

TEST_F(Faults, ALossStandsThoughTheDriverThenReportsSuccess) {
  Device guest(handles);
  const Submission earlier = guest.record().submit();
  fault = [](std::string_view name) {
    return name == "vkQueueSubmit" ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
  };
  EXPECT_THROW(guest.record().submit(), DeviceLost);
  fault = [](std::string_view) { return VK_SUCCESS; };
  EXPECT_THROW(earlier.wait(), DeviceLost);
  EXPECT_THROW(earlier.done(), DeviceLost);
  EXPECT_THROW(guest.wait_idle(), DeviceLost);
  EXPECT_THROW(guest.record().submit(), DeviceLost);
}

TEST_F(Faults, MemoryThatSubmittedWorkHoldsIsWaitedFor) {
  Device guest(handles);
  bool running = true;
  int allocations = 0;
  fault = [&](std::string_view name) {
    running = running && name != "vkWaitForFences";
    if (running && name == "vkGetFenceStatus") return VK_NOT_READY;
    const bool full = running && name == "vkAllocateMemory" && ++allocations > 1;
    return full ? VK_ERROR_OUT_OF_DEVICE_MEMORY : VK_SUCCESS;
  };
  guest.record().keep(guest.buffer(80 << 20)).submit();
  const auto next = guest.buffer(80 << 20);
  EXPECT_EQ(guest.statistics().memory_blocks, 1);
  fault = [](std::string_view) { return VK_SUCCESS; };
}

}  // namespace
}  // namespace shadergen
