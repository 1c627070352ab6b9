// What each physical device can do, and which one to take.
#pragma once

#include "vulkan/device/features.hpp"
#include "vulkan/device/instance.hpp"

namespace shadergen::detail {

struct Candidate {
  Offer offer;
  DeviceInfo info;
  std::uint32_t queue_family = 0;
};

// In the loader's order. At most one is not turned down.
std::vector<Candidate> candidates(const Instance& instance, const DeviceOptions& options);

DeviceInfo describe_adopted(const Instance& instance, const AdoptedDevice& adopted);

}  // namespace shadergen::detail
