// A Vulkan driver for the poorest device that Vulkan 1.1 allows: the minimum limits, no optional
// feature, no extension and no timestamps. Lavapipe does its work. It lies below the validation
// layer, which therefore holds a program to those limits.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>

#include "platforms/mock_memory.hpp"
#include "support/wrap.hpp"

namespace shadergen::mock {
namespace {

// From "Required Limits" in the specification.
void lower(VkPhysicalDeviceProperties& properties) {
  properties.apiVersion = VK_API_VERSION_1_1;
  std::ranges::copy("minimal device", properties.deviceName);
  VkPhysicalDeviceLimits& limits = properties.limits;
  limits.maxImageDimension1D = limits.maxImageDimension2D = limits.maxImageDimensionCube = 4096;
  limits.maxImageDimension3D = limits.maxImageArrayLayers = 256;
  limits.maxTexelBufferElements = 65536;
  limits.maxUniformBufferRange = 16384;
  limits.maxStorageBufferRange = 1 << 27;
  limits.maxPushConstantsSize = 128;
  limits.maxMemoryAllocationCount = 4096;
  limits.maxSamplerAllocationCount = 4000;
  limits.bufferImageGranularity = 131072;
  limits.maxBoundDescriptorSets = 4;
  limits.maxPerStageDescriptorSamplers = limits.maxPerStageDescriptorSampledImages = 16;
  limits.maxPerStageDescriptorUniformBuffers = 12;
  const char* storage_buffers = std::getenv("SHADERGEN_MOCK_STORAGE_BUFFERS");
  limits.maxPerStageDescriptorStorageBuffers =
      storage_buffers != nullptr ? static_cast<uint32_t>(std::stoul(storage_buffers)) : 4;
  limits.maxPerStageDescriptorStorageImages = 4;
  limits.maxPerStageResources = 128;
  limits.maxDescriptorSetSamplers = limits.maxDescriptorSetSampledImages = 96;
  limits.maxDescriptorSetUniformBuffers = 72;
  limits.maxDescriptorSetStorageBuffers = limits.maxDescriptorSetStorageImages = 24;
  limits.maxComputeSharedMemorySize = 16384;
  std::ranges::fill(limits.maxComputeWorkGroupCount, 65535);
  limits.maxComputeWorkGroupInvocations = 128;
  std::ranges::copy(std::initializer_list<uint32_t>{128, 128, 64}, limits.maxComputeWorkGroupSize);
  limits.minTexelBufferOffsetAlignment = limits.minUniformBufferOffsetAlignment = 256;
  limits.minStorageBufferOffsetAlignment = limits.nonCoherentAtomSize = 256;
  limits.timestampComputeAndGraphics = VK_FALSE;
}

void lower(VkPhysicalDeviceProperties2& all) {
  lower(all.properties);
  if (auto* subgroups = in_chain<VkPhysicalDeviceSubgroupProperties>(
          &all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)) {
    subgroups->supportedStages = VK_SHADER_STAGE_COMPUTE_BIT;
    subgroups->supportedOperations = VK_SUBGROUP_FEATURE_BASIC_BIT;
  }
  if (auto* sizes = in_chain<VkPhysicalDeviceMaintenance3Properties>(
          &all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)) {
    sizes->maxMemoryAllocationSize = 1 << 30;
  }
}

void lower(VkPhysicalDeviceFeatures& features) { features = {.robustBufferAccess = VK_TRUE}; }

void lower(VkPhysicalDeviceFeatures2& all) {
  lower(all.features);
  if (auto* narrow = in_chain<VkPhysicalDevice16BitStorageFeatures>(
          &all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES)) {
    *narrow = {narrow->sType, narrow->pNext};
  }
  if (auto* pointers = in_chain<VkPhysicalDeviceVariablePointersFeatures>(
          &all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES)) {
    *pointers = {pointers->sType, pointers->pNext};
  }
}

void lower(VkQueueFamilyProperties& family) { family.timestampValidBits = 0; }
void lower(VkQueueFamilyProperties2& family) { lower(family.queueFamilyProperties); }

VkResult image_limits(PFN_vkGetPhysicalDeviceImageFormatProperties real, VkPhysicalDevice device,
                      VkFormat format, VkImageType type, VkImageTiling tiling,
                      VkImageUsageFlags usage, VkImageCreateFlags flags,
                      VkImageFormatProperties* most) {
  const VkResult result = real(device, format, type, tiling, usage, flags, most);
  for (uint32_t* size : {&most->maxExtent.width, &most->maxExtent.height, &most->maxExtent.depth})
    *size = std::min(*size, type == VK_IMAGE_TYPE_3D ? 256U : 4096U);
  most->maxArrayLayers = std::min(most->maxArrayLayers, 256U);
  return result;
}

PFN_vkVoidFunction mocked(std::string_view name, PFN_vkVoidFunction function) {
  const auto lowered = [](auto real, VkPhysicalDevice device, auto* facts) {
    real(device, facts);
    lower(*facts);
  };
  const auto all_lowered = [](auto real, VkPhysicalDevice device, uint32_t* count, auto* families) {
    real(device, count, families);
    for (auto& family : std::span(families, families != nullptr ? *count : 0)) lower(family);
  };
  const auto no_extensions = [](auto /*real*/, auto /*device*/, auto /*layer*/, uint32_t* count,
                                auto /*extensions*/) {
    *count = 0;
    return VK_SUCCESS;
  };
  const auto lookup = [](auto real, VkDevice device, const char* wanted) -> PFN_vkVoidFunction {
    return mocked(wanted, real(device, wanted));
  };
  SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceProperties, lowered)
  SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceProperties2, lowered)
  SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceFeatures, lowered)
  SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceFeatures2, lowered)
  SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceQueueFamilyProperties, all_lowered)
  SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceQueueFamilyProperties2, all_lowered)
  SHADERGEN_WRAP_IF_NAMED(vkGetPhysicalDeviceImageFormatProperties, image_limits)
  SHADERGEN_WRAP_IF_NAMED(vkEnumerateDeviceExtensionProperties, no_extensions)
  SHADERGEN_WRAP_IF_NAMED(vkGetDeviceProcAddr, lookup)
  return with_mocked_memory(name, function);
}

template <typename Function>
Function* of_lavapipe(const char* name) {
  static void* const library = dlopen(SHADERGEN_LAVAPIPE, RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

extern "C" VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  return of_lavapipe<VkResult(uint32_t*)>(__func__)(version);
}

extern "C" PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
  // With lavapipe's own entry points, the loader would pass this driver by.
  if (std::string_view(name).starts_with("vk_icd")) return nullptr;
  return mocked(name,
                of_lavapipe<PFN_vkVoidFunction(VkInstance, const char*)>(__func__)(instance, name));
}

}  // namespace shadergen::mock
