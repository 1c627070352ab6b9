// The functions of the next layer, and the hooks that stand in for them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sanitize/layer/newer_vulkan.hpp"

// Each name also stands for the same one with KHR, with EXT and with neither.
// clang-format off
#define SHADERGEN_LAYER_INSTANCE_FUNCTIONS(X) \
  X(DestroyInstance) X(GetPhysicalDeviceImageFormatProperties) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) \
  X(GetPhysicalDeviceProperties2)

#define SHADERGEN_LAYER_DEVICE_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
  X(BindBufferMemory) X(BindBufferMemory2) X(BindImageMemory) X(BindImageMemory2) \
  X(CmdBeginConditionalRenderingEXT) X(CmdBindDescriptorSets) X(CmdBindDescriptorSets2) \
  X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdCopyBuffer) X(CmdCopyImageToBuffer) X(CmdDispatch) \
  X(CmdDispatchBase) X(CmdDispatchIndirect) X(CmdDispatchIndirect2KHR) X(CmdDispatchTileQCOM) \
  X(CmdEndConditionalRenderingEXT) X(CmdExecuteCommands) X(CmdExecuteGeneratedCommandsEXT) \
  X(CmdExecuteGeneratedCommandsNV) X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdPushConstants) \
  X(CmdPushConstants2) X(CmdPushDescriptorSet2) X(CmdPushDescriptorSetKHR) \
  X(CmdPushDescriptorSetWithTemplate2) X(CmdPushDescriptorSetWithTemplateKHR) X(CreateBuffer) \
  X(CreateBufferView) X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorSetLayout) \
  X(CreateDescriptorUpdateTemplate) X(CreateFence) X(CreateImage) X(CreateImageView) \
  X(CreatePipelineLayout) X(CreateSampler) X(CreateShaderModule) X(CreateShadersEXT) \
  X(DestroyBuffer) X(DestroyBufferView) X(DestroyCommandPool) X(DestroyDescriptorPool) \
  X(DestroyDescriptorSetLayout) X(DestroyDescriptorUpdateTemplate) X(DestroyDevice) \
  X(DestroyFence) X(DestroyImage) X(DestroyImageView) X(DestroyPipeline) X(DestroyPipelineLayout) \
  X(DestroySampler) X(DestroyShaderEXT) X(DestroyShaderModule) X(DeviceWaitIdle) \
  X(EndCommandBuffer) X(FreeCommandBuffers) X(FreeDescriptorSets) X(FreeMemory) \
  X(GetBufferDeviceAddress) X(GetBufferMemoryRequirements) X(GetDeviceBufferMemoryRequirements) \
  X(GetDeviceImageMemoryRequirements) X(GetEventStatus) X(GetFenceStatus) X(GetQueryPoolResults) \
  X(GetSemaphoreCounterValue) X(MapMemory) X(QueueSubmit) X(QueueSubmit2) X(QueueWaitIdle) \
  X(ResetCommandBuffer) X(ResetCommandPool) X(ResetDescriptorPool) \
  X(SetDebugUtilsObjectNameEXT) X(UpdateDescriptorSets) X(UpdateDescriptorSetWithTemplate) \
  X(WaitForFences) X(WaitSemaphores)
// clang-format on

namespace shadergen::tool::layer {

// A function that the next layer lacks is null.
#define SHADERGEN_DECLARE(name) PFN_vk##name name = nullptr;
struct InstanceApi {
  SHADERGEN_LAYER_INSTANCE_FUNCTIONS(SHADERGEN_DECLARE)
};
struct DeviceApi {
  SHADERGEN_LAYER_DEVICE_FUNCTIONS(SHADERGEN_DECLARE)
};
#undef SHADERGEN_DECLARE

struct Hook {
  std::string_view name;
  PFN_vkVoidFunction function;
};
using Hooks = std::vector<Hook>;

// The inner cast checks the hook's signature.
#define SHADERGEN_HOOK(name, ...) \
  Hook { "vk" #name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vk##name>(__VA_ARGS__)) }

Hooks resource_hooks();
Hooks descriptor_hooks();
Hooks kernel_hooks();
Hooks command_hooks();
Hooks dispatch_hooks();
Hooks submit_hooks();
Hooks wait_hooks();

template <typename Struct>
const Struct* find_in_chain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Struct*>(link);
}

// The program's structs may not be written to, so a change to one needs a copy of all before it.
class ChainEditor {
 public:
  // Points `chain` at copies of its structs, up to the one of `type`, and returns that copy. Null
  // if there is none, or if a struct of unknown size comes first.
  template <typename Struct>
  Struct* edit(const void*& chain, VkStructureType type) {
    return reinterpret_cast<Struct*>(copy_through(chain, type));
  }
  // Whether the chain is now without a struct of `type`.
  bool remove(const void*& chain, VkStructureType type);

 private:
  VkBaseOutStructure* copy_through(const void*& chain, VkStructureType type);

  std::vector<std::vector<uint64_t>> copies_;
};

}  // namespace shadergen::tool::layer
