// A scenario runs a variant of poke.glsl, and hands it an index through one feature of Vulkan.
#pragma once

#include <map>

#include "gpu.hpp"

namespace shadergen::scenarios {

inline constexpr uint32_t kElements = 16;
inline constexpr VkBufferUsageFlags kAnyUse =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;

// It takes the index: the last element's, or one more for the planted fault.
using Scenarios = std::map<std::string, std::function<void(uint32_t)>>;
Scenarios binding_scenarios();
Scenarios pipeline_scenarios();
Scenarios queue_scenarios();

// The other of the two indices. It lies wherever and whenever the kernel should not look.
inline uint32_t decoy(uint32_t index) { return 2 * kElements - 1 - index; }

// A pipeline with its buffers, which are not yet written to the set.
struct Poke {
  Poke(Gpu& owner, const std::string& source = "storage", const LayoutOptions& options = {},
       const std::function<void(VkComputePipelineCreateInfo&)>& change = {});

  VkWriteDescriptorSet write_of(uint32_t binding, const VkDescriptorBufferInfo* buffer) const;
  void update(const VkWriteDescriptorSet& write) const;
  // Writes y, and x if it is a buffer. Gives itself.
  const Poke& bind_buffers() const;
  void bind(VkCommandBuffer commands, uint32_t bias = 0) const;
  void dispatch(VkCommandBuffer commands, uint32_t bias = 0) const;
  // Sets all of x.
  void fill(VkCommandBuffer commands, uint32_t value) const;
  // Ends and runs the commands, and then expects the driver's result.
  void finish(VkCommandBuffer commands, uint32_t index) const;
  void expect_result(uint32_t index) const;
  // Sets x just for the time of a dispatch, in one command buffer.
  void run(uint32_t index) const;

  Gpu& gpu;
  VkDescriptorType type;
  Layout layout;
  VkPipeline pipeline;
  VkDescriptorSet set;
  Buffer y;
  Buffer x;
  VkDescriptorBufferInfo whole_y;
  VkDescriptorBufferInfo whole_x;
};

}  // namespace shadergen::scenarios
