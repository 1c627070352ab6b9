#include "sanitize/layer/subgroups.hpp"

#include <algorithm>

#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {

SubgroupSupport ask_subgroup_support(const Device& device) {
  const InstanceApi& vk = device.instance.vk;
  VkPhysicalDeviceProperties basic;
  vk.GetPhysicalDeviceProperties(device.physical, &basic);
  if (!device.instance.has_properties2 || basic.apiVersion < VK_API_VERSION_1_1) return {};
  VkPhysicalDeviceSubgroupSizeControlProperties control{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties subgroups{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
      .pNext = device.features.subgroup_size_control ? &control : nullptr,
      .subgroupSize = SubgroupSupport{}.size};
  VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                  .pNext = &subgroups};
  vk.GetPhysicalDeviceProperties2(device.physical, &all);
  const uint32_t wanted = settings().subgroup_size;
  return {subgroups.subgroupSize,
          (control.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
              wanted >= control.minSubgroupSize && wanted <= control.maxSubgroupSize &&
              uint64_t{wanted} * control.maxComputeWorkgroupSubgroups >=
                  basic.limits.maxComputeWorkGroupInvocations};
}

void report_wanted_subgroup_size(VkPhysicalDeviceProperties2& properties) {
  const uint32_t wanted = settings().subgroup_size;
  if (wanted == 0) return;
  const uint32_t subgroups = properties.properties.limits.maxComputeWorkGroupInvocations / wanted;
  const auto set_range = [&](auto* range) {
    range->minSubgroupSize = range->maxSubgroupSize = wanted;
    range->maxComputeWorkgroupSubgroups = std::max(range->maxComputeWorkgroupSubgroups, subgroups);
  };
  for (void* link = properties.pNext; link != nullptr;
       link = static_cast<VkBaseOutStructure*>(link)->pNext) {
    switch (static_cast<VkBaseOutStructure*>(link)->sType) {
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES:
        static_cast<VkPhysicalDeviceSubgroupProperties*>(link)->subgroupSize = wanted;
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES:
        static_cast<VkPhysicalDeviceVulkan11Properties*>(link)->subgroupSize = wanted;
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES:
        set_range(static_cast<VkPhysicalDeviceSubgroupSizeControlProperties*>(link));
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES:
        set_range(static_cast<VkPhysicalDeviceVulkan13Properties*>(link));
        break;
      default:
        break;
    }
  }
}

void SubgroupChoice::apply(const SubgroupSupport& support, const void*& chain, VkFlags& flags,
                           VkFlags varying, VkFlags full) {
  constexpr auto kType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO;
  const auto* const asked = find_in_chain<decltype(required_)>(chain, kType);
  const uint32_t wanted = settings().subgroup_size;
  checked_size = driver_size = asked != nullptr ? asked->requiredSubgroupSize : support.size;
  if (wanted == 0 || (asked != nullptr && checked_size != wanted)) return;
  checked_size = wanted;
  if (!editor_.remove(chain, kType)) return;
  flags &= ~varying;
  if (support.can_require_wanted_size) {
    required_ = {kType, const_cast<void*>(chain), wanted};
    chain = &required_;
    driver_size = wanted;
    return;
  }
  driver_size = support.size;
  // The workgroup is only known to be a multiple of the size that the program was told.
  if (wanted < driver_size) flags &= ~full;
}

}  // namespace shadergen::tool::layer
