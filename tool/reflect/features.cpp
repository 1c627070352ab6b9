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
  const auto* need = std::ranges::find(kExtensionNeeds, extension, &ExtensionNeed::extension);
  return need != std::end(kExtensionNeeds) ? std::string(need->feature) : "";
}

bool is_scope(const spirv::Module& module, spirv::Id constant, spirv::Scope scope) {
  return module.constant_value(constant) == word(scope);
}

std::string declaration_need(const spirv::Module& module, Instruction declaration) {
  if (const auto declared = declaration.as<spirv::OpCapability>())
    return capability_need(declared.capability());
  if (const auto extension = declaration.as<spirv::OpExtension>())
    return extension_need(extension.name());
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

std::string instruction_need(const spirv::Module& module, const Usage& usage,
                             Instruction instruction) {
  if (within(instruction.op(), Op::OpGroupNonUniformBroadcast, Op::OpGroupNonUniformQuadSwap)) {
    const Scalar scalar = scalar_of(module, instruction.result_type());
    return facts(scalar).bytes != 4 && scalar != Scalar::f64 ? "shaderSubgroupExtendedTypes" : "";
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
  }
  return features;
}

}  // namespace shadergen::tool::reflection
