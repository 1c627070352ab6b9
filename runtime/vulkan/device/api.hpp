// Vulkan's functions. The loader is opened at run time, so that a program that links the runtime
// starts on a machine without one.
#pragma once

#include <vulkan/vulkan_core.h>

#include <utility>
#include <vector>

#include "format/fault.hpp"

// clang-format off
#define SHADERGEN_INSTANCE_FUNCTIONS(X) \
  X(CreateDebugUtilsMessengerEXT) X(CreateDevice) X(DestroyDebugUtilsMessengerEXT) \
  X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices) \
  X(GetDeviceProcAddr) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceFormatProperties) \
  X(GetPhysicalDeviceImageFormatProperties) X(GetPhysicalDeviceMemoryProperties) \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
  X(GetPhysicalDeviceQueueFamilyProperties) X(SetDebugUtilsObjectNameEXT) \
  X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(GetPhysicalDeviceToolPropertiesEXT)

#define SHADERGEN_DEVICE_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
  X(BindBufferMemory) X(BindImageMemory) X(CmdBindDescriptorSets) X(CmdBindPipeline) \
  X(CmdCopyBuffer) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) X(CmdDispatch) \
  X(CmdDispatchIndirect) X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdPushConstants) \
  X(CmdPushDescriptorSetWithTemplateKHR) X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CreateBuffer) \
  X(CreateBufferView) X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) \
  X(CreateDescriptorSetLayout) X(CreateFence) X(CreateImage) X(CreateImageView) \
  X(CreatePipelineCache) X(CreatePipelineLayout) X(CreateQueryPool) X(CreateSampler) \
  X(CreateShaderModule) X(DestroyBuffer) X(DestroyBufferView) X(DestroyCommandPool) \
  X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) X(DestroyDevice) X(DestroyFence) \
  X(DestroyImage) X(DestroyImageView) X(DestroyPipeline) X(DestroyPipelineCache) \
  X(DestroyPipelineLayout) X(DestroyQueryPool) X(DestroySampler) X(DestroyShaderModule) \
  X(FlushMappedMemoryRanges) X(InvalidateMappedMemoryRanges) \
  X(EndCommandBuffer) X(FreeMemory) X(GetBufferDeviceAddress) X(GetBufferMemoryRequirements) \
  X(GetDeviceQueue) X(GetFenceStatus) X(GetImageMemoryRequirements) X(GetPipelineCacheData) \
  X(GetQueryPoolResults) X(MapMemory) X(QueueSubmit) X(QueueWaitIdle) X(ResetCommandPool) \
  X(ResetFences) X(CreateDescriptorUpdateTemplate) X(DestroyDescriptorUpdateTemplate) \
  X(UpdateDescriptorSetWithTemplate) X(WaitForFences) \
  X(GetPipelineExecutablePropertiesKHR) X(GetPipelineExecutableStatisticsKHR)
// clang-format on

namespace shadergen::detail {

// A function that the driver lacks is null.
struct Api {
  PFN_vkGetInstanceProcAddr GetInstanceProcAddr = nullptr;
#define SHADERGEN_DECLARE(name) PFN_vk##name name = nullptr;
  SHADERGEN_INSTANCE_FUNCTIONS(SHADERGEN_DECLARE)
  SHADERGEN_DEVICE_FUNCTIONS(SHADERGEN_DECLARE)
#undef SHADERGEN_DECLARE

  template <typename Function>
  Function find(VkInstance instance, const char* name) const {
    return reinterpret_cast<Function>(GetInstanceProcAddr(instance, name));
  }
  // A loader may give the functions of VK_EXT_debug_utils though the extension is off.
  void load(VkInstance instance, bool has_debug_utils);
  void load(VkDevice device);
};

inline bool is_out_of_memory(VkResult result) {
  return result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY;
}

[[noreturn]] void fail_call(VkResult result, std::string_view action);

// `action` completes "cannot ...".
inline void check(VkResult result, const char* action) {
  if (result < VK_SUCCESS) fail_call(result, action);
}

// Calls `list(arguments..., &count, items)` twice.
template <typename T>
std::vector<T> enumerate(const T& blank, auto list, auto... arguments) {
  std::uint32_t count = 0;
  list(arguments..., &count, nullptr);
  std::vector<T> items(count, blank);
  list(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

// An object of a VkDevice, which must outlive it.
template <typename Handle>
class Owned {
 public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(VkDevice device, Handle handle, Destroy destroy)
      : device_(device), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) destroy_(device_, handle_, nullptr);
  }

  Handle get() const { return handle_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

}  // namespace shadergen::detail
