#include "vulkan/device/features.hpp"

#include <algorithm>

#include "shadergen/device.hpp"

namespace shadergen::detail {
namespace {

constexpr std::uint32_t kNever = 99;

struct FeatureGroup {
  std::uint32_t type;  // of the struct; 0 for an extension without one, which goes by its own name
  const char* extension;
  std::uint32_t core_since;  // Vulkan's minor version
  std::uint32_t header;      // the VK_HEADER_VERSION that brought it, if that is past 200
  std::string_view members;  // in the struct's order; "-" is one that kernels have no use for
};

// clang-format off
constexpr FeatureGroup kFeatureGroups[] = {
    {1000059000, nullptr, 1, 0,
     "robustBufferAccess - imageCubeArray - - - - - - - - - - - - - - - - - - - - - - - - - "
     "shaderImageGatherExtended shaderStorageImageExtendedFormats shaderStorageImageMultisample "
     "shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat "
     "shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing "
     "shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing - - "
     "shaderFloat64 shaderInt64 shaderInt16"},
    {1000083000, nullptr, 1, 0,
     "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16"},
    {1000120000, nullptr, 1, 0, "variablePointersStorageBuffer variablePointers"},
    {1000177000, "VK_KHR_8bit_storage", 2, 0,
     "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"},
    {1000082000, "VK_KHR_shader_float16_int8", 2, 0, "shaderFloat16 shaderInt8"},
    {1000180000, "VK_KHR_shader_atomic_int64", 2, 0,
     "shaderBufferInt64Atomics shaderSharedInt64Atomics"},
    {1000161001, "VK_EXT_descriptor_indexing", 2, 0,
     "- shaderUniformTexelBufferArrayDynamicIndexing shaderStorageTexelBufferArrayDynamicIndexing "
     "shaderUniformBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing "
     "shaderStorageBufferArrayNonUniformIndexing shaderStorageImageArrayNonUniformIndexing - "
     "shaderUniformTexelBufferArrayNonUniformIndexing "
     "shaderStorageTexelBufferArrayNonUniformIndexing - - - - - - - - - runtimeDescriptorArray"},
    {1000221000, "VK_EXT_scalar_block_layout", 2, 0, "scalarBlockLayout"},
    {1000253000, "VK_KHR_uniform_buffer_standard_layout", 2, 0, "uniformBufferStandardLayout"},
    {1000175000, "VK_KHR_shader_subgroup_extended_types", 2, 0, "shaderSubgroupExtendedTypes"},
    {1000257000, "VK_KHR_buffer_device_address", 2, 0, "bufferDeviceAddress"},
    {1000211000, "VK_KHR_vulkan_memory_model", 2, 0,
     "vulkanMemoryModel vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains"},
    {1000225002, "VK_EXT_subgroup_size_control", 3, 0, "subgroupSizeControl computeFullSubgroups"},
    {1000325000, "VK_KHR_zero_initialize_workgroup_memory", 3, 0,
     "shaderZeroInitializeWorkgroupMemory"},
    {1000280000, "VK_KHR_shader_integer_dot_product", 3, 0, "shaderIntegerDotProduct"},
    {1000413000, "VK_KHR_maintenance4", 3, 0, "maintenance4"},
    {1000335000, "VK_EXT_image_robustness", 3, 0, "robustImageAccess"},
    {1000286000, "VK_EXT_robustness2", kNever, 0, "robustBufferAccess2 robustImageAccess2"},
    {1000260000, "VK_EXT_shader_atomic_float", kNever, 0,
     "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics "
     "shaderBufferFloat64AtomicAdd shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd "
     "shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics "
     "shaderImageFloat32AtomicAdd"},
    {1000273000, "VK_EXT_shader_atomic_float2", kNever, 0,
     "shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax "
     "shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics "
     "shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax shaderSharedFloat32AtomicMinMax "
     "shaderSharedFloat64AtomicMinMax shaderImageFloat32AtomicMinMax"},
    {1000234000, "VK_EXT_shader_image_atomic_int64", kNever, 0, "shaderImageInt64Atomics"},
    {1000181000, "VK_KHR_shader_clock", kNever, 0, "shaderSubgroupClock shaderDeviceClock"},
    {1000336000, "VK_KHR_workgroup_memory_explicit_layout", kNever, 0,
     "workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout "
     "workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess"},
    {1000323000, "VK_KHR_shader_subgroup_uniform_control_flow", kNever, 0,
     "shaderSubgroupUniformControlFlow"},
    {1000154000, "VK_NV_shader_sm_builtins", kNever, 0, "shaderSMBuiltins"},
    {1000249000, "VK_NV_cooperative_matrix", kNever, 0, "cooperativeMatrixNV"},
    {1000506000, "VK_KHR_cooperative_matrix", kNever, 255, "cooperativeMatrix"},
    {1000593000, "VK_NV_cooperative_matrix2", kNever, 300,
     "cooperativeMatrixWorkgroupScope cooperativeMatrixFlexibleDimensions "
     "cooperativeMatrixReductions cooperativeMatrixConversions "
     "cooperativeMatrixPerElementOperations cooperativeMatrixTensorAddressing "
     "cooperativeMatrixBlockLoads"},
    {1000491000, "VK_NV_cooperative_vector", kNever, 307,
     "cooperativeVector cooperativeVectorTraining"},
    {1000141000, "VK_KHR_shader_bfloat16", kNever, 311,
     "shaderBFloat16Type shaderBFloat16DotProduct shaderBFloat16CooperativeMatrix"},
    {1000567000, "VK_EXT_shader_float8", kNever, 317, "shaderFloat8 shaderFloat8CooperativeMatrix"},
    {1000544000, "VK_KHR_shader_expect_assume", kNever, 276, "shaderExpectAssume"},
    {1000416000, "VK_KHR_shader_subgroup_rotate", kNever, 276,
     "shaderSubgroupRotate shaderSubgroupRotateClustered"},
    {1000528000, "VK_KHR_shader_float_controls2", kNever, 276, "shaderFloatControls2"},
    {1000434000, "VK_KHR_shader_maximal_reconvergence", kNever, 276, "shaderMaximalReconvergence"},
    {1000558000, "VK_KHR_shader_relaxed_extended_instruction", kNever, 288,
     "shaderRelaxedExtendedInstruction"},
    {1000564000, "VK_EXT_shader_replicated_composites", kNever, 286, "shaderReplicatedComposites"},
    {0, "VK_EXT_descriptor_indexing", 2, 0, ""},
    {0, "VK_KHR_shader_float_controls", 2, 0, ""},
    {0, "VK_KHR_shader_non_semantic_info", 3, 0, ""},
    {0, "VK_EXT_shader_subgroup_ballot", kNever, 0, ""},
    {0, "VK_EXT_shader_subgroup_vote", kNever, 0, ""},
    {0, "VK_KHR_push_descriptor", kNever, 0, ""},
    {0, "VK_KHR_portability_subset", kNever, 0, ""},
};
// clang-format on

std::vector<std::string_view> names_in(const FeatureGroup& group) {
  if (group.type == 0) return {group.extension};
  std::vector<std::string_view> names;
  for (std::string_view rest = group.members; !rest.empty();) {
    names.push_back(rest.substr(0, rest.find(' ')));
    rest.remove_prefix(std::min(rest.size(), names.back().size() + 1));
  }
  return names;
}

}  // namespace

bool Offer::has(std::string_view extension) const {
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties& offered) {
    return extension == offered.extensionName;
  });
}

Features::Features(const Api& api, const Offer& offer, const std::vector<std::string>& disabled,
                   bool robust_access) {
  const auto is_off = [&](std::string_view name) {
    return std::ranges::count(disabled, name) != 0;
  };
  const auto wanted = [&](std::string_view name) {
    // Vulkan forbids the one without the other.
    if (name == "variablePointers" && is_off("variablePointersStorageBuffer")) return false;
    if (name == "robustBufferAccess2" && is_off("robustBufferAccess")) return false;
    return name != "-" && (robust_access || !name.starts_with("robust")) && !is_off(name);
  };
  std::vector<const FeatureGroup*> groups;
  for (const FeatureGroup& group : kFeatureGroups) {
    const bool in_core = VK_API_VERSION_MINOR(offer.version) >= group.core_since;
    if (!in_core && (group.header > offer.known_header || !offer.has(group.extension))) continue;
    if (group.type == 0 && !wanted(group.extension)) continue;
    if (!in_core && std::ranges::count(extensions, std::string_view(group.extension)) == 0) {
      extensions.push_back(group.extension);
    }
    if (group.type == 0) {
      names.emplace_back(group.extension);
    } else {
      groups.push_back(&group);
      structs_.push_back({group.type});
    }
  }
  for (std::size_t i = 1; i < structs_.size(); ++i) structs_[i - 1].next = &structs_[i];
  api.GetPhysicalDeviceFeatures2(offer.device,
                                 reinterpret_cast<VkPhysicalDeviceFeatures2*>(structs_.data()));
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::vector<std::string_view> members = names_in(*groups[i]);
    for (std::size_t member = 0; member < structs_[i].flags.size(); ++member) {
      VkBool32& flag = structs_[i].flags[member];
      if (member >= members.size() || !wanted(members[member])) flag = VK_FALSE;
      if (flag != VK_FALSE) names.emplace_back(members[member]);
    }
  }
}

void check_feature_name(std::string_view name) {
  static const std::vector<std::string_view> known = known_features();
  if (!std::ranges::binary_search(known, name)) {
    fail({"the runtime knows no device feature '", name, "'"});
  }
}

}  // namespace shadergen::detail

namespace shadergen {

std::vector<std::string_view> known_features() {
  std::vector<std::string_view> names(std::begin(detail::kSubgroupFeatures),
                                      std::end(detail::kSubgroupFeatures));
  for (const detail::FeatureGroup& group : detail::kFeatureGroups) {
    for (const std::string_view name : detail::names_in(group)) {
      if (name != "-") names.push_back(name);
    }
  }
  std::ranges::sort(names);
  return names;
}

bool DeviceInfo::has(std::string_view feature) const {
  if (std::binary_search(features.begin(), features.end(), feature)) return true;
  detail::check_feature_name(feature);
  return false;
}

}  // namespace shadergen
