// What the layer needs of Vulkan that is newer than the oldest headers it builds with. A program
// may use these whatever the layer was built with. The structs drop the "Vk" of their names.
#pragma once

#include <vulkan/vulkan_core.h>

namespace shadergen::tool::layer {

inline constexpr auto kPipelineCreateFlags2 = static_cast<VkStructureType>(1000470005);
inline constexpr auto kBufferUsageFlags2 = static_cast<VkStructureType>(1000470006);
inline constexpr auto kImageViewSliced = static_cast<VkStructureType>(1000418001);
inline constexpr auto kObjectTypeShader = static_cast<VkObjectType>(1000482000);

inline constexpr uint64_t kPipelineUsesDescriptorHeap = 0x1000000000;
inline constexpr VkFlags kShaderUsesDescriptorHeap = 0x400;
inline constexpr VkFlags kShaderAllowsVaryingSubgroups = 0x2;
inline constexpr VkFlags kShaderRequiresFullSubgroups = 0x4;
inline constexpr uint32_t kShaderCodeIsSpirv = 1;

// VkPipelineCreateFlags2CreateInfo and VkBufferUsageFlags2CreateInfo.
struct Flags2CreateInfo {
  VkStructureType sType;
  const void* pNext;
  uint64_t flags;
};

struct BindDescriptorSetsInfo {
  VkStructureType sType;
  const void* pNext;
  VkShaderStageFlags stageFlags;
  VkPipelineLayout layout;
  uint32_t firstSet;
  uint32_t descriptorSetCount;
  const VkDescriptorSet* pDescriptorSets;
  uint32_t dynamicOffsetCount;
  const uint32_t* pDynamicOffsets;
};

struct PushConstantsInfo {
  VkStructureType sType;
  const void* pNext;
  VkPipelineLayout layout;
  VkShaderStageFlags stageFlags;
  uint32_t offset;
  uint32_t size;
  const void* pValues;
};

struct PushDescriptorSetInfo {
  VkStructureType sType;
  const void* pNext;
  VkShaderStageFlags stageFlags;
  VkPipelineLayout layout;
  uint32_t set;
  uint32_t descriptorWriteCount;
  const VkWriteDescriptorSet* pDescriptorWrites;
};

struct PushDescriptorSetWithTemplateInfo {
  VkStructureType sType;
  const void* pNext;
  VkDescriptorUpdateTemplate descriptorUpdateTemplate;
  VkPipelineLayout layout;
  uint32_t set;
  const void* pData;
};

struct ShaderCreateInfo {
  VkStructureType sType;
  const void* pNext;
  VkFlags flags;
  VkShaderStageFlagBits stage;
  VkShaderStageFlags nextStage;
  uint32_t codeType;
  size_t codeSize;
  const void* pCode;
  const char* pName;
  uint32_t setLayoutCount;
  const VkDescriptorSetLayout* pSetLayouts;
  uint32_t pushConstantRangeCount;
  const VkPushConstantRange* pPushConstantRanges;
  const VkSpecializationInfo* pSpecializationInfo;
};

using ShaderHandle = uint64_t;

template <typename Info>
using CommandWith = void(VKAPI_PTR*)(VkCommandBuffer, const Info*);

using PFN_vkCmdBindDescriptorSets2 = CommandWith<BindDescriptorSetsInfo>;
using PFN_vkCmdPushConstants2 = CommandWith<PushConstantsInfo>;
using PFN_vkCmdPushDescriptorSet2 = CommandWith<PushDescriptorSetInfo>;
using PFN_vkCmdPushDescriptorSetWithTemplate2 = CommandWith<PushDescriptorSetWithTemplateInfo>;
using PFN_vkCmdDispatchIndirect2KHR = CommandWith<void>;
using PFN_vkCmdDispatchTileQCOM = CommandWith<void>;
using PFN_vkCmdExecuteGeneratedCommandsEXT = void(VKAPI_PTR*)(VkCommandBuffer, VkBool32,
                                                              const void*);
using PFN_vkCreateShadersEXT = VkResult(VKAPI_PTR*)(VkDevice, uint32_t, const ShaderCreateInfo*,
                                                    const VkAllocationCallbacks*, ShaderHandle*);
using PFN_vkDestroyShaderEXT = void(VKAPI_PTR*)(VkDevice, ShaderHandle,
                                                const VkAllocationCallbacks*);
using PFN_vkCmdBindShadersEXT = void(VKAPI_PTR*)(VkCommandBuffer, uint32_t,
                                                 const VkShaderStageFlagBits*, const ShaderHandle*);

}  // namespace shadergen::tool::layer
