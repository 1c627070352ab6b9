// Made by tool/spirv/tables/make_grammar.py. Do not edit.
// From SPIR-V 1.6 revision 7, copyright The Khronos Group Inc., under the MIT licence.
// clang-format off
#pragma once

#include "spirv/instruction.hpp"

namespace shadergen::tool::spirv {

struct OpSource : Instruction {
  static constexpr Op kOp = Op::OpSource;
  SourceLanguage source_language() const { return SourceLanguage{word_at(1)}; }
  uint32_t version() const { return word_at(2); }
  Id file() const { return word_at(3); }
  std::string_view source() const { return text_at(4); }
};

struct OpName : Instruction {
  static constexpr Op kOp = Op::OpName;
  Id target() const { return word_at(1); }
  std::string_view name() const { return text_at(2); }
};

struct OpMemberName : Instruction {
  static constexpr Op kOp = Op::OpMemberName;
  Id type() const { return word_at(1); }
  uint32_t member() const { return word_at(2); }
  std::string_view name() const { return text_at(3); }
};

struct OpString : Instruction {
  static constexpr Op kOp = Op::OpString;
  std::string_view string() const { return text_at(2); }
};

struct OpLine : Instruction {
  static constexpr Op kOp = Op::OpLine;
  Id file() const { return word_at(1); }
  uint32_t line() const { return word_at(2); }
  uint32_t column() const { return word_at(3); }
};

struct OpExtension : Instruction {
  static constexpr Op kOp = Op::OpExtension;
  std::string_view name() const { return text_at(1); }
};

struct OpExtInstImport : Instruction {
  static constexpr Op kOp = Op::OpExtInstImport;
  std::string_view name() const { return text_at(2); }
};

struct OpExtInst : Instruction {
  static constexpr Op kOp = Op::OpExtInst;
  Id set() const { return word_at(3); }
  uint32_t instruction() const { return word_at(4); }
  WordSpan arguments() const { return words_from(5); }
};

struct OpEntryPoint : Instruction {
  static constexpr Op kOp = Op::OpEntryPoint;
  ExecutionModel execution_model() const { return ExecutionModel{word_at(1)}; }
  Id entry_point() const { return word_at(2); }
  std::string_view name() const { return text_at(3); }
};

struct OpExecutionMode : Instruction {
  static constexpr Op kOp = Op::OpExecutionMode;
  Id entry_point() const { return word_at(1); }
  ExecutionMode mode() const { return ExecutionMode{word_at(2)}; }
  WordSpan parameters() const { return words_from(3); }
};

struct OpExecutionModeId : Instruction {
  static constexpr Op kOp = Op::OpExecutionModeId;
  Id entry_point() const { return word_at(1); }
  ExecutionMode mode() const { return ExecutionMode{word_at(2)}; }
  WordSpan parameters() const { return words_from(3); }
};

struct OpCapability : Instruction {
  static constexpr Op kOp = Op::OpCapability;
  Capability capability() const { return Capability{word_at(1)}; }
};

struct OpDecorate : Instruction {
  static constexpr Op kOp = Op::OpDecorate;
  Id target() const { return word_at(1); }
  Decoration decoration() const { return Decoration{word_at(2)}; }
  WordSpan parameters() const { return words_from(3); }
};

struct OpMemberDecorate : Instruction {
  static constexpr Op kOp = Op::OpMemberDecorate;
  Id structure_type() const { return word_at(1); }
  uint32_t member() const { return word_at(2); }
  Decoration decoration() const { return Decoration{word_at(3)}; }
  WordSpan parameters() const { return words_from(4); }
};

struct OpTypeInt : Instruction {
  static constexpr Op kOp = Op::OpTypeInt;
  uint32_t width() const { return word_at(2); }
  uint32_t signedness() const { return word_at(3); }
};

struct OpTypeFloat : Instruction {
  static constexpr Op kOp = Op::OpTypeFloat;
  uint32_t width() const { return word_at(2); }
  FPEncoding floating_point_encoding() const { return FPEncoding{word_at(3)}; }
};

struct OpTypeVector : Instruction {
  static constexpr Op kOp = Op::OpTypeVector;
  Id component_type() const { return word_at(2); }
  uint32_t component_count() const { return word_at(3); }
};

struct OpTypeMatrix : Instruction {
  static constexpr Op kOp = Op::OpTypeMatrix;
  Id column_type() const { return word_at(2); }
  uint32_t column_count() const { return word_at(3); }
};

struct OpTypeImage : Instruction {
  static constexpr Op kOp = Op::OpTypeImage;
  Id sampled_type() const { return word_at(2); }
  Dim dim() const { return Dim{word_at(3)}; }
  uint32_t depth() const { return word_at(4); }
  uint32_t arrayed() const { return word_at(5); }
  uint32_t ms() const { return word_at(6); }
  uint32_t sampled() const { return word_at(7); }
  ImageFormat image_format() const { return ImageFormat{word_at(8)}; }
};

struct OpTypeArray : Instruction {
  static constexpr Op kOp = Op::OpTypeArray;
  Id element_type() const { return word_at(2); }
  Id length() const { return word_at(3); }
};

struct OpTypeRuntimeArray : Instruction {
  static constexpr Op kOp = Op::OpTypeRuntimeArray;
  Id element_type() const { return word_at(2); }
};

struct OpTypeStruct : Instruction {
  static constexpr Op kOp = Op::OpTypeStruct;
  WordSpan member_types() const { return words_from(2); }
};

struct OpTypePointer : Instruction {
  static constexpr Op kOp = Op::OpTypePointer;
  StorageClass storage_class() const { return StorageClass{word_at(2)}; }
  Id type() const { return word_at(3); }
};

struct OpTypeCooperativeMatrixKHR : Instruction {
  static constexpr Op kOp = Op::OpTypeCooperativeMatrixKHR;
  Id component_type() const { return word_at(2); }
  Id scope() const { return word_at(3); }
  Id rows() const { return word_at(4); }
  Id columns() const { return word_at(5); }
  Id use() const { return word_at(6); }
};

struct OpConstant : Instruction {
  static constexpr Op kOp = Op::OpConstant;
  WordSpan value() const { return words_from(3); }
};

struct OpConstantComposite : Instruction {
  static constexpr Op kOp = Op::OpConstantComposite;
  WordSpan constituents() const { return words_from(3); }
};

struct OpConstantCompositeReplicateEXT : Instruction {
  static constexpr Op kOp = Op::OpConstantCompositeReplicateEXT;
  Id value() const { return word_at(3); }
};

struct OpSpecConstantOp : Instruction {
  static constexpr Op kOp = Op::OpSpecConstantOp;
  Instruction operation() const { return embedded_operation(); }
};

struct OpFunctionCall : Instruction {
  static constexpr Op kOp = Op::OpFunctionCall;
  Id function() const { return word_at(3); }
  WordSpan arguments() const { return words_from(4); }
};

struct OpVariable : Instruction {
  static constexpr Op kOp = Op::OpVariable;
  StorageClass storage_class() const { return StorageClass{word_at(3)}; }
  Id initializer() const { return word_at(4); }
};

struct OpImageTexelPointer : Instruction {
  static constexpr Op kOp = Op::OpImageTexelPointer;
  Id image() const { return word_at(3); }
  Id coordinate() const { return word_at(4); }
  Id sample() const { return word_at(5); }
};

struct OpLoad : Instruction {
  static constexpr Op kOp = Op::OpLoad;
  Id pointer() const { return word_at(3); }
  MemoryAccess memory_access() const { return MemoryAccess{word_at(4)}; }
  WordSpan parameters() const { return words_from(5); }
};

struct OpStore : Instruction {
  static constexpr Op kOp = Op::OpStore;
  Id pointer() const { return word_at(1); }
  Id object() const { return word_at(2); }
  MemoryAccess memory_access() const { return MemoryAccess{word_at(3)}; }
  WordSpan parameters() const { return words_from(4); }
};

struct OpCopyMemory : Instruction {
  static constexpr Op kOp = Op::OpCopyMemory;
  Id target() const { return word_at(1); }
  Id source() const { return word_at(2); }
  MemoryAccess memory_access() const { return MemoryAccess{word_at(3)}; }
  WordSpan parameters() const { return words_from(4); }
};

struct OpAccessChain : Instruction {
  static constexpr Op kOp = Op::OpAccessChain;
  Id base() const { return word_at(3); }
  WordSpan indexes() const { return words_from(4); }
};

struct OpArrayLength : Instruction {
  static constexpr Op kOp = Op::OpArrayLength;
  Id structure() const { return word_at(3); }
  uint32_t array_member() const { return word_at(4); }
};

struct OpVectorShuffle : Instruction {
  static constexpr Op kOp = Op::OpVectorShuffle;
  Id vector_1() const { return word_at(3); }
  Id vector_2() const { return word_at(4); }
  WordSpan components() const { return words_from(5); }
};

struct OpCompositeExtract : Instruction {
  static constexpr Op kOp = Op::OpCompositeExtract;
  Id composite() const { return word_at(3); }
  WordSpan indexes() const { return words_from(4); }
};

struct OpCompositeInsert : Instruction {
  static constexpr Op kOp = Op::OpCompositeInsert;
  Id object() const { return word_at(3); }
  Id composite() const { return word_at(4); }
  WordSpan indexes() const { return words_from(5); }
};

struct OpCopyObject : Instruction {
  static constexpr Op kOp = Op::OpCopyObject;
  Id operand() const { return word_at(3); }
};

struct OpSampledImage : Instruction {
  static constexpr Op kOp = Op::OpSampledImage;
  Id image() const { return word_at(3); }
  Id sampler() const { return word_at(4); }
};

struct OpImage : Instruction {
  static constexpr Op kOp = Op::OpImage;
  Id sampled_image() const { return word_at(3); }
};

struct OpImageRead : Instruction {
  static constexpr Op kOp = Op::OpImageRead;
  Id image() const { return word_at(3); }
  Id coordinate() const { return word_at(4); }
  ImageOperands image_operands() const { return ImageOperands{word_at(5)}; }
  WordSpan parameters() const { return words_from(6); }
};

struct OpImageWrite : Instruction {
  static constexpr Op kOp = Op::OpImageWrite;
  Id image() const { return word_at(1); }
  Id coordinate() const { return word_at(2); }
  Id texel() const { return word_at(3); }
  ImageOperands image_operands() const { return ImageOperands{word_at(4)}; }
  WordSpan parameters() const { return words_from(5); }
};

struct OpSelect : Instruction {
  static constexpr Op kOp = Op::OpSelect;
  Id condition() const { return word_at(3); }
  Id object_1() const { return word_at(4); }
  Id object_2() const { return word_at(5); }
};

struct OpAtomicLoad : Instruction {
  static constexpr Op kOp = Op::OpAtomicLoad;
  Id pointer() const { return word_at(3); }
  Id memory() const { return word_at(4); }
  Id semantics() const { return word_at(5); }
};

struct OpAtomicStore : Instruction {
  static constexpr Op kOp = Op::OpAtomicStore;
  Id pointer() const { return word_at(1); }
  Id memory() const { return word_at(2); }
  Id semantics() const { return word_at(3); }
  Id value() const { return word_at(4); }
};

struct OpLoopMerge : Instruction {
  static constexpr Op kOp = Op::OpLoopMerge;
  Id merge_block() const { return word_at(1); }
  Id continue_target() const { return word_at(2); }
  LoopControl loop_control() const { return LoopControl{word_at(3)}; }
  WordSpan parameters() const { return words_from(4); }
};

struct OpBranchConditional : Instruction {
  static constexpr Op kOp = Op::OpBranchConditional;
  Id condition() const { return word_at(1); }
  Id true_label() const { return word_at(2); }
  Id false_label() const { return word_at(3); }
  WordSpan branch_weights() const { return words_from(4); }
};

struct OpSwitch : Instruction {
  static constexpr Op kOp = Op::OpSwitch;
  Id selector() const { return word_at(1); }
  Id default_label() const { return word_at(2); }
  WordSpan literal_label_pairs() const { return words_from(3); }
};

struct OpGroupNonUniformRotateKHR : Instruction {
  static constexpr Op kOp = Op::OpGroupNonUniformRotateKHR;
  Id execution() const { return word_at(3); }
  Id value() const { return word_at(4); }
  Id delta() const { return word_at(5); }
  Id cluster_size() const { return word_at(6); }
};

struct OpReadClockKHR : Instruction {
  static constexpr Op kOp = Op::OpReadClockKHR;
  Id scope() const { return word_at(3); }
};

struct OpCooperativeMatrixLoadKHR : Instruction {
  static constexpr Op kOp = Op::OpCooperativeMatrixLoadKHR;
  Id pointer() const { return word_at(3); }
  Id memory_layout() const { return word_at(4); }
  Id stride() const { return word_at(5); }
  MemoryAccess memory_operand() const { return MemoryAccess{word_at(6)}; }
  WordSpan parameters() const { return words_from(7); }
};

struct OpCooperativeMatrixStoreKHR : Instruction {
  static constexpr Op kOp = Op::OpCooperativeMatrixStoreKHR;
  Id pointer() const { return word_at(1); }
  Id object() const { return word_at(2); }
  Id memory_layout() const { return word_at(3); }
  Id stride() const { return word_at(4); }
  MemoryAccess memory_operand() const { return MemoryAccess{word_at(5)}; }
  WordSpan parameters() const { return words_from(6); }
};

struct OpCooperativeMatrixMulAddKHR : Instruction {
  static constexpr Op kOp = Op::OpCooperativeMatrixMulAddKHR;
  Id a() const { return word_at(3); }
  Id b() const { return word_at(4); }
  Id c() const { return word_at(5); }
  CooperativeMatrixOperands cooperative_matrix_operands() const { return CooperativeMatrixOperands{word_at(6)}; }
};

struct OpSourceContinued : Instruction {
  static constexpr Op kOp = Op::OpSourceContinued;
  std::string_view continued_source() const { return text_at(1); }
};

struct OpSelectionMerge : Instruction {
  static constexpr Op kOp = Op::OpSelectionMerge;
  Id merge_block() const { return word_at(1); }
  SelectionControl selection_control() const { return SelectionControl{word_at(2)}; }
};

struct OpPhi : Instruction {
  static constexpr Op kOp = Op::OpPhi;
  WordSpan value_parent_pairs() const { return words_from(3); }
};

struct OpPtrAccessChain : Instruction {
  static constexpr Op kOp = Op::OpPtrAccessChain;
  Id base() const { return word_at(3); }
  Id element() const { return word_at(4); }
  WordSpan indexes() const { return words_from(5); }
};

struct OpControlBarrier : Instruction {
  static constexpr Op kOp = Op::OpControlBarrier;
  Id execution() const { return word_at(1); }
  Id memory() const { return word_at(2); }
  Id semantics() const { return word_at(3); }
};

struct OpMemoryBarrier : Instruction {
  static constexpr Op kOp = Op::OpMemoryBarrier;
  Id memory() const { return word_at(1); }
  Id semantics() const { return word_at(2); }
};

struct OpAtomicIAdd : Instruction {
  static constexpr Op kOp = Op::OpAtomicIAdd;
  Id pointer() const { return word_at(3); }
  Id memory() const { return word_at(4); }
  Id semantics() const { return word_at(5); }
  Id value() const { return word_at(6); }
};

struct OpAtomicCompareExchange : Instruction {
  static constexpr Op kOp = Op::OpAtomicCompareExchange;
  Id pointer() const { return word_at(3); }
  Id memory() const { return word_at(4); }
  Id equal() const { return word_at(5); }
  Id unequal() const { return word_at(6); }
  Id value() const { return word_at(7); }
  Id comparator() const { return word_at(8); }
};

struct OpGroupNonUniformIAdd : Instruction {
  static constexpr Op kOp = Op::OpGroupNonUniformIAdd;
  Id execution() const { return word_at(3); }
  GroupOperation operation() const { return GroupOperation{word_at(4)}; }
  Id value() const { return word_at(5); }
  Id cluster_size() const { return word_at(6); }
};

struct OpGroupNonUniformShuffle : Instruction {
  static constexpr Op kOp = Op::OpGroupNonUniformShuffle;
  Id execution() const { return word_at(3); }
  Id value() const { return word_at(4); }
  Id invocation_id() const { return word_at(5); }
};

struct OpImageSampleExplicitLod : Instruction {
  static constexpr Op kOp = Op::OpImageSampleExplicitLod;
  Id sampled_image() const { return word_at(3); }
  Id coordinate() const { return word_at(4); }
  ImageOperands image_operands() const { return ImageOperands{word_at(5)}; }
  WordSpan parameters() const { return words_from(6); }
};

struct OpImageGather : Instruction {
  static constexpr Op kOp = Op::OpImageGather;
  Id sampled_image() const { return word_at(3); }
  Id coordinate() const { return word_at(4); }
  Id component() const { return word_at(5); }
  ImageOperands image_operands() const { return ImageOperands{word_at(6)}; }
  WordSpan parameters() const { return words_from(7); }
};

}  // namespace shadergen::tool::spirv
