#include "vulkan/memory/samplers.hpp"

#include <algorithm>

namespace shadergen::detail {

VkSampler Samplers::get(const SamplerOptions& options) {
  if (options.filter > VK_FILTER_LINEAR ||
      options.address_mode > VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER) {
    fail({"cannot make a sampler whose filter or address mode needs an extension"});
  }
  const std::lock_guard lock(mutex_);
  for (const auto& [known, sampler] : made_) {
    if (known == options) return sampler.get();
  }
  auto sampler = device_.make(device_.vk.CreateSampler, device_.vk.DestroySampler,
                              {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                               .magFilter = options.filter,
                               .minFilter = options.filter,
                               .addressModeU = options.address_mode,
                               .addressModeV = options.address_mode,
                               .addressModeW = options.address_mode},
                              "make a sampler");
  return made_.emplace_back(options, std::move(sampler)).second.get();
}

bool Samplers::is_linear(VkSampler sampler) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(made_, [&](const auto& made) {
    return made.second.get() == sampler && made.first.filter == VK_FILTER_LINEAR;
  });
}

}  // namespace shadergen::detail
