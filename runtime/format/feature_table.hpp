// Made by tool/spirv/tables/make_features.py. Do not edit.
// From vk.xml of Vulkan 1.4.360, copyright The Khronos Group Inc., under the MIT licence.
// clang-format off
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace shadergen::detail {

struct FeatureMember {
  std::string_view name;
  std::uint32_t position;  // among the VkBool32 members of its struct
};

inline constexpr std::uint32_t kNeverCore = UINT32_MAX;

// One features struct. With no members, an extension that is a feature under its own name. With no
// extension, a version's own struct, which replaces those of the extensions that it took in.
struct FeatureGroup {
  const char* extension = nullptr;
  std::uint32_t core_since = kNeverCore;  // Vulkan's minor version
  std::uint32_t first_header = 0;         // the VK_HEADER_VERSION that brought it, if past 200
  std::uint32_t structure_type = 0;
  std::span<const FeatureMember> members;
};

inline constexpr FeatureMember kPhysicalDeviceFeatures[] = {
  {"robustBufferAccess", 0}, {"imageCubeArray", 2}, {"shaderImageGatherExtended", 28},
  {"shaderStorageImageExtendedFormats", 29}, {"shaderStorageImageMultisample", 30},
  {"shaderStorageImageReadWithoutFormat", 31}, {"shaderStorageImageWriteWithoutFormat", 32},
  {"shaderUniformBufferArrayDynamicIndexing", 33}, {"shaderSampledImageArrayDynamicIndexing", 34},
  {"shaderStorageBufferArrayDynamicIndexing", 35}, {"shaderStorageImageArrayDynamicIndexing", 36},
  {"shaderFloat64", 39}, {"shaderInt64", 40}, {"shaderInt16", 41},
};
inline constexpr FeatureMember kPhysicalDevice16BitStorageFeatures[] = {
  {"storageBuffer16BitAccess", 0}, {"uniformAndStorageBuffer16BitAccess", 1},
  {"storagePushConstant16", 2},
};
inline constexpr FeatureMember kPhysicalDeviceVariablePointersFeatures[] = {
  {"variablePointersStorageBuffer", 0}, {"variablePointers", 1},
};
inline constexpr FeatureMember kPhysicalDevice8BitStorageFeatures[] = {
  {"storageBuffer8BitAccess", 0}, {"uniformAndStorageBuffer8BitAccess", 1},
  {"storagePushConstant8", 2},
};
inline constexpr FeatureMember kPhysicalDeviceShaderFloat16Int8Features[] = {
  {"shaderFloat16", 0}, {"shaderInt8", 1},
};
inline constexpr FeatureMember kPhysicalDeviceShaderAtomicInt64Features[] = {
  {"shaderBufferInt64Atomics", 0}, {"shaderSharedInt64Atomics", 1},
};
inline constexpr FeatureMember kPhysicalDeviceDescriptorIndexingFeatures[] = {
  {"shaderUniformTexelBufferArrayDynamicIndexing", 1},
  {"shaderStorageTexelBufferArrayDynamicIndexing", 2},
  {"shaderUniformBufferArrayNonUniformIndexing", 3},
  {"shaderSampledImageArrayNonUniformIndexing", 4},
  {"shaderStorageBufferArrayNonUniformIndexing", 5},
  {"shaderStorageImageArrayNonUniformIndexing", 6},
  {"shaderUniformTexelBufferArrayNonUniformIndexing", 8},
  {"shaderStorageTexelBufferArrayNonUniformIndexing", 9}, {"runtimeDescriptorArray", 19},
};
inline constexpr FeatureMember kPhysicalDeviceScalarBlockLayoutFeatures[] = {
  {"scalarBlockLayout", 0},
};
inline constexpr FeatureMember kPhysicalDeviceUniformBufferStandardLayoutFeatures[] = {
  {"uniformBufferStandardLayout", 0},
};
inline constexpr FeatureMember kPhysicalDeviceShaderSubgroupExtendedTypesFeatures[] = {
  {"shaderSubgroupExtendedTypes", 0},
};
inline constexpr FeatureMember kPhysicalDeviceBufferDeviceAddressFeatures[] = {
  {"bufferDeviceAddress", 0},
};
inline constexpr FeatureMember kPhysicalDeviceVulkanMemoryModelFeatures[] = {
  {"vulkanMemoryModel", 0}, {"vulkanMemoryModelDeviceScope", 1},
  {"vulkanMemoryModelAvailabilityVisibilityChains", 2},
};
inline constexpr FeatureMember kPhysicalDeviceVulkan12Features[] = {
  {"subgroupBroadcastDynamicId", 46}, {"storageBuffer8BitAccess", 2},
  {"uniformAndStorageBuffer8BitAccess", 3}, {"storagePushConstant8", 4}, {"shaderFloat16", 7},
  {"shaderInt8", 8}, {"shaderBufferInt64Atomics", 5}, {"shaderSharedInt64Atomics", 6},
  {"shaderUniformTexelBufferArrayDynamicIndexing", 11},
  {"shaderStorageTexelBufferArrayDynamicIndexing", 12},
  {"shaderUniformBufferArrayNonUniformIndexing", 13},
  {"shaderSampledImageArrayNonUniformIndexing", 14},
  {"shaderStorageBufferArrayNonUniformIndexing", 15},
  {"shaderStorageImageArrayNonUniformIndexing", 16},
  {"shaderUniformTexelBufferArrayNonUniformIndexing", 18},
  {"shaderStorageTexelBufferArrayNonUniformIndexing", 19}, {"runtimeDescriptorArray", 29},
  {"scalarBlockLayout", 31}, {"uniformBufferStandardLayout", 33},
  {"shaderSubgroupExtendedTypes", 34}, {"bufferDeviceAddress", 38}, {"vulkanMemoryModel", 41},
  {"vulkanMemoryModelDeviceScope", 42}, {"vulkanMemoryModelAvailabilityVisibilityChains", 43},
};
inline constexpr FeatureMember kPhysicalDeviceSubgroupSizeControlFeatures[] = {
  {"subgroupSizeControl", 0}, {"computeFullSubgroups", 1},
};
inline constexpr FeatureMember kPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures[] = {
  {"shaderZeroInitializeWorkgroupMemory", 0},
};
inline constexpr FeatureMember kPhysicalDeviceShaderIntegerDotProductFeatures[] = {
  {"shaderIntegerDotProduct", 0},
};
inline constexpr FeatureMember kPhysicalDeviceMaintenance4Features[] = {
  {"maintenance4", 0},
};
inline constexpr FeatureMember kPhysicalDeviceImageRobustnessFeatures[] = {
  {"robustImageAccess", 0},
};
inline constexpr FeatureMember kPhysicalDeviceRobustness2FeaturesKHR[] = {
  {"robustBufferAccess2", 0}, {"robustImageAccess2", 1},
};
inline constexpr FeatureMember kPhysicalDeviceShaderAtomicFloatFeaturesEXT[] = {
  {"shaderBufferFloat32Atomics", 0}, {"shaderBufferFloat32AtomicAdd", 1},
  {"shaderBufferFloat64Atomics", 2}, {"shaderBufferFloat64AtomicAdd", 3},
  {"shaderSharedFloat32Atomics", 4}, {"shaderSharedFloat32AtomicAdd", 5},
  {"shaderSharedFloat64Atomics", 6}, {"shaderSharedFloat64AtomicAdd", 7},
  {"shaderImageFloat32Atomics", 8}, {"shaderImageFloat32AtomicAdd", 9},
};
inline constexpr FeatureMember kPhysicalDeviceShaderAtomicFloat2FeaturesEXT[] = {
  {"shaderBufferFloat16Atomics", 0}, {"shaderBufferFloat16AtomicAdd", 1},
  {"shaderBufferFloat16AtomicMinMax", 2}, {"shaderBufferFloat32AtomicMinMax", 3},
  {"shaderBufferFloat64AtomicMinMax", 4}, {"shaderSharedFloat16Atomics", 5},
  {"shaderSharedFloat16AtomicAdd", 6}, {"shaderSharedFloat16AtomicMinMax", 7},
  {"shaderSharedFloat32AtomicMinMax", 8}, {"shaderSharedFloat64AtomicMinMax", 9},
  {"shaderImageFloat32AtomicMinMax", 10},
};
inline constexpr FeatureMember kPhysicalDeviceShaderImageAtomicInt64FeaturesEXT[] = {
  {"shaderImageInt64Atomics", 0},
};
inline constexpr FeatureMember kPhysicalDeviceShaderClockFeaturesKHR[] = {
  {"shaderSubgroupClock", 0}, {"shaderDeviceClock", 1},
};
inline constexpr FeatureMember kPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR[] = {
  {"workgroupMemoryExplicitLayout", 0}, {"workgroupMemoryExplicitLayoutScalarBlockLayout", 1},
  {"workgroupMemoryExplicitLayout8BitAccess", 2}, {"workgroupMemoryExplicitLayout16BitAccess", 3},
};
inline constexpr FeatureMember kPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR[] = {
  {"shaderSubgroupUniformControlFlow", 0},
};
inline constexpr FeatureMember kPhysicalDevicePipelineExecutablePropertiesFeaturesKHR[] = {
  {"pipelineExecutableInfo", 0},
};
inline constexpr FeatureMember kPhysicalDeviceShaderSMBuiltinsFeaturesNV[] = {
  {"shaderSMBuiltins", 0},
};
inline constexpr FeatureMember kPhysicalDeviceCooperativeMatrixFeaturesNV[] = {
  {"cooperativeMatrixNV", 0},
};
inline constexpr FeatureMember kPhysicalDeviceCooperativeMatrixFeaturesKHR[] = {
  {"cooperativeMatrix", 0},
};
inline constexpr FeatureMember kPhysicalDeviceCooperativeMatrix2FeaturesNV[] = {
  {"cooperativeMatrixWorkgroupScope", 0}, {"cooperativeMatrixFlexibleDimensions", 1},
  {"cooperativeMatrixReductions", 2}, {"cooperativeMatrixConversions", 3},
  {"cooperativeMatrixPerElementOperations", 4}, {"cooperativeMatrixTensorAddressing", 5},
  {"cooperativeMatrixBlockLoads", 6},
};
inline constexpr FeatureMember kPhysicalDeviceCooperativeVectorFeaturesNV[] = {
  {"cooperativeVector", 0}, {"cooperativeVectorTraining", 1},
};
inline constexpr FeatureMember kPhysicalDeviceShaderBfloat16FeaturesKHR[] = {
  {"shaderBFloat16Type", 0}, {"shaderBFloat16DotProduct", 1},
  {"shaderBFloat16CooperativeMatrix", 2},
};
inline constexpr FeatureMember kPhysicalDeviceShaderFloat8FeaturesEXT[] = {
  {"shaderFloat8", 0}, {"shaderFloat8CooperativeMatrix", 1},
};
inline constexpr FeatureMember kPhysicalDeviceShaderExpectAssumeFeatures[] = {
  {"shaderExpectAssume", 0},
};
inline constexpr FeatureMember kPhysicalDeviceShaderSubgroupRotateFeatures[] = {
  {"shaderSubgroupRotate", 0}, {"shaderSubgroupRotateClustered", 1},
};
inline constexpr FeatureMember kPhysicalDeviceShaderFloatControls2Features[] = {
  {"shaderFloatControls2", 0},
};
inline constexpr FeatureMember kPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR[] = {
  {"shaderMaximalReconvergence", 0},
};
inline constexpr FeatureMember kPhysicalDeviceShaderRelaxedExtendedInstructionFeaturesKHR[] = {
  {"shaderRelaxedExtendedInstruction", 0},
};
inline constexpr FeatureMember kPhysicalDeviceShaderReplicatedCompositesFeaturesEXT[] = {
  {"shaderReplicatedComposites", 0},
};
inline constexpr FeatureMember kPhysicalDeviceShaderQuadControlFeaturesKHR[] = {
  {"shaderQuadControl", 0},
};
inline constexpr FeatureMember kPhysicalDeviceComputeShaderDerivativesFeaturesKHR[] = {
  {"computeDerivativeGroupQuads", 0}, {"computeDerivativeGroupLinear", 1},
};
inline constexpr FeatureMember kPhysicalDeviceShaderCoreBuiltinsFeaturesARM[] = {
  {"shaderCoreBuiltins", 0},
};
inline constexpr FeatureMember kPhysicalDeviceShaderAtomicFloat16VectorFeaturesNV[] = {
  {"shaderFloat16VectorAtomics", 0},
};
inline constexpr FeatureMember kPhysicalDeviceCooperativeMatrixConversionFeaturesQCOM[] = {
  {"cooperativeMatrixConversion", 0},
};

// The first is VkPhysicalDeviceFeatures2, which starts the chain.
inline constexpr FeatureGroup kFeatureGroups[] = {
  {.core_since = 0, .structure_type = 1000059000, .members = kPhysicalDeviceFeatures},
  {.extension = "VK_KHR_16bit_storage", .core_since = 1, .structure_type = 1000083000,
   .members = kPhysicalDevice16BitStorageFeatures},
  {.extension = "VK_KHR_variable_pointers", .core_since = 1, .structure_type = 1000120000,
   .members = kPhysicalDeviceVariablePointersFeatures},
  {.extension = "VK_KHR_8bit_storage", .core_since = 2, .structure_type = 1000177000,
   .members = kPhysicalDevice8BitStorageFeatures},
  {.extension = "VK_KHR_shader_float16_int8", .core_since = 2, .structure_type = 1000082000,
   .members = kPhysicalDeviceShaderFloat16Int8Features},
  {.extension = "VK_KHR_shader_atomic_int64", .core_since = 2, .structure_type = 1000180000,
   .members = kPhysicalDeviceShaderAtomicInt64Features},
  {.extension = "VK_EXT_descriptor_indexing", .core_since = 2, .structure_type = 1000161001,
   .members = kPhysicalDeviceDescriptorIndexingFeatures},
  {.extension = "VK_EXT_scalar_block_layout", .core_since = 2, .structure_type = 1000221000,
   .members = kPhysicalDeviceScalarBlockLayoutFeatures},
  {.extension = "VK_KHR_uniform_buffer_standard_layout", .core_since = 2,
   .structure_type = 1000253000, .members = kPhysicalDeviceUniformBufferStandardLayoutFeatures},
  {.extension = "VK_KHR_shader_subgroup_extended_types", .core_since = 2,
   .structure_type = 1000175000, .members = kPhysicalDeviceShaderSubgroupExtendedTypesFeatures},
  {.extension = "VK_KHR_buffer_device_address", .core_since = 2, .structure_type = 1000257000,
   .members = kPhysicalDeviceBufferDeviceAddressFeatures},
  {.extension = "VK_KHR_vulkan_memory_model", .core_since = 2, .structure_type = 1000211000,
   .members = kPhysicalDeviceVulkanMemoryModelFeatures},
  {.core_since = 2, .structure_type = 51, .members = kPhysicalDeviceVulkan12Features},
  {.extension = "VK_EXT_subgroup_size_control", .core_since = 3, .structure_type = 1000225002,
   .members = kPhysicalDeviceSubgroupSizeControlFeatures},
  {.extension = "VK_KHR_zero_initialize_workgroup_memory", .core_since = 3,
   .structure_type = 1000325000, .members = kPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures},
  {.extension = "VK_KHR_shader_integer_dot_product", .core_since = 3, .structure_type = 1000280000,
   .members = kPhysicalDeviceShaderIntegerDotProductFeatures},
  {.extension = "VK_KHR_maintenance4", .core_since = 3, .structure_type = 1000413000,
   .members = kPhysicalDeviceMaintenance4Features},
  {.extension = "VK_EXT_image_robustness", .core_since = 3, .structure_type = 1000335000,
   .members = kPhysicalDeviceImageRobustnessFeatures},
  {.extension = "VK_EXT_robustness2", .structure_type = 1000286000,
   .members = kPhysicalDeviceRobustness2FeaturesKHR},
  {.extension = "VK_EXT_shader_atomic_float", .structure_type = 1000260000,
   .members = kPhysicalDeviceShaderAtomicFloatFeaturesEXT},
  {.extension = "VK_EXT_shader_atomic_float2", .structure_type = 1000273000,
   .members = kPhysicalDeviceShaderAtomicFloat2FeaturesEXT},
  {.extension = "VK_EXT_shader_image_atomic_int64", .structure_type = 1000234000,
   .members = kPhysicalDeviceShaderImageAtomicInt64FeaturesEXT},
  {.extension = "VK_KHR_shader_clock", .structure_type = 1000181000,
   .members = kPhysicalDeviceShaderClockFeaturesKHR},
  {.extension = "VK_KHR_workgroup_memory_explicit_layout", .structure_type = 1000336000,
   .members = kPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR},
  {.extension = "VK_KHR_shader_subgroup_uniform_control_flow", .structure_type = 1000323000,
   .members = kPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR},
  {.extension = "VK_KHR_pipeline_executable_properties", .structure_type = 1000269000,
   .members = kPhysicalDevicePipelineExecutablePropertiesFeaturesKHR},
  {.extension = "VK_NV_shader_sm_builtins", .structure_type = 1000154000,
   .members = kPhysicalDeviceShaderSMBuiltinsFeaturesNV},
  {.extension = "VK_NV_cooperative_matrix", .structure_type = 1000249000,
   .members = kPhysicalDeviceCooperativeMatrixFeaturesNV},
  {.extension = "VK_KHR_cooperative_matrix", .first_header = 255, .structure_type = 1000506000,
   .members = kPhysicalDeviceCooperativeMatrixFeaturesKHR},
  {.extension = "VK_NV_cooperative_matrix2", .first_header = 300, .structure_type = 1000593000,
   .members = kPhysicalDeviceCooperativeMatrix2FeaturesNV},
  {.extension = "VK_NV_cooperative_vector", .first_header = 307, .structure_type = 1000491000,
   .members = kPhysicalDeviceCooperativeVectorFeaturesNV},
  {.extension = "VK_KHR_shader_bfloat16", .first_header = 311, .structure_type = 1000141000,
   .members = kPhysicalDeviceShaderBfloat16FeaturesKHR},
  {.extension = "VK_EXT_shader_float8", .first_header = 317, .structure_type = 1000567000,
   .members = kPhysicalDeviceShaderFloat8FeaturesEXT},
  {.extension = "VK_KHR_shader_expect_assume", .first_header = 276, .structure_type = 1000544000,
   .members = kPhysicalDeviceShaderExpectAssumeFeatures},
  {.extension = "VK_KHR_shader_subgroup_rotate", .first_header = 276, .structure_type = 1000416000,
   .members = kPhysicalDeviceShaderSubgroupRotateFeatures},
  {.extension = "VK_KHR_shader_float_controls2", .first_header = 276, .structure_type = 1000528000,
   .members = kPhysicalDeviceShaderFloatControls2Features},
  {.extension = "VK_KHR_shader_maximal_reconvergence", .first_header = 276,
   .structure_type = 1000434000, .members = kPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR},
  {.extension = "VK_KHR_shader_relaxed_extended_instruction", .first_header = 288,
   .structure_type = 1000558000,
   .members = kPhysicalDeviceShaderRelaxedExtendedInstructionFeaturesKHR},
  {.extension = "VK_EXT_shader_replicated_composites", .first_header = 286,
   .structure_type = 1000564000, .members = kPhysicalDeviceShaderReplicatedCompositesFeaturesEXT},
  {.extension = "VK_KHR_shader_quad_control", .first_header = 276, .structure_type = 1000235000,
   .members = kPhysicalDeviceShaderQuadControlFeaturesKHR},
  {.extension = "VK_KHR_compute_shader_derivatives", .first_header = 295,
   .structure_type = 1000201000, .members = kPhysicalDeviceComputeShaderDerivativesFeaturesKHR},
  {.extension = "VK_ARM_shader_core_builtins", .first_header = 231, .structure_type = 1000497000,
   .members = kPhysicalDeviceShaderCoreBuiltinsFeaturesARM},
  {.extension = "VK_NV_shader_atomic_float16_vector", .first_header = 278,
   .structure_type = 1000563000, .members = kPhysicalDeviceShaderAtomicFloat16VectorFeaturesNV},
  {.extension = "VK_QCOM_cooperative_matrix_conversion", .first_header = 342,
   .structure_type = 1000172000, .members = kPhysicalDeviceCooperativeMatrixConversionFeaturesQCOM},
  {.extension = "VK_EXT_descriptor_indexing", .core_since = 2},
  {.extension = "VK_KHR_shader_float_controls", .core_since = 2},
  {.extension = "VK_KHR_shader_non_semantic_info", .core_since = 3},
  {.extension = "VK_EXT_shader_subgroup_ballot"},
  {.extension = "VK_EXT_shader_subgroup_vote"},
  {.extension = "VK_AMD_gcn_shader"},
  {.extension = "VK_AMD_gpu_shader_half_float"},
  {.extension = "VK_AMD_gpu_shader_int16"},
  {.extension = "VK_AMD_shader_ballot"},
  {.extension = "VK_AMD_shader_image_load_store_lod"},
  {.extension = "VK_AMD_shader_trinary_minmax"},
  {.extension = "VK_NV_shader_subgroup_partitioned"},
  {.extension = "VK_KHR_push_descriptor"},
  {.extension = "VK_KHR_portability_subset"},
};

// The names of subgroup operations, in the order of VkSubgroupFeatureFlagBits.
inline constexpr std::string_view kSubgroupFeatures[] = {
  "subgroupBasic", "subgroupVote", "subgroupArithmetic", "subgroupBallot", "subgroupShuffle",
  "subgroupShuffleRelative", "subgroupClustered", "subgroupQuad",
};

// The VkBool32 members of VkPhysicalDeviceFloatControlsProperties, in order.
inline constexpr std::string_view kFloatControls[] = {
  "shaderSignedZeroInfNanPreserveFloat16", "shaderSignedZeroInfNanPreserveFloat32",
  "shaderSignedZeroInfNanPreserveFloat64", "shaderDenormPreserveFloat16",
  "shaderDenormPreserveFloat32", "shaderDenormPreserveFloat64", "shaderDenormFlushToZeroFloat16",
  "shaderDenormFlushToZeroFloat32", "shaderDenormFlushToZeroFloat64",
  "shaderRoundingModeRTEFloat16", "shaderRoundingModeRTEFloat32", "shaderRoundingModeRTEFloat64",
  "shaderRoundingModeRTZFloat16", "shaderRoundingModeRTZFloat32", "shaderRoundingModeRTZFloat64",
};

}  // namespace shadergen::detail
