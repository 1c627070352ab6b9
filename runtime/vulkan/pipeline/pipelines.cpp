#include "vulkan/pipeline/pipelines.hpp"

#include <algorithm>
#include <bit>

#include "vulkan/memory/alignment.hpp"
#include "vulkan/pipeline/entry_point.hpp"
#include "vulkan/pipeline/statistics.hpp"

namespace shadergen::detail {
namespace {

// The least maxPushDescriptors that a device may have.
constexpr std::uint32_t kMostPushedDescriptors = 32;

using SetBindings = std::vector<VkDescriptorSetLayoutBinding>;

void add_templates(const LogicalDevice& device, const std::vector<SetBindings>& sets,
                   Pipeline& pipeline) {
  pipeline.templates.resize(sets.size());
  std::size_t index = 0;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    std::vector<VkDescriptorUpdateTemplateEntry> entries;
    for (const VkDescriptorSetLayoutBinding& binding : sets[set]) {
      entries.push_back({binding.binding, 0, binding.descriptorCount, binding.descriptorType,
                         index * sizeof(Descriptor), sizeof(Descriptor)});
      index += binding.descriptorCount;
    }
    if (entries.empty()) continue;
    pipeline.templates[set] = device.make(
        device.vk.CreateDescriptorUpdateTemplate, device.vk.DestroyDescriptorUpdateTemplate,
        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
         .descriptorUpdateEntryCount = static_cast<std::uint32_t>(entries.size()),
         .pDescriptorUpdateEntries = entries.data(),
         .templateType = pipeline.pushes_descriptors
                             ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
                             : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
         .descriptorSetLayout = pipeline.set_layouts[set].get(),
         .pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
         .pipelineLayout = pipeline.layout.get()},
        "make a template of descriptors");
  }
}

void add_layout(const LogicalDevice& device, const SpecializedKernel& specialized,
                Pipeline& pipeline) {
  const KernelInfo& kernel = specialized.kernel;
  std::vector<SetBindings> sets;
  for (const BindingInfo& binding : kernel.bindings) {
    pipeline.least_bytes.push_back(specialized.min_bytes(binding) +
                                   (binding.needs_element ? binding.stride : 0));
    if (binding.access == Access::unused) continue;
    const auto type = static_cast<VkDescriptorType>(binding.kind);
    sets.resize(binding.set + 1);
    sets.back().push_back({binding.binding, type, binding.count, VK_SHADER_STAGE_COMPUTE_BIT});
    pipeline.descriptors += binding.count;
  }
  pipeline.pushes_descriptors = sets.size() == 1 &&
                                pipeline.descriptors <= kMostPushedDescriptors &&
                                device.info.has("VK_KHR_push_descriptor");
  std::vector<VkDescriptorSetLayout> handles;
  for (const auto& bindings : sets) {
    VkDescriptorSetLayoutCreateInfo create{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = static_cast<std::uint32_t>(bindings.size()),
        .pBindings = bindings.data()};
    if (pipeline.pushes_descriptors)
      create.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
    pipeline.set_layouts.push_back(device.make(device.vk.CreateDescriptorSetLayout,
                                               device.vk.DestroyDescriptorSetLayout, create,
                                               "make a descriptor set layout"));
    handles.push_back(pipeline.set_layouts.back().get());
  }
  if (!kernel.push.empty() && !kernel.push[0].parts.empty()) {
    const std::uint32_t start = kernel.push[0].parts[0].offset & ~3U;
    pipeline.push_bytes = static_cast<std::uint32_t>(specialized.push_bytes());
    // The validation layer measures a block that a constant has shrunk by its declared size.
    const std::uint32_t end = std::clamp(kernel.push[0].size, pipeline.push_bytes,
                                         device.info.limits().maxPushConstantsSize);
    pipeline.push = {VK_SHADER_STAGE_COMPUTE_BIT, start,
                     static_cast<std::uint32_t>(align_up(end, 4)) - start};
  }
  pipeline.layout = device.make(device.vk.CreatePipelineLayout, device.vk.DestroyPipelineLayout,
                                {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                 .setLayoutCount = static_cast<std::uint32_t>(handles.size()),
                                 .pSetLayouts = handles.data(),
                                 .pushConstantRangeCount = pipeline.push.size != 0 ? 1U : 0U,
                                 .pPushConstantRanges = &pipeline.push},
                                "make a pipeline layout");
  add_templates(device, sets, pipeline);
}

std::vector<PlainInput> plain_inputs(const LogicalDevice& device, const KernelInfo& kernel,
                                     const Pipeline& pipeline) {
  std::vector<PlainInput> inputs;
  if (!pipeline.pushes_descriptors || pipeline.follows_addresses) return {};
  const std::uint64_t most = device.info.limits().maxStorageBufferRange;
  const auto bit = [](Scalar scalar) { return 1U << static_cast<int>(scalar); };
  for (std::size_t i = 0; i < kernel.bindings.size(); ++i) {
    const BindingInfo& binding = kernel.bindings[i];
    if (binding.access == Access::unused) continue;
    const std::uint64_t least = std::max<std::uint64_t>(pipeline.least_bytes[i], 1);
    if (binding.kind != BindingKind::storage_buffer || binding.count != 1 || least > most)
      return {};
    inputs.push_back(
        {least, most - least, binding.slot,
         binding.scalar == Scalar::none ? UINT32_MAX : bit(binding.scalar) | bit(Scalar::none),
         writes(binding.access)});
  }
  return inputs;
}

std::uint64_t checked_bits(const KernelInfo& kernel, const ConstantInfo& constant,
                           std::span<const std::byte> constants) {
  if (constant.required && given_value(constant, constants).is_set == 0) {
    fail({kernel.name, ": the constant '", constant.name, "' has no default, and was not set"});
  }
  if (means_unset(constant, given_value(constant, constants))) {
    fail({kernel.name, ": the constant '", constant.name,
          "' cannot have this one value, which stands for \"not set\""});
  }
  return bits_of(constant, constants);
}

Pipeline make_pipeline(const LogicalDevice& device, VkPipelineCache cache, const KernelInfo& kernel,
                       std::span<const std::byte> constants, VkPipelineCreateFlags flags = 0) {
  if (const std::string problem = why_unsupported(device.info, kernel, constants); !problem.empty())
    fail_unsupported({problem});
  const SpecializedKernel specialized(kernel, constants);
  Pipeline pipeline{.id = {kernel.id[0], kernel.id[1]},
                    .constants = specialized.constants,
                    .follows_addresses = specialized.needs("bufferDeviceAddress")};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    pipeline.workgroup_size[axis] = static_cast<std::uint32_t>(specialized.workgroup_size(axis));
  }
  add_layout(device, specialized, pipeline);
  pipeline.plain_inputs = plain_inputs(device, kernel, pipeline);

  std::vector<VkSpecializationMapEntry> entries;
  for (const ConstantInfo& constant : kernel.constants) {
    const auto offset = static_cast<std::uint32_t>(entries.size() * sizeof(std::uint64_t));
    entries.push_back({constant.id, offset, facts(constant.scalar).bytes});
  }
  const VkSpecializationInfo values{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                    specialized.constants.size() * sizeof(std::uint64_t),
                                    specialized.constants.data()};
  const std::vector<std::uint32_t> trimmed = without_unused_bindings(kernel);
  const std::span<const std::uint32_t> code = trimmed.empty() ? kernel.spirv.span() : trimmed;
  const auto module = device.make(device.vk.CreateShaderModule, device.vk.DestroyShaderModule,
                                  {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                   .codeSize = code.size_bytes(),
                                   .pCode = code.data()},
                                  "load a kernel's module");
  VkComputePipelineCreateInfo create{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = flags,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = kernel.entry_point.data(),
                .pSpecializationInfo = entries.empty() ? nullptr : &values},
      .layout = pipeline.layout.get()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = subgroup_size_to_require(device.info, specialized)};
  if (subgroup.requiredSubgroupSize != 0) create.stage.pNext = &subgroup;
  const bool wants_full = kernel.subgroup_size != 0
                              ? pipeline.workgroup_size[0] % kernel.subgroup_size == 0
                              : specialized.needs("cooperativeMatrix");
  if (wants_full && device.info.has("computeFullSubgroups")) {
    create.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  VkPipeline handle = VK_NULL_HANDLE;
  const VkResult result =
      device.vk.CreateComputePipelines(device.handle(), cache, 1, &create, nullptr, &handle);
  if (result != VK_SUCCESS) fail_call(result, concat({"make the pipeline of ", kernel.name}));
  pipeline.handle = {device.handle(), handle, device.vk.DestroyPipeline};
  if (device.vk.SetDebugUtilsObjectNameEXT != nullptr) {
    const VkDebugUtilsObjectNameInfoEXT name{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = VK_OBJECT_TYPE_PIPELINE,
        .objectHandle = std::bit_cast<std::uint64_t>(handle),
        .pObjectName = kernel.name.data()};
    device.vk.SetDebugUtilsObjectNameEXT(device.handle(), &name);
  }
  return pipeline;
}

}  // namespace

const Pipeline& Pipelines::get(const KernelInfo& kernel, std::span<const std::byte> constants) {
  std::unique_lock lock(mutex_);
  key_.assign(std::begin(kernel.id), std::end(kernel.id));
  for (const ConstantInfo& constant : kernel.constants)
    key_.push_back(checked_bits(kernel, constant, constants));
  if (const auto found = made_.find(key_); found != made_.end()) return found->second;
  std::vector<std::uint64_t> key = key_;
  // The driver may compile for seconds, and other threads need not wait for that.
  lock.unlock();
  Pipeline pipeline = make_pipeline(device_, cache_.handle(), kernel, constants);
  unsaved_ = true;
  lock.lock();
  return made_.try_emplace(std::move(key), std::move(pipeline)).first->second;
}

std::vector<PipelineStatistic> Pipelines::statistics(const KernelInfo& kernel,
                                                     std::span<const std::byte> constants) const {
  if (!device_.info.has("pipelineExecutableInfo")) {
    fail_unsupported({device_.info.name, " gives no statistics: it lacks pipelineExecutableInfo"});
  }
  for (const ConstantInfo& constant : kernel.constants) checked_bits(kernel, constant, constants);
  return statistics_of(device_, make_pipeline(device_, VK_NULL_HANDLE, kernel, constants,
                                              VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR));
}

void Pipelines::save() {
  if (!unsaved_.exchange(false)) return;
  try {
    cache_.save();
  } catch (...) {
    unsaved_ = true;
    throw;
  }
}

void Pipelines::count(DeviceStatistics& statistics) {
  const std::lock_guard lock(mutex_);
  statistics.pipelines = made_.size();
  statistics.pipeline_cache_bytes = cache_.loaded_bytes();
}

}  // namespace shadergen::detail
