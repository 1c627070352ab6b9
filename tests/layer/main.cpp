#include <cstdio>

#include "scenario.hpp"

namespace shadergen::scenarios {

Poke::Poke(Gpu& owner, const std::string& source, const LayoutOptions& options,
           const std::function<void(VkComputePipelineCreateInfo&)>& change)
    : gpu(owner),
      type(options.type),
      layout(gpu.layout(options)),
      pipeline(gpu.pipeline(layout, "poke_" + source, change)),
      set((options.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR) != 0
              ? VK_NULL_HANDLE
              : gpu.set(layout)),
      y(gpu.buffer(kElements * sizeof(uint32_t), kAnyUse)),
      x(gpu.buffer(1024, kAnyUse | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT)),
      whole_y{y.handle, 0, VK_WHOLE_SIZE},
      whole_x{x.handle, 0, VK_WHOLE_SIZE} {}

VkWriteDescriptorSet Poke::write_of(uint32_t binding, const VkDescriptorBufferInfo* buffer) const {
  const bool like_x = binding == 1 || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  return {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
          .dstSet = set,
          .dstBinding = binding,
          .descriptorCount = 1,
          .descriptorType = like_x ? type : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
          .pBufferInfo = buffer};
}

void Poke::update(const VkWriteDescriptorSet& write) const {
  vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
}

const Poke& Poke::bind_buffers() const {
  update(write_of(0, &whole_y));
  if (type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER || type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
    update(write_of(1, &whole_x));
  return *this;
}

void Poke::bind(VkCommandBuffer commands, uint32_t bias) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdPushConstants(commands, layout.pipeline, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof bias, &bias);
  if (set == VK_NULL_HANDLE || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) return;
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout.pipeline, 0, 1, &set, 0,
                          nullptr);
}

void Poke::dispatch(VkCommandBuffer commands, uint32_t bias) const {
  bind(commands, bias);
  vkCmdDispatch(commands, 1, 1, 1);
  barrier(commands);
}

void Poke::fill(VkCommandBuffer commands, uint32_t value) const {
  vkCmdFillBuffer(commands, x.handle, 0, VK_WHOLE_SIZE, value);
  barrier(commands);
}

void Poke::expect_result(uint32_t index) const {
  expect(index >= kElements || y.words[index] == 1, "the driver's result arrives");
}

void Poke::finish(VkCommandBuffer commands, uint32_t index) const {
  barrier(commands);
  check(vkEndCommandBuffer(commands));
  gpu.run({commands});
  expect_result(index);
}

void Poke::run(uint32_t index) const {
  x.words[0] = decoy(index);
  VkCommandBuffer commands = gpu.begin(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
  fill(commands, index);
  dispatch(commands);
  fill(commands, decoy(index));
  finish(commands, index);
}

}  // namespace shadergen::scenarios

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the test
  using namespace shadergen::scenarios;
  Scenarios all = binding_scenarios();
  all.merge(pipeline_scenarios());
  all.merge(queue_scenarios());
  if (argc != 3) {
    std::fputs("usage: layer_scenarios SCENARIO INDEX\n", stderr);
    return 2;
  }
  all.at(argv[1])(static_cast<uint32_t>(std::stoul(argv[2])));
}
