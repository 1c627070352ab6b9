#include <bit>
#include <cstdio>

#include "sanitize/layer/newer_vulkan.hpp"
#include "scenario.hpp"

namespace shadergen::scenarios {
namespace {

// The features struct of an extension that has one feature, and that the headers may lack.
struct OneFeature {
  uint32_t type;
  void* next = nullptr;
  VkBool32 enabled = VK_TRUE;
};

void run_with_bias(const Poke& poke, uint32_t bias, uint32_t index) {
  VkCommandBuffer commands = poke.gpu.begin();
  poke.bind_buffers().dispatch(commands, bias);
  poke.finish(commands, index);
}

void push_constants(uint32_t index) {
  Gpu gpu({});
  run_with_bias(Poke(gpu), index, index);
}

void specialization(uint32_t index) {
  Gpu gpu({});
  const std::array data{decoy(index), index};
  const VkSpecializationMapEntry entry{0, 4, 4};
  const VkSpecializationInfo constants{1, &entry, sizeof data, data.data()};
  run_with_bias(
      Poke(gpu, "storage", {}, [&](auto& info) { info.stage.pSpecializationInfo = &constants; }), 0,
      index);
}

// A module given inline, and a buffer whose usage is given in 64 bits.
void maintenance5(uint32_t index) {
  OneFeature feature{1000470000};
  Gpu gpu({.extensions = {"VK_KHR_maintenance5"}, .features = &feature, .validation = false});
  const std::vector<uint32_t> words = read_module("poke_storage");
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      words.size() * sizeof(uint32_t), words.data()};
  Poke poke(gpu, "storage", {}, [&](VkComputePipelineCreateInfo& info) {
    info.stage.module = VK_NULL_HANDLE;
    info.stage.pNext = &code;
  });
  // In memory that cannot be written.
  static constexpr tool::layer::Flags2CreateInfo kUsage{tool::layer::kBufferUsageFlags2, nullptr,
                                                        kAnyUse | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  poke.x = gpu.buffer(64, 0, &kUsage);
  poke.whole_x.buffer = poke.x.handle;
  poke.bind_buffers().run(index);
}

void shader_object(uint32_t index) {
  namespace layer = tool::layer;
  OneFeature feature{1000482000};
  Gpu gpu({.extensions = {"VK_EXT_shader_object"}, .features = &feature, .validation = false});
  const Poke poke(gpu, "subgroup");
  const std::vector<uint32_t> words = read_module("poke_storage");
  const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, 4};
  const layer::ShaderCreateInfo info{.sType = static_cast<VkStructureType>(1000482002),
                                     .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                     .codeType = layer::kShaderCodeIsSpirv,
                                     .codeSize = words.size() * sizeof(uint32_t),
                                     .pCode = words.data(),
                                     .pName = "main",
                                     .setLayoutCount = 1,
                                     .pSetLayouts = &poke.layout.set,
                                     .pushConstantRangeCount = 1,
                                     .pPushConstantRanges = &push};
  layer::ShaderHandle shader = 0;
  check(gpu.function<layer::PFN_vkCreateShadersEXT>("vkCreateShadersEXT")(gpu.device, 1, &info,
                                                                          nullptr, &shader));
  VkCommandBuffer commands = gpu.begin();
  poke.bind_buffers().bind(commands, index);
  gpu.function<layer::PFN_vkCmdBindShadersEXT>("vkCmdBindShadersEXT")(commands, 1, &info.stage,
                                                                      &shader);
  vkCmdDispatch(commands, 1, 1, 1);
  poke.finish(commands, index);
  gpu.function<layer::PFN_vkDestroyShaderEXT>("vkDestroyShaderEXT")(gpu.device, shader, nullptr);
}

void robust_device(uint32_t index) {
  Gpu gpu({.robust = true});
  Poke(gpu).bind_buffers().run(index);
}

// The pipeline has the opposite of the device's robustness, for storage buffers alone.
void pipeline_robustness(uint32_t index, bool is_robust) {
  OneFeature feature{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT};
  Gpu gpu(
      {.extensions = {"VK_EXT_pipeline_robustness"}, .features = &feature, .robust = !is_robust});
  const VkPipelineRobustnessCreateInfoEXT robustness{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .storageBuffers = is_robust ? VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT
                                  : VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT};
  Poke(gpu, "storage", {}, [&](auto& info) { info.pNext = &robustness; }).bind_buffers().run(index);
}

void named(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu);
  const VkDebugUtilsObjectNameInfoEXT name{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                           nullptr, VK_OBJECT_TYPE_PIPELINE,
                                           std::bit_cast<uint64_t>(poke.pipeline), "set_one"};
  check(reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
      vkGetInstanceProcAddr(gpu.instance, "vkSetDebugUtilsObjectNameEXT"))(gpu.device, &name));
  poke.bind_buffers().run(index);
}

// Prints the sizes that the device reports, requires the first, and sets y[gl_SubgroupSize + bias].
void subgroup_size(uint32_t bias) {
  Gpu gpu({});
  VkPhysicalDeviceVulkan13Properties range{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties size{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
                                          &range};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &size};
  vkGetPhysicalDeviceProperties2(gpu.physical, &all);
  std::printf("%u %u %u\n", size.subgroupSize, range.minSubgroupSize, range.maxSubgroupSize);
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      size.subgroupSize};
  run_with_bias(Poke(gpu, "subgroup", {}, [&](auto& info) { info.stage.pNext = &required; }), bias,
                kElements);
}

}  // namespace

Scenarios pipeline_scenarios() {
  return {{"push_constants", push_constants},
          {"specialization", specialization},
          {"maintenance5", maintenance5},
          {"shader_object", shader_object},
          {"robust_device", robust_device},
          {"robust_pipeline", [](uint32_t index) { pipeline_robustness(index, true); }},
          {"robustness_disabled", [](uint32_t index) { pipeline_robustness(index, false); }},
          {"named", named},
          {"subgroup_size", subgroup_size}};
}

}  // namespace shadergen::scenarios
