#include "reflect/features.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reflect/feature_table.hpp"
#include "reflect/scalar.hpp"

namespace shadergen::tool::reflection {
namespace {

using spirv::Instruction;
using spirv::Op;
using spirv::StorageClass;

// One that is in neither table gets a name that no device has.
std::string capability_need(spirv::Capability capability) {
  using Table = std::span<const CapabilityNeed>;
  for (const Table table : {Table(kCapabilityNeeds), Table(kOtherCapabilityNeeds)}) {
    const auto need = std::ranges::find(table, capability, &CapabilityNeed::capability);
    if (need != table.end()) return std::string(need->feature);
  }
  return fmt::format("SpvCapability{}", word(capability));
}

std::string extension_need(std::string_view extension) {
  const auto need = std::ranges::find(kExtensionNeeds, extension, &ExtensionNeed::extension);
  return need != std::end(kExtensionNeeds) ? std::string(need->feature) : "";
}

bool is_scope(const spirv::Module& module, spirv::Id constant, spirv::Scope scope) {
  return module.constant_value(constant) == word(scope);
}

// A device has each of these modes for some widths of float, or for none.
std::string float_control_need(spirv::OpExecutionMode declared) {
  using enum spirv::ExecutionMode;
  constexpr std::pair<spirv::ExecutionMode, std::string_view> kControls[] = {
      {DenormPreserve, "DenormPreserve"},
      {DenormFlushToZero, "DenormFlushToZero"},
      {SignedZeroInfNanPreserve, "SignedZeroInfNanPreserve"},
      {RoundingModeRTE, "RoundingModeRTE"},
      {RoundingModeRTZ, "RoundingModeRTZ"}};
  for (const auto& [mode, name] : kControls) {
    if (declared.mode() == mode)
      return fmt::format("shader{}Float{}", name, declared.parameters().front());
  }
  return {};
}

std::string declaration_need(const spirv::Module& module, Instruction declaration) {
  if (const auto declared = declaration.as<spirv::OpCapability>())
    return capability_need(declared.capability());
  if (const auto extension = declaration.as<spirv::OpExtension>())
    return extension_need(extension.name());
  // glslang imports AMD's instructions without declaring their extensions, whose names they have.
  if (const auto imported = declaration.as<spirv::OpExtInstImport>())
    return extension_need(imported.name());
  if (const auto mode = declaration.as<spirv::OpExecutionMode>()) return float_control_need(mode);
  if (const auto mode = declaration.as<spirv::OpExecutionModeId>()) {
    if (mode.mode() == spirv::ExecutionMode::LocalSizeId) return "maintenance4";
  } else if (const auto variable = declaration.as<spirv::OpVariable>()) {
    if (variable.storage_class() == StorageClass::Workgroup && variable.initializer() != 0) {
      return "shaderZeroInitializeWorkgroupMemory";
    }
  } else if (const auto matrix = declaration.as<spirv::OpTypeCooperativeMatrixKHR>()) {
    if (is_scope(module, matrix.scope(), spirv::Scope::Workgroup))
      return "cooperativeMatrixWorkgroupScope";
  }
  return {};
}

// How the name of an atomic instruction's feature ends; "" for any other instruction.
std::string_view atomic_suffix(Op op) {
  if (op == Op::OpAtomicFAddEXT) return "AtomicAdd";
  if (op == Op::OpAtomicFMinEXT || op == Op::OpAtomicFMaxEXT) return "AtomicMinMax";
  return within(op, Op::OpAtomicLoad, Op::OpAtomicXor) && op != Op::OpAtomicStore ? "Atomics" : "";
}

std::string atomic_need(const spirv::Module& module, const Usage& usage,
                        spirv::OpAtomicLoad atomic) {
  // Vectors have a capability of their own.
  if (module.type_of(atomic).op() == Op::OpTypeVector) return {};
  const ScalarFacts& type = facts(scalar_of(module, atomic.result_type()));
  if (type.kind != 'f' && type.bytes != 8) return {};
  const auto variable = module[usage.origin(atomic.pointer())].as<spirv::OpVariable>();
  const StorageClass storage = variable ? variable.storage_class() : StorageClass::StorageBuffer;
  return fmt::format("shader{}{}{}{}",
                     storage == StorageClass::Workgroup         ? "Shared"
                     : storage == StorageClass::UniformConstant ? "Image"
                                                                : "Buffer",
                     type.kind == 'f' ? "Float" : "Int", type.bytes * 8,
                     atomic_suffix(atomic.op()));
}

// The type of the values that a subgroup operation works on, or 0 for any other instruction.
spirv::Id subgroup_value_type(const spirv::Module& module, Instruction instruction) {
  const Op op = instruction.op();
  if (op == Op::OpGroupNonUniformAllEqual) {
    const spirv::Id value = spirv::OpGroupNonUniformShuffle{instruction}.value();
    return std::ranges::find(module.instructions(), value, &Instruction::result)->result_type();
  }
  const bool gives_such_a_value =
      within(op, Op::OpGroupNonUniformBroadcast, Op::OpGroupNonUniformQuadSwap) ||
      op == Op::OpGroupNonUniformRotateKHR;
  return gives_such_a_value ? instruction.result_type() : 0;
}

std::string subgroup_type_need(const spirv::Module& module, Instruction instruction) {
  const spirv::Id type = subgroup_value_type(module, instruction);
  if (type == 0) return {};
  const Scalar scalar = scalar_of(module, type);
  return facts(scalar).bytes != 4 && scalar != Scalar::f64 ? "shaderSubgroupExtendedTypes" : "";
}

std::string instruction_need(const spirv::Module& module, const Usage& usage,
                             Instruction instruction) {
  if (instruction.op() == Op::OpGroupNonUniformBroadcast ||
      instruction.op() == Op::OpGroupNonUniformQuadBroadcast) {
    const Instruction lane = module[spirv::OpGroupNonUniformShuffle{instruction}.invocation_id()];
    const bool is_constant = within(lane.op(), Op::OpConstantTrue, Op::OpSpecConstantOp);
    return is_constant ? "" : "subgroupBroadcastDynamicId";
  }
  if (const auto rotate = instruction.as<spirv::OpGroupNonUniformRotateKHR>()) {
    return rotate.cluster_size() != 0 ? "shaderSubgroupRotateClustered" : "";
  }
  if (const auto clock = instruction.as<spirv::OpReadClockKHR>()) {
    return is_scope(module, clock.scope(), spirv::Scope::Device) ? "shaderDeviceClock"
                                                                 : "shaderSubgroupClock";
  }
  if (atomic_suffix(instruction.op()).empty()) return {};
  return atomic_need(module, usage, spirv::OpAtomicLoad{instruction});
}

}  // namespace

std::vector<std::string> needed_features(const spirv::Module& module, const Usage& usage) {
  std::vector<std::string> features;
  const auto add = [&](std::string feature) {
    if (!feature.empty()) features.push_back(std::move(feature));
  };
  for (const Instruction instruction : module.declarations())
    add(declaration_need(module, instruction));
  for (const Instruction instruction : module.code()) {
    add(instruction_need(module, usage, instruction));
    add(subgroup_type_need(module, instruction));
  }
  return features;
}

}  // namespace shadergen::tool::reflection
