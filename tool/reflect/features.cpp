#include "reflect/features.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace shadergen::tool::reflection {
namespace {

struct CapabilityNeed {
  uint32_t capability;  // by number, as many are newer than the headers
  std::string_view feature;
};

// After the Vulkan specification's "SPIR-V Environment" appendix. Subgroup operations, which are
// properties there, go by the names of their flags.
constexpr CapabilityNeed kCapabilityNeeds[] = {
    {9, "shaderFloat16"},
    {10, "shaderFloat64"},
    {11, "shaderInt64"},
    {22, "shaderInt16"},
    {25, "shaderImageGatherExtended"},
    {27, "shaderStorageImageMultisample"},
    {28, "shaderUniformBufferArrayDynamicIndexing"},
    {29, "shaderSampledImageArrayDynamicIndexing"},
    {30, "shaderStorageBufferArrayDynamicIndexing"},
    {31, "shaderStorageImageArrayDynamicIndexing"},
    {34, "imageCubeArray"},
    {39, "shaderInt8"},
    {45, "imageCubeArray"},
    {48, "shaderStorageImageMultisample"},
    {55, "shaderStorageImageReadWithoutFormat"},
    {56, "shaderStorageImageWriteWithoutFormat"},
    {61, "subgroupBasic"},
    {62, "subgroupVote"},
    {63, "subgroupArithmetic"},
    {64, "subgroupBallot"},
    {65, "subgroupShuffle"},
    {66, "subgroupShuffleRelative"},
    {67, "subgroupClustered"},
    {68, "subgroupQuad"},
    {4212, "shaderFloat8"},
    {4213, "shaderFloat8CooperativeMatrix"},
    {4423, "VK_EXT_shader_subgroup_ballot"},
    {4428, "workgroupMemoryExplicitLayout"},
    {4429, "workgroupMemoryExplicitLayout8BitAccess"},
    {4430, "workgroupMemoryExplicitLayout16BitAccess"},
    {4431, "VK_EXT_shader_subgroup_vote"},
    {4433, "storageBuffer16BitAccess"},
    {4434, "uniformAndStorageBuffer16BitAccess"},
    {4435, "storagePushConstant16"},
    {4441, "variablePointersStorageBuffer"},
    {4442, "variablePointers"},
    {4448, "storageBuffer8BitAccess"},
    {4449, "uniformAndStorageBuffer8BitAccess"},
    {4450, "storagePushConstant8"},
    {4464, "VK_KHR_shader_float_controls"},
    {4465, "VK_KHR_shader_float_controls"},
    {4466, "VK_KHR_shader_float_controls"},
    {4467, "VK_KHR_shader_float_controls"},
    {4468, "VK_KHR_shader_float_controls"},
    {5016, "shaderImageInt64Atomics"},
    {5116, "shaderBFloat16Type"},
    {5117, "shaderBFloat16DotProduct"},
    {5118, "shaderBFloat16CooperativeMatrix"},
    {5301, "VK_EXT_descriptor_indexing"},
    {5302, "runtimeDescriptorArray"},
    {5304, "shaderUniformTexelBufferArrayDynamicIndexing"},
    {5305, "shaderStorageTexelBufferArrayDynamicIndexing"},
    {5306, "shaderUniformBufferArrayNonUniformIndexing"},
    {5307, "shaderSampledImageArrayNonUniformIndexing"},
    {5308, "shaderStorageBufferArrayNonUniformIndexing"},
    {5309, "shaderStorageImageArrayNonUniformIndexing"},
    {5311, "shaderUniformTexelBufferArrayNonUniformIndexing"},
    {5312, "shaderStorageTexelBufferArrayNonUniformIndexing"},
    {5345, "vulkanMemoryModel"},
    {5346, "vulkanMemoryModelDeviceScope"},
    {5347, "bufferDeviceAddress"},
    {5357, "cooperativeMatrixNV"},
    {5373, "shaderSMBuiltins"},
    {5394, "cooperativeVector"},
    {5430, "cooperativeMatrixReductions"},
    {5431, "cooperativeMatrixConversions"},
    {5432, "cooperativeMatrixPerElementOperations"},
    {5433, "cooperativeMatrixTensorAddressing"},
    {5434, "cooperativeMatrixBlockLoads"},
    {5435, "cooperativeVectorTraining"},
    {5439, "cooperativeMatrixTensorAddressing"},
    {5629, "shaderExpectAssume"},
    {6016, "shaderIntegerDotProduct"},
    {6017, "shaderIntegerDotProduct"},
    {6018, "shaderIntegerDotProduct"},
    {6019, "shaderIntegerDotProduct"},
    {6022, "cooperativeMatrix"},
    {6024, "shaderReplicatedComposites"},
    {6026, "shaderSubgroupRotate"},
    {6029, "shaderFloatControls2"},
};

// Those that every Vulkan 1.1 device has, and those of atomics and clocks, whose feature depends on
// the instruction.
constexpr uint32_t kFreeCapabilities[] = {0,  1,    12,   40,   43,   44,   46,   47,   49,  50,
                                          51, 4437, 5055, 5612, 5613, 5616, 6033, 6034, 6095};

constexpr std::pair<std::string_view, std::string_view> kExtensionNeeds[] = {
    {"SPV_KHR_maximal_reconvergence", "shaderMaximalReconvergence"},
    {"SPV_KHR_non_semantic_info", "VK_KHR_shader_non_semantic_info"},
    {"SPV_KHR_relaxed_extended_instruction", "shaderRelaxedExtendedInstruction"},
    {"SPV_KHR_subgroup_uniform_control_flow", "shaderSubgroupUniformControlFlow"},
};

std::string declaration_need(const Module& module, Instruction instruction) {
  switch (instruction.op()) {
    case spv::OpCapability: {
      const uint32_t number = instruction[1];
      if (std::ranges::count(kFreeCapabilities, number) != 0) return {};
      const auto* need = std::ranges::find(kCapabilityNeeds, number, &CapabilityNeed::capability);
      return need != std::end(kCapabilityNeeds) ? std::string(need->feature)
                                                : fmt::format("SpvCapability{}", number);
    }
    case spv::OpExtension:
      for (const auto& [extension, feature] : kExtensionNeeds) {
        if (extension == instruction.text(1)) return std::string(feature);
      }
      return {};
    case spv::OpExecutionModeId:
      return instruction[2] == spv::ExecutionModeLocalSizeId ? "maintenance4" : "";
    case spv::OpVariable:
      return instruction[3] == spv::StorageClassWorkgroup && instruction[4] != 0
                 ? "shaderZeroInitializeWorkgroupMemory"
                 : "";
    case kOpTypeCooperativeMatrix:
      return module[instruction[3]][3] == spv::ScopeWorkgroup ? "cooperativeMatrixWorkgroupScope"
                                                              : "";
    default:
      return {};
  }
}

std::string instruction_need(const Module& module, const Usage& usage, Instruction instruction) {
  const uint32_t op = instruction.op();
  if (op >= spv::OpGroupNonUniformBroadcast && op <= spv::OpGroupNonUniformQuadSwap) {
    const Scalar scalar = module.scalar(instruction[1]);
    return facts(scalar).bytes != 4 && scalar != Scalar::f64 ? "shaderSubgroupExtendedTypes" : "";
  }
  if (op == kOpGroupNonUniformRotate && instruction[6] != 0) return "shaderSubgroupRotateClustered";
  if (op == spv::OpReadClockKHR) {
    return module[instruction[3]][3] == spv::ScopeDevice ? "shaderDeviceClock"
                                                         : "shaderSubgroupClock";
  }
  const bool adds = op == spv::OpAtomicFAddEXT;
  const bool orders = op == spv::OpAtomicFMinEXT || op == spv::OpAtomicFMaxEXT;
  const bool plain = op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor && op != spv::OpAtomicStore;
  if (!adds && !orders && !plain) return {};
  const ScalarFacts& type = facts(module.scalar(instruction[1]));
  if (type.kind != 'f' && type.bytes != 8) return {};
  const uint32_t variable = usage.origin(instruction[3]);
  const uint32_t storage = variable != 0 ? module[variable][3] : uint32_t{spv::StorageClassUniform};
  return fmt::format("shader{}{}{}{}",
                     storage == spv::StorageClassWorkgroup         ? "Shared"
                     : storage == spv::StorageClassUniformConstant ? "Image"
                                                                   : "Buffer",
                     type.kind == 'f' ? "Float" : "Int", type.bytes * 8,
                     adds     ? "AtomicAdd"
                     : orders ? "AtomicMinMax"
                              : "Atomics");
}

}  // namespace

std::vector<std::string> needed_features(const Module& module, const Usage& usage) {
  std::vector<std::string> features;
  const auto add = [&](std::string feature) {
    if (!feature.empty()) features.push_back(std::move(feature));
  };
  for (const Instruction& instruction : module.head()) add(declaration_need(module, instruction));
  for (const Instruction& instruction : module.code()) {
    add(instruction_need(module, usage, instruction));
  }
  return features;
}

std::vector<std::string_view> tabled_features() {
  std::vector<std::string_view> names;
  for (const CapabilityNeed& need : kCapabilityNeeds) names.push_back(need.feature);
  for (const auto& need : kExtensionNeeds) names.push_back(need.second);
  return names;
}

}  // namespace shadergen::tool::reflection
