// Asking a physical device for what goes in its DeviceInfo.
#pragma once

#include "vulkan/device/features.hpp"
#include "vulkan/device/instance.hpp"

namespace shadergen::detail {

// Also fills in the name, the version and the limits.
PhysicalDevice query_physical_device(const Instance& instance, VkPhysicalDevice device,
                                     DeviceInfo& info);

// Fills in the rest. `info.features` must hold those that are enabled.
void add_properties(const Instance& instance, const PhysicalDevice& physical, DeviceInfo& info);

DeviceInfo describe_adopted(const Instance& instance, const AdoptedDevice& adopted);

}  // namespace shadergen::detail
