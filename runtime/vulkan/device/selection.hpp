// Which physical device to open, and why each of the others is turned down.
#pragma once

#include "vulkan/device/features.hpp"
#include "vulkan/device/instance.hpp"

namespace shadergen::detail {

struct RankedDevice {
  PhysicalDevice physical;
  DeviceInfo info;
  std::uint32_t queue_family = 0;
};

// In the loader's order. At most one is not turned down.
std::vector<RankedDevice> rank_devices(const Instance& instance, const DeviceOptions& options);

}  // namespace shadergen::detail
