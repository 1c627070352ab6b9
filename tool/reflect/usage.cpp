#include "reflect/usage.hpp"

#include <algorithm>

namespace shadergen::tool::reflection {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Op;

// Core instructions that are not listed below do nothing with a pointer. Those of extensions, whose
// opcodes start here, may do anything.
constexpr Op kFirstExtensionOp{4096};

bool is_access_chain(Op op) {
  return within(op, Op::OpAccessChain, Op::OpPtrAccessChain) || op == Op::OpInBoundsPtrAccessChain;
}

bool reads_image(Op op) {
  return within(op, Op::OpImageSampleImplicitLod, Op::OpImageRead) ||
         within(op, Op::OpImageSparseSampleImplicitLod, Op::OpImageSparseDrefGather) ||
         op == Op::OpImageSparseRead;
}

// The pointer or image that the instruction's result is a part or a copy of, or 0.
Id derived_from(Instruction instruction) {
  switch (instruction.op()) {
    case Op::OpImageTexelPointer:
      return spirv::OpImageTexelPointer{instruction}.image();
    case Op::OpCopyObject:
      return spirv::OpCopyObject{instruction}.operand();
    case Op::OpSampledImage:
      return spirv::OpSampledImage{instruction}.image();
    case Op::OpImage:
      return spirv::OpImage{instruction}.sampled_image();
    default:
      return is_access_chain(instruction.op()) ? spirv::OpAccessChain{instruction}.base() : 0;
  }
}

}  // namespace

Access join(Access first, Access second) {
  const auto [low, high] = std::minmax(first, second);
  return low == Access::read && high == Access::write ? Access::read_write : high;
}

Usage::Usage(const spirv::Module& module)
    : module_(module), origins_(module.bound(), 0), access_(module.bound(), Access::unused) {
  for (const spirv::OpVariable variable : module.global_variables()) {
    origins_[variable.result()] = variable.result();
  }
  // Two passes, as an OpPhi may name a pointer that is made further down.
  for (const Instruction instruction : module.code()) trace_origin(instruction);
  for (const Instruction instruction : module.code()) note_accesses(instruction);
  for (const spirv::OpVariable variable : module.global_variables()) {
    Access& access = access_[variable.result()];
    if (writes(access) && !is_writable(variable)) access = Access::read;
  }
}

bool Usage::is_opaque(Id variable) const {
  const auto declared = module_[variable].as<spirv::OpVariable>();
  return declared && declared.storage_class() == spirv::StorageClass::UniformConstant;
}

bool Usage::is_writable(spirv::OpVariable variable) const {
  using spirv::Decoration;
  if (module_.decoration(variable.result(), Decoration::NonWritable)) return false;
  const Instruction type = module_.without_arrays(module_.pointee(variable));
  if (is_opaque(variable.result()))
    return type.as<spirv::OpTypeImage>().sampled() == spirv::kStorageImage;
  const auto block = type.as<spirv::OpTypeStruct>();
  if (!block) return true;
  if (variable.storage_class() == spirv::StorageClass::Uniform &&
      !module_.decoration(block.result(), Decoration::BufferBlock)) {
    return false;
  }
  return module_.members_decorated(block.result(), Decoration::NonWritable) <
         block.member_types().size();
}

void Usage::trace_origin(Instruction instruction) {
  const auto load = instruction.as<spirv::OpLoad>();
  const Id variable = origin(load ? load.pointer() : derived_from(instruction));
  if (variable == 0 || (load && !is_opaque(variable))) return;
  if (const Id id = instruction.result(); id < origins_.size()) origins_[id] = variable;
}

void Usage::note(Id id, Access access) {
  if (const Id variable = origin(id)) access_[variable] = join(access_[variable], access);
}

void Usage::note_each(spirv::WordSpan ids, Access access) {
  for (const Id id : ids) note(id, access);
}

void Usage::note_accesses(Instruction instruction) {
  // Where a pointer is passed on, stored or chosen, it is not followed.
  constexpr Access kEscapes = Access::read_write;
  switch (const Op op = instruction.op()) {
    case Op::OpLoad: {
      // Loading an image gives a handle; what is done with that decides.
      const Id pointer = spirv::OpLoad{instruction}.pointer();
      return note(pointer, is_opaque(origin(pointer)) ? Access::query : Access::read);
    }
    case Op::OpStore:
      note(spirv::OpStore{instruction}.pointer(), Access::write);
      return note(spirv::OpStore{instruction}.object(), kEscapes);
    case Op::OpCopyMemory:
    case Op::OpCopyMemorySized:
      note(spirv::OpCopyMemory{instruction}.target(), Access::write);
      return note(spirv::OpCopyMemory{instruction}.source(), Access::read);
    case Op::OpExtInst: {
      const spirv::OpExtInst call{instruction};
      if (!writes_through_pointer(spirv::GLSLstd450{call.instruction()})) return;
      return note(call.arguments()[1], Access::write);
    }
    case Op::OpArrayLength:
      measured_.insert(origin(spirv::OpArrayLength{instruction}.structure()));
      return note(spirv::OpArrayLength{instruction}.structure(), Access::query);
    case Op::OpSampledImage: {
      const spirv::OpSampledImage pair{instruction};
      sampled_.emplace(origin(pair.image()), origin(pair.sampler()));
      return note(pair.sampler(), Access::read);
    }
    case Op::OpImageWrite:
      return note(spirv::OpImageWrite{instruction}.image(), Access::write);
    case Op::OpAtomicLoad:
      return note(spirv::OpAtomicLoad{instruction}.pointer(), Access::read);
    case Op::OpAtomicStore:
      return note(spirv::OpAtomicStore{instruction}.pointer(), Access::write);
    case Op::OpCooperativeMatrixLoadKHR:
    case Op::OpCooperativeMatrixLoadTensorNV:
      return note(spirv::OpCooperativeMatrixLoadKHR{instruction}.pointer(), Access::read);
    case Op::OpCooperativeMatrixStoreKHR:
    case Op::OpCooperativeMatrixStoreTensorNV:
      return note(spirv::OpCooperativeMatrixStoreKHR{instruction}.pointer(), Access::write);
    case Op::OpCooperativeMatrixMulAddKHR:
      return;
    case Op::OpPtrEqual:
    case Op::OpPtrNotEqual:
    case Op::OpPtrDiff:
      return note_each(instruction.operands(), Access::query);
    case Op::OpVariable:
      return note(spirv::OpVariable{instruction}.initializer(), kEscapes);
    case Op::OpFunctionCall:
    case Op::OpSelect:
    case Op::OpPhi:
    case Op::OpReturnValue:
      return note_each(instruction.operands(), kEscapes);
    default:
      if (reads_image(op)) {
        note(spirv::OpImageRead{instruction}.image(), Access::read);
      } else if (within(op, Op::OpAtomicExchange, Op::OpAtomicXor)) {
        note(spirv::OpAtomicLoad{instruction}.pointer(), Access::read_write);
      } else if (op >= kFirstExtensionOp) {
        note_each(instruction.words_after_opcode(), Access::read_write);
      } else {
        note(derived_from(instruction), Access::query);
      }
  }
}

}  // namespace shadergen::tool::reflection
