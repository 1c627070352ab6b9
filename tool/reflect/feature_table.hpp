// Made by tool/spirv/tables/make_features.py. Do not edit.
// From vk.xml of Vulkan 1.4.359, copyright The Khronos Group Inc., under the MIT licence.
// clang-format off
#pragma once

#include <string_view>
#include "spirv/grammar.hpp"

namespace shadergen::tool::reflection {

struct CapabilityNeed {
  spirv::Capability capability;
  std::string_view feature;  // empty if it needs none, or if the instructions decide which
};

struct ExtensionNeed {
  std::string_view extension;
  std::string_view feature;
};

inline constexpr CapabilityNeed kCapabilityNeeds[] = {
  {spirv::Capability::Matrix, ""},
  {spirv::Capability::Shader, ""},
  {spirv::Capability::Float16, "shaderFloat16"},
  {spirv::Capability::Float64, "shaderFloat64"},
  {spirv::Capability::Int64, "shaderInt64"},
  {spirv::Capability::Int64Atomics, ""},
  {spirv::Capability::Int16, "shaderInt16"},
  {spirv::Capability::ImageGatherExtended, "shaderImageGatherExtended"},
  {spirv::Capability::StorageImageMultisample, "shaderStorageImageMultisample"},
  {spirv::Capability::UniformBufferArrayDynamicIndexing, "shaderUniformBufferArrayDynamicIndexing"},
  {spirv::Capability::SampledImageArrayDynamicIndexing, "shaderSampledImageArrayDynamicIndexing"},
  {spirv::Capability::StorageBufferArrayDynamicIndexing, "shaderStorageBufferArrayDynamicIndexing"},
  {spirv::Capability::StorageImageArrayDynamicIndexing, "shaderStorageImageArrayDynamicIndexing"},
  {spirv::Capability::ImageCubeArray, "imageCubeArray"},
  {spirv::Capability::Int8, "shaderInt8"},
  {spirv::Capability::InputAttachment, ""},
  {spirv::Capability::Sampled1D, ""},
  {spirv::Capability::Image1D, ""},
  {spirv::Capability::SampledCubeArray, "imageCubeArray"},
  {spirv::Capability::SampledBuffer, ""},
  {spirv::Capability::ImageBuffer, ""},
  {spirv::Capability::ImageMSArray, "shaderStorageImageMultisample"},
  {spirv::Capability::StorageImageExtendedFormats, ""},
  {spirv::Capability::ImageQuery, ""},
  {spirv::Capability::DerivativeControl, ""},
  {spirv::Capability::StorageImageReadWithoutFormat, "shaderStorageImageReadWithoutFormat"},
  {spirv::Capability::StorageImageWriteWithoutFormat, "shaderStorageImageWriteWithoutFormat"},
  {spirv::Capability::GroupNonUniform, "subgroupBasic"},
  {spirv::Capability::GroupNonUniformVote, "subgroupVote"},
  {spirv::Capability::GroupNonUniformArithmetic, "subgroupArithmetic"},
  {spirv::Capability::GroupNonUniformBallot, "subgroupBallot"},
  {spirv::Capability::GroupNonUniformShuffle, "subgroupShuffle"},
  {spirv::Capability::GroupNonUniformShuffleRelative, "subgroupShuffleRelative"},
  {spirv::Capability::GroupNonUniformClustered, "subgroupClustered"},
  {spirv::Capability::GroupNonUniformQuad, "subgroupQuad"},
  {spirv::Capability::Float8EXT, "shaderFloat8"},
  {spirv::Capability::Float8CooperativeMatrixEXT, "shaderFloat8CooperativeMatrix"},
  {spirv::Capability::SubgroupBallotKHR, "VK_EXT_shader_subgroup_ballot"},
  {spirv::Capability::WorkgroupMemoryExplicitLayoutKHR, "workgroupMemoryExplicitLayout"},
  {spirv::Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
   "workgroupMemoryExplicitLayout8BitAccess"},
  {spirv::Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
   "workgroupMemoryExplicitLayout16BitAccess"},
  {spirv::Capability::SubgroupVoteKHR, "VK_EXT_shader_subgroup_vote"},
  {spirv::Capability::StorageBuffer16BitAccess, "storageBuffer16BitAccess"},
  {spirv::Capability::UniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess"},
  {spirv::Capability::StoragePushConstant16, "storagePushConstant16"},
  {spirv::Capability::DeviceGroup, ""},
  {spirv::Capability::VariablePointersStorageBuffer, "variablePointersStorageBuffer"},
  {spirv::Capability::VariablePointers, "variablePointers"},
  {spirv::Capability::StorageBuffer8BitAccess, "storageBuffer8BitAccess"},
  {spirv::Capability::UniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess"},
  {spirv::Capability::StoragePushConstant8, "storagePushConstant8"},
  {spirv::Capability::DenormPreserve, "VK_KHR_shader_float_controls"},
  {spirv::Capability::DenormFlushToZero, "VK_KHR_shader_float_controls"},
  {spirv::Capability::SignedZeroInfNanPreserve, "VK_KHR_shader_float_controls"},
  {spirv::Capability::RoundingModeRTE, "VK_KHR_shader_float_controls"},
  {spirv::Capability::RoundingModeRTZ, "VK_KHR_shader_float_controls"},
  {spirv::Capability::Int64ImageEXT, "shaderImageInt64Atomics"},
  {spirv::Capability::ShaderClockKHR, ""},
  {spirv::Capability::BFloat16TypeKHR, "shaderBFloat16Type"},
  {spirv::Capability::BFloat16DotProductKHR, "shaderBFloat16DotProduct"},
  {spirv::Capability::BFloat16CooperativeMatrixKHR, "shaderBFloat16CooperativeMatrix"},
  {spirv::Capability::ShaderNonUniform, "VK_EXT_descriptor_indexing"},
  {spirv::Capability::RuntimeDescriptorArray, "runtimeDescriptorArray"},
  {spirv::Capability::UniformTexelBufferArrayDynamicIndexing,
   "shaderUniformTexelBufferArrayDynamicIndexing"},
  {spirv::Capability::StorageTexelBufferArrayDynamicIndexing,
   "shaderStorageTexelBufferArrayDynamicIndexing"},
  {spirv::Capability::UniformBufferArrayNonUniformIndexing,
   "shaderUniformBufferArrayNonUniformIndexing"},
  {spirv::Capability::SampledImageArrayNonUniformIndexing,
   "shaderSampledImageArrayNonUniformIndexing"},
  {spirv::Capability::StorageBufferArrayNonUniformIndexing,
   "shaderStorageBufferArrayNonUniformIndexing"},
  {spirv::Capability::StorageImageArrayNonUniformIndexing,
   "shaderStorageImageArrayNonUniformIndexing"},
  {spirv::Capability::UniformTexelBufferArrayNonUniformIndexing,
   "shaderUniformTexelBufferArrayNonUniformIndexing"},
  {spirv::Capability::StorageTexelBufferArrayNonUniformIndexing,
   "shaderStorageTexelBufferArrayNonUniformIndexing"},
  {spirv::Capability::VulkanMemoryModel, "vulkanMemoryModel"},
  {spirv::Capability::VulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope"},
  {spirv::Capability::PhysicalStorageBufferAddresses, "bufferDeviceAddress"},
  {spirv::Capability::CooperativeMatrixNV, "cooperativeMatrixNV"},
  {spirv::Capability::ShaderSMBuiltinsNV, "shaderSMBuiltins"},
  {spirv::Capability::CooperativeVectorNV, "cooperativeVector"},
  {spirv::Capability::CooperativeMatrixReductionsEXT, "cooperativeMatrixReductions"},
  {spirv::Capability::CooperativeMatrixConversionsNV, "cooperativeMatrixConversions"},
  {spirv::Capability::CooperativeMatrixPerElementOperationsEXT,
   "cooperativeMatrixPerElementOperations"},
  {spirv::Capability::CooperativeMatrixTensorAddressingNV, "cooperativeMatrixTensorAddressing"},
  {spirv::Capability::CooperativeMatrixBlockLoadsNV, "cooperativeMatrixBlockLoads"},
  {spirv::Capability::CooperativeVectorTrainingNV, "cooperativeVectorTraining"},
  {spirv::Capability::TensorAddressingNV, "cooperativeMatrixTensorAddressing"},
  {spirv::Capability::AtomicFloat32MinMaxEXT, ""},
  {spirv::Capability::AtomicFloat64MinMaxEXT, ""},
  {spirv::Capability::AtomicFloat16MinMaxEXT, ""},
  {spirv::Capability::ExpectAssumeKHR, "shaderExpectAssume"},
  {spirv::Capability::DotProductInputAll, "shaderIntegerDotProduct"},
  {spirv::Capability::DotProductInput4x8Bit, "shaderIntegerDotProduct"},
  {spirv::Capability::DotProductInput4x8BitPacked, "shaderIntegerDotProduct"},
  {spirv::Capability::DotProduct, "shaderIntegerDotProduct"},
  {spirv::Capability::CooperativeMatrixKHR, "cooperativeMatrix"},
  {spirv::Capability::ReplicatedCompositesEXT, "shaderReplicatedComposites"},
  {spirv::Capability::GroupNonUniformRotateKHR, "shaderSubgroupRotate"},
  {spirv::Capability::FloatControls2, "shaderFloatControls2"},
  {spirv::Capability::AtomicFloat32AddEXT, ""},
  {spirv::Capability::AtomicFloat64AddEXT, ""},
  {spirv::Capability::AtomicFloat16AddEXT, ""},
};

// The extensions that have no capability to say what they need.
inline constexpr ExtensionNeed kExtensionNeeds[] = {
  {"SPV_KHR_maximal_reconvergence", "shaderMaximalReconvergence"},
  {"SPV_KHR_non_semantic_info", "VK_KHR_shader_non_semantic_info"},
  {"SPV_KHR_relaxed_extended_instruction", "shaderRelaxedExtendedInstruction"},
  {"SPV_KHR_subgroup_uniform_control_flow", "shaderSubgroupUniformControlFlow"},
};

}  // namespace shadergen::tool::reflection
