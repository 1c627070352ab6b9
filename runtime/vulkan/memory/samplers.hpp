#pragma once

#include <mutex>

#include "vulkan/device/logical_device.hpp"

namespace shadergen::detail {

// One for each set of options, made on first use.
class Samplers {
 public:
  explicit Samplers(const LogicalDevice& device) : device_(device) {}
  VkSampler get(const SamplerOptions& options);
  // False for one of the application's own.
  bool is_linear(VkSampler sampler);

 private:
  const LogicalDevice& device_;
  std::mutex mutex_;
  std::vector<std::pair<SamplerOptions, Owned<VkSampler>>> made_;
};

}  // namespace shadergen::detail
