#include "reflect/usage.hpp"

#include <algorithm>

namespace shadergen::tool::reflection {
namespace {

constexpr uint8_t kToTheEnd = 255;
constexpr uint32_t kFirstExtensionOp = 4096;

// Instructions with opcodes `first` to `last` do `access` to the operands in those words.
struct Effect {
  uint32_t first;
  uint32_t last;
  uint8_t first_word;
  uint8_t last_word;
  Access access;
};

constexpr Effect kEffects[] = {
    {spv::OpFunctionCall, spv::OpFunctionCall, 4, kToTheEnd, Access::read_write},
    {spv::OpVariable, spv::OpVariable, 4, 4, Access::read_write},
    {spv::OpImageTexelPointer, spv::OpImageTexelPointer, 3, 3, Access::query},
    {spv::OpStore, spv::OpCopyMemorySized, 1, 1, Access::write},
    {spv::OpStore, spv::OpStore, 2, 2, Access::read_write},
    {spv::OpCopyMemory, spv::OpCopyMemorySized, 2, 2, Access::read},
    {spv::OpAccessChain, spv::OpInBoundsPtrAccessChain, 3, 3, Access::query},
    {spv::OpCopyObject, spv::OpCopyObject, 3, 3, Access::query},
    {spv::OpSampledImage, spv::OpSampledImage, 4, 4, Access::read},
    {spv::OpImageSampleImplicitLod, spv::OpImageRead, 3, 3, Access::read},
    {spv::OpImageWrite, spv::OpImageWrite, 1, 1, Access::write},
    {spv::OpSelect, spv::OpSelect, 4, 5, Access::read_write},
    {spv::OpAtomicLoad, spv::OpAtomicLoad, 3, 3, Access::read},
    {spv::OpAtomicStore, spv::OpAtomicStore, 1, 1, Access::write},
    {spv::OpAtomicExchange, spv::OpAtomicXor, 3, 3, Access::read_write},
    {spv::OpPhi, spv::OpPhi, 3, kToTheEnd, Access::read_write},
    {spv::OpReturnValue, spv::OpReturnValue, 1, 1, Access::read_write},
    {spv::OpImageSparseSampleImplicitLod, spv::OpImageSparseDrefGather, 3, 3, Access::read},
    {spv::OpImageSparseRead, spv::OpImageSparseRead, 3, 3, Access::read},
    {spv::OpPtrEqual, spv::OpPtrDiff, 3, 4, Access::query},
    {kOpCooperativeMatrixLoad, kOpCooperativeMatrixLoad, 3, 3, Access::read},
    {kOpCooperativeMatrixStore, kOpCooperativeMatrixStore, 1, 1, Access::write},
    {kOpCooperativeMatrixMulAdd, kOpCooperativeMatrixMulAdd, 3, 5, Access::query},
    {kOpCooperativeMatrixLoadTensor, kOpCooperativeMatrixLoadTensor, 3, 3, Access::read},
    {kOpCooperativeMatrixStoreTensor, kOpCooperativeMatrixStoreTensor, 1, 1, Access::write},
};

}  // namespace

Access join(Access first, Access second) {
  const auto [low, high] = std::minmax(first, second);
  return low == Access::read && high == Access::write ? Access::read_write : high;
}

Usage::Usage(const Module& module)
    : module_(module), origins_(module.bound(), 0), access_(module.bound(), Access::unused) {
  for (const Instruction& variable : module.variables()) origins_[variable[2]] = variable[2];
  // Two passes, as an OpPhi may name a pointer that is made further down.
  for (const Instruction& instruction : module.code()) follow(instruction);
  for (const Instruction& instruction : module.code()) account(instruction);
  for (const Instruction& variable : module.variables()) {
    Access& access = access_[variable[2]];
    if (writes(access) && !is_writable(variable)) access = Access::read;
  }
}

bool Usage::is_opaque(uint32_t variable) const {
  return variable != 0 && module_[variable][3] == spv::StorageClassUniformConstant;
}

bool Usage::is_writable(Instruction variable) const {
  if (module_.decoration(variable[2], spv::DecorationNonWritable)) return false;
  const Instruction type = module_.without_arrays(module_.pointee(variable));
  if (is_opaque(variable[2])) return type.op() == spv::OpTypeImage && type[7] == 2;
  if (type.op() != spv::OpTypeStruct) return true;
  if (variable[3] == spv::StorageClassUniform &&
      !module_.decoration(type[1], spv::DecorationBufferBlock)) {
    return false;
  }
  return module_.members_decorated(type[1], spv::DecorationNonWritable) < type.size() - 2;
}

void Usage::follow(Instruction instruction) {
  switch (instruction.op()) {
    case spv::OpLoad:
      if (!is_opaque(origin(instruction[3]))) return;
      [[fallthrough]];
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
    case spv::OpImageTexelPointer:
    case spv::OpCopyObject:
    case spv::OpSampledImage:
    case spv::OpImage:
      if (instruction[2] < origins_.size()) origins_[instruction[2]] = origin(instruction[3]);
      return;
    default:
      return;
  }
}

void Usage::note(uint32_t id, Access access) {
  if (const uint32_t variable = origin(id)) access_[variable] = join(access_[variable], access);
}

void Usage::account(Instruction instruction) {
  const uint32_t op = instruction.op();
  if (op == spv::OpLoad) {
    // Loading an image gives a handle; what is done with that decides.
    note(instruction[3], is_opaque(origin(instruction[3])) ? Access::query : Access::read);
    return;
  }
  if (op == spv::OpExtInst) {
    // Of the extended instructions, only modf and frexp write through a pointer.
    constexpr uint32_t kModf = 35;
    constexpr uint32_t kFrexp = 51;
    if (instruction[4] == kModf || instruction[4] == kFrexp) note(instruction[6], Access::write);
    return;
  }
  if (op == spv::OpArrayLength) measured_.insert(origin(instruction[3]));
  if (op == spv::OpSampledImage) sampled_.emplace(origin(instruction[3]), origin(instruction[4]));
  bool known = op < kFirstExtensionOp;
  for (const Effect& effect : kEffects) {
    if (op < effect.first) break;
    if (op > effect.last) continue;
    known = true;
    const size_t end = effect.last_word == kToTheEnd ? instruction.size() : effect.last_word + 1;
    for (size_t word = effect.first_word; word < end; ++word)
      note(instruction[word], effect.access);
  }
  if (known) return;
  for (const uint32_t word : instruction.from(1)) note(word, Access::read_write);
}

}  // namespace shadergen::tool::reflection
