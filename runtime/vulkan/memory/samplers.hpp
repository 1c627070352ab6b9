#pragma once

#include <mutex>

#include "vulkan/device/gpu.hpp"

namespace shadergen::detail {

// One for each set of options, made on first use.
class Samplers {
 public:
  explicit Samplers(const Gpu& gpu) : gpu_(gpu) {}
  VkSampler get(const SamplerOptions& options);
  // False for one of the application's own.
  bool is_linear(VkSampler sampler);

 private:
  const Gpu& gpu_;
  std::mutex mutex_;
  std::vector<std::pair<SamplerOptions, Owned<VkSampler>>> made_;
};

}  // namespace shadergen::detail
