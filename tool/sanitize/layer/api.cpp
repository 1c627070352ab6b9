#include "sanitize/layer/api.hpp"

#include <cstring>

namespace shadergen::tool::layer {
namespace {

// Of the structs that extend a buffer or a shader stage. 0 for another.
size_t size_of_struct(VkStructureType type) {
  if (type == kBufferUsageFlags2) return sizeof(Flags2CreateInfo);
  switch (type) {
    case VK_STRUCTURE_TYPE_BUFFER_OPAQUE_CAPTURE_ADDRESS_CREATE_INFO:
      return sizeof(VkBufferOpaqueCaptureAddressCreateInfo);
    case VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT:
      return sizeof(VkDebugUtilsObjectNameInfoEXT);
    case VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO:
      return sizeof(VkExternalMemoryBufferCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT:
      return sizeof(VkPipelineRobustnessCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO:
      return sizeof(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo);
    case VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO:
      return sizeof(VkShaderModuleCreateInfo);
    default:
      return 0;
  }
}

}  // namespace

VkBaseOutStructure* ChainEditor::copy_through(const void*& chain, VkStructureType type) {
  const auto* const link = static_cast<const VkBaseInStructure*>(chain);
  const size_t size = link != nullptr ? size_of_struct(link->sType) : 0;
  if (size == 0) return nullptr;
  const void* rest = link->pNext;
  VkBaseOutStructure* const later = link->sType != type ? copy_through(rest, type) : nullptr;
  if (link->sType != type && later == nullptr) return nullptr;
  void* const bytes = copies_.emplace_back((size + 7) / sizeof(uint64_t)).data();
  auto* const copy = static_cast<VkBaseOutStructure*>(std::memcpy(bytes, link, size));
  copy->pNext = static_cast<VkBaseOutStructure*>(const_cast<void*>(rest));
  chain = copy;
  return later != nullptr ? later : copy;
}

bool ChainEditor::remove(const void*& chain, VkStructureType type) {
  if (find_in_chain<void>(chain, type) == nullptr) return true;
  const VkBaseOutStructure* const unwanted = copy_through(chain, type);
  if (unwanted == nullptr) return false;
  VkBaseOutStructure head{.pNext = static_cast<VkBaseOutStructure*>(const_cast<void*>(chain))};
  VkBaseOutStructure* before = &head;
  while (before->pNext != unwanted) before = before->pNext;
  before->pNext = unwanted->pNext;
  chain = head.pNext;
  return true;
}

}  // namespace shadergen::tool::layer
