// --subgroup-size: what the program is told, and what the driver is asked for.
#pragma once

#include "sanitize/layer/api.hpp"

namespace shadergen::tool::layer {

struct Device;

struct SubgroupSupport {
  uint32_t size = 32;  // where Vulkan 1.0 does not say
  bool can_require_wanted_size = false;
};

SubgroupSupport ask_subgroup_support(const Device& device);

void report_wanted_subgroup_size(VkPhysicalDeviceProperties2& properties);

// Changes a stage's chain and flags to what the driver can do. They then point into this object.
class SubgroupChoice {
 public:
  void apply(const SubgroupSupport& support, const void*& chain, VkFlags& flags, VkFlags varying,
             VkFlags full);

  uint32_t checked_size = 0;
  uint32_t driver_size = 0;

 private:
  ChainEditor editor_;
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required_{};
};

}  // namespace shadergen::tool::layer
