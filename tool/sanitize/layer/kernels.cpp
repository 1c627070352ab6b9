#include "sanitize/layer/kernels.hpp"

#include <algorithm>
#include <cstring>

#include "reflect/usage.hpp"
#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {
namespace {

constexpr const char* kUsesDescriptorBuffers = "it takes descriptors from a buffer or a heap";

std::shared_ptr<const Words> copy_code(const void* code, size_t bytes) {
  const auto* const words = static_cast<const uint32_t*>(code);
  return std::make_shared<const Words>(words, words + bytes / sizeof(uint32_t));
}

ShaderModule describe_module(const Device& /*device*/, const VkShaderModuleCreateInfo& info) {
  return {copy_code(info.pCode, info.codeSize)};
}

std::map<uint32_t, uint64_t> constants_of(const VkSpecializationInfo* info) {
  std::map<uint32_t, uint64_t> constants;
  if (info == nullptr) return constants;
  for (const VkSpecializationMapEntry& entry : std::span(info->pMapEntries, info->mapEntryCount)) {
    std::memcpy(&constants[entry.constantID], static_cast<const char*>(info->pData) + entry.offset,
                std::min(entry.size, sizeof(uint64_t)));
  }
  return constants;
}

void read_module(Kernel& kernel) {
  const spirv::Module module(*kernel.words);
  spirv::Id file = 0;
  for (const spirv::Instruction instruction : module.declarations()) {
    if (const auto source = instruction.as<spirv::OpSource>(); source && file == 0)
      file = source.file();
    if (const auto declared = instruction.as<spirv::OpCapability>()) {
      kernel.uses_addresses |=
          declared.capability() == spirv::Capability::PhysicalStorageBufferAddresses;
    }
  }
  kernel.file = module[file].as<spirv::OpString>().string();
  const reflection::Usage usage(module);
  for (const spirv::OpVariable variable : module.global_variables()) {
    const spirv::Id id = variable.result();
    const auto binding = module.decoration(id, spirv::Decoration::Binding);
    if (!binding || usage.access(id) == Access::unused) continue;
    const uint32_t set = module.decoration(id, spirv::Decoration::DescriptorSet).value_or(0);
    Access& access = kernel.bindings[{set, *binding}];
    access = reflection::join(access, usage.access(id));
  }
}

Kernel describe_kernel(const Device& device, const ShaderModule& module, const char* entry_point,
                       const VkSpecializationInfo* constants, const SubgroupChoice& subgroups) {
  const bool robust_buffers = device.features.robust_buffers;
  Kernel kernel{.name = module.name,
                .words = module.words,
                .specialization = {entry_point, constants_of(constants), subgroups.checked_size},
                .robust = {robust_buffers, robust_buffers, device.features.robust_images}};
  if (!module.words) {
    kernel.unsupported = "it was made without its SPIR-V";
    if (kernel.name.empty()) kernel.name = entry_point;
    return kernel;
  }
  kernel.module_hash = hash(bytes_of(*module.words));
  try {
    read_module(kernel);
    const bool depends = sanitize::depends_on_subgroup_size(*module.words);
    kernel.runs_at_other_subgroup_size = depends && subgroups.checked_size != subgroups.driver_size;
    // A driver for the CPU may have subgroups of 1, which the interpreter does not.
    if (!depends) kernel.specialization.subgroup_size = sanitize::Specialization{}.subgroup_size;
  } catch (const Error& error) {
    kernel.unsupported = error.diagnostics().front().text;
  }
  if (kernel.name.empty()) {
    const std::string file = path_text(fs::path(kernel.file).filename());
    kernel.name =
        fmt::format("{}@{:.8}", file.empty() ? entry_point : file, kernel.module_hash.hex());
  }
  return kernel;
}

void apply_robustness(const void* chain, Robustness& robust) {
  const auto* const info = find_in_chain<VkPipelineRobustnessCreateInfoEXT>(
      chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT);
  if (info == nullptr) return;
  // Both enumerations start with DEVICE_DEFAULT and DISABLED.
  const auto apply = [](int behaviour, bool& is_robust) {
    if (behaviour != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT)
      is_robust = behaviour != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT;
  };
  apply(info->storageBuffers, robust.storage_buffers);
  apply(info->uniformBuffers, robust.uniform_buffers);
  apply(info->images, robust.images);
}

ShaderModule module_of(Device& device, const VkPipelineShaderStageCreateInfo& stage) {
  ShaderModule module;
  if (stage.module != VK_NULL_HANDLE) {
    const std::lock_guard lock(device.mutex);
    if (const auto found = device.modules.find(stage.module)) module = *found;
  } else if (const auto* const given = find_in_chain<VkShaderModuleCreateInfo>(
                 stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)) {
    module = describe_module(device, *given);
  }
  const auto* const name = find_in_chain<VkDebugUtilsObjectNameInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
  if (name != nullptr && name->pObjectName != nullptr) module.name = name->pObjectName;
  return module;
}

Kernel describe_pipeline(Device& device, const VkComputePipelineCreateInfo& info,
                         const SubgroupChoice& subgroups) {
  const VkPipelineShaderStageCreateInfo& stage = info.stage;
  Kernel kernel = describe_kernel(device, module_of(device, stage), stage.pName,
                                  stage.pSpecializationInfo, subgroups);
  const bool stage_decides =
      find_in_chain<void>(stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT) !=
      nullptr;
  apply_robustness(stage_decides ? stage.pNext : info.pNext, kernel.robust);
  const auto* const wide = find_in_chain<Flags2CreateInfo>(info.pNext, kPipelineCreateFlags2);
  if (((wide != nullptr ? wide->flags : info.flags) &
       (VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT | kPipelineUsesDescriptorHeap)) != 0) {
    kernel.unsupported = kUsesDescriptorBuffers;
  }
  return kernel;
}

VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache,
                                                uint32_t count,
                                                const VkComputePipelineCreateInfo* given,
                                                const VkAllocationCallbacks* callbacks,
                                                VkPipeline* made) {
  Device& device = device_of(handle);
  std::vector infos(given, given + count);
  std::vector<SubgroupChoice> subgroups(count);
  for (uint32_t i = 0; i < count; ++i) {
    subgroups[i].apply(device.subgroups, infos[i].stage.pNext, infos[i].stage.flags,
                       VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT,
                       VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT);
    made[i] = VK_NULL_HANDLE;
  }
  const VkResult result =
      device.vk.CreateComputePipelines(handle, cache, count, infos.data(), callbacks, made);
  for (uint32_t i = 0; i < count; ++i) {
    if (made[i] == VK_NULL_HANDLE) continue;
    Kernel kernel = describe_pipeline(device, given[i], subgroups[i]);
    const std::lock_guard lock(device.mutex);
    device.pipelines.add(made[i]) = std::move(kernel);
  }
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_shaders(VkDevice handle, uint32_t count,
                                              const ShaderCreateInfo* given,
                                              const VkAllocationCallbacks* callbacks,
                                              ShaderHandle* made) {
  Device& device = device_of(handle);
  std::vector infos(given, given + count);
  std::vector<SubgroupChoice> subgroups(count);
  for (uint32_t i = 0; i < count; ++i) {
    made[i] = 0;
    if (infos[i].stage != VK_SHADER_STAGE_COMPUTE_BIT) continue;
    subgroups[i].apply(device.subgroups, infos[i].pNext, infos[i].flags,
                       kShaderAllowsVaryingSubgroups, kShaderRequiresFullSubgroups);
  }
  const VkResult result = device.vk.CreateShadersEXT(handle, count, infos.data(), callbacks, made);
  for (uint32_t i = 0; i < count; ++i) {
    const ShaderCreateInfo& info = given[i];
    if (made[i] == 0 || info.stage != VK_SHADER_STAGE_COMPUTE_BIT) continue;
    ShaderModule module;
    if (info.codeType == kShaderCodeIsSpirv) module.words = copy_code(info.pCode, info.codeSize);
    Kernel kernel = describe_kernel(device, module, info.pName != nullptr ? info.pName : "main",
                                    info.pSpecializationInfo, subgroups[i]);
    const std::lock_guard lock(device.mutex);
    const auto is_for_buffers = [&](VkDescriptorSetLayout used) {
      const auto layout = device.set_layouts.find(used);
      return layout && layout->for_descriptor_buffers;
    };
    if ((info.flags & kShaderUsesDescriptorHeap) != 0 ||
        std::ranges::any_of(std::span(info.pSetLayouts, info.setLayoutCount), is_for_buffers)) {
      kernel.unsupported = kUsesDescriptorBuffers;
    }
    device.shaders.add(made[i]) = std::move(kernel);
  }
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL set_name(VkDevice handle,
                                        const VkDebugUtilsObjectNameInfoEXT* info) {
  Device& device = device_of(handle);
  const std::lock_guard lock(device.mutex);
  const auto rename = [&]<typename Handle, typename Object>(const Table<Handle, Object>& table) {
    const auto object = table.find(std::bit_cast<Handle>(info->objectHandle));
    if (object && info->pObjectName != nullptr && *info->pObjectName != '\0')
      object->name = info->pObjectName;
  };
  if (info->objectType == VK_OBJECT_TYPE_SHADER_MODULE) rename(device.modules);
  if (info->objectType == VK_OBJECT_TYPE_PIPELINE) rename(device.pipelines);
  if (info->objectType == kObjectTypeShader) rename(device.shaders);
  if (info->objectType == VK_OBJECT_TYPE_BUFFER) rename(device.buffers);
  const auto next = device.vk.SetDebugUtilsObjectNameEXT;
  return next != nullptr ? next(handle, info) : VK_SUCCESS;
}

}  // namespace

void CheckQuota::take(Hash shape) {
  const std::lock_guard lock(mutex_);
  const uint64_t most = settings().max_dispatches;
  if (most != 0 && taken_ >= most) {
    throw Skip{fmt::format("past --max-dispatches {} for its pipeline", most)};
  }
  if (const uint64_t repeats = settings().max_repeats) {
    uint64_t& alike = taken_by_shape_[shape];
    if (alike >= repeats) throw Skip{fmt::format("past --max-repeats {} of one launch", repeats)};
    ++alike;
  }
  ++taken_;
}

void CheckQuota::give_back(Hash shape) {
  const std::lock_guard lock(mutex_);
  --taken_;
  const auto found = taken_by_shape_.find(shape);
  if (found != taken_by_shape_.end() && --found->second == 0) taken_by_shape_.erase(found);
}

Hooks kernel_hooks() {
  using D = Device;
  using A = DeviceApi;
  return {
      SHADERGEN_HOOK(CreateShaderModule,
                     create_object<&D::modules, &A::CreateShaderModule, describe_module>),
      SHADERGEN_HOOK(DestroyShaderModule, destroy_object<&D::modules, &A::DestroyShaderModule>),
      SHADERGEN_HOOK(CreateComputePipelines, create_pipelines),
      SHADERGEN_HOOK(DestroyPipeline, destroy_object<&D::pipelines, &A::DestroyPipeline>),
      SHADERGEN_HOOK(CreateShadersEXT, create_shaders),
      SHADERGEN_HOOK(DestroyShaderEXT, destroy_object<&D::shaders, &A::DestroyShaderEXT>),
      SHADERGEN_HOOK(SetDebugUtilsObjectNameEXT, set_name),
  };
}

}  // namespace shadergen::tool::layer
