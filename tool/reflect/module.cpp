#include "reflect/module.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"

namespace shadergen::tool::reflection {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr uint32_t kMaxBound = 4'194'303;  // SPIR-V's own limit

uint32_t target_of(Instruction annotation) { return annotation[1]; }

}  // namespace

std::string_view Instruction::text(size_t index) const {
  const std::span<const uint32_t> rest = from(index);
  const std::string_view padded(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  return padded.substr(0, padded.find('\0'));
}

uint32_t Instruction::defined_id() const {
  const uint32_t code = op();
  if ((code >= spv::OpTypeVoid && code < spv::OpTypeForwardPointer) ||
      code == kOpTypeCooperativeMatrix || code == spv::OpTypeAccelerationStructureKHR) {
    return (*this)[1];
  }
  const bool value = (code >= spv::OpConstantTrue && code <= spv::OpSpecConstantOp) ||
                     code == spv::OpVariable || code == spv::OpUndef ||
                     code == kOpConstantCompositeReplicate ||
                     code == kOpSpecConstantCompositeReplicate;
  return value ? (*this)[2] : 0;
}

Module::Module(std::span<const uint32_t> words) {
  if (words.size() < kHeaderWords || words[0] != spv::MagicNumber || words[3] > kMaxBound) {
    fail(Location{}, "the module is not SPIR-V");
  }
  version_ = words[1];
  definitions_.resize(words[3]);
  all_.reserve(words.size() / 3);
  for (words = words.subspan(kHeaderWords); !words.empty();) {
    const size_t size = words[0] >> spv::WordCountShift;
    if (size == 0 || size > words.size()) fail(Location{}, "the module is cut short");
    all_.push_back({words.first(size)});
    words = words.subspan(size);
  }
  code_start_ = std::ranges::find(all_, spv::OpFunction, &Instruction::op) - all_.begin();
  for (const Instruction& instruction : head()) {
    const uint32_t op = instruction.op();
    if (op == spv::OpName || op == spv::OpDecorate || op == spv::OpMemberDecorate) {
      annotations_.push_back(instruction);
    } else if (const uint32_t id = instruction.defined_id(); id != 0 && id < bound()) {
      definitions_[id] = instruction;
      if (op == spv::OpVariable) variables_.push_back(instruction);
    }
  }
  std::ranges::stable_sort(annotations_, {}, target_of);
}

std::span<const Instruction> Module::annotations(uint32_t id) const {
  const auto found = std::ranges::equal_range(annotations_, id, {}, target_of);
  return {found.begin(), found.end()};
}

std::string_view Module::name(uint32_t id) const {
  for (const Instruction& annotation : annotations(id)) {
    if (annotation.op() == spv::OpName) return annotation.text(2);
  }
  return {};
}

std::optional<uint32_t> Module::decoration(uint32_t id, spv::Decoration which) const {
  for (const Instruction& annotation : annotations(id)) {
    if (annotation.op() == spv::OpDecorate && annotation[2] == which) return annotation[3];
  }
  return std::nullopt;
}

size_t Module::members_decorated(uint32_t id, spv::Decoration which) const {
  return std::ranges::count_if(annotations(id), [&](const Instruction& annotation) {
    return annotation.op() == spv::OpMemberDecorate && annotation[3] == which;
  });
}

Instruction Module::without_arrays(Instruction type) const {
  while (type.op() == spv::OpTypeArray || type.op() == spv::OpTypeRuntimeArray) {
    type = (*this)[type[2]];
  }
  return type;
}

Scalar Module::scalar(uint32_t type) const {
  constexpr uint32_t kBFloat16Encoding = 0;
  constexpr uint32_t kE4M3Encoding = 4214;
  const Instruction definition = (*this)[type];
  switch (definition.op()) {
    case spv::OpTypeBool:
      return Scalar::boolean;
    case spv::OpTypeInt:
      return find_scalar(definition[3] != 0 ? 'i' : 'u', definition[2] / 8);
    case spv::OpTypeFloat:
      if (definition.size() == 3) return find_scalar('f', definition[2] / 8);
      if (definition[3] == kBFloat16Encoding) return Scalar::bf16;
      return definition[3] == kE4M3Encoding ? Scalar::e4m3 : Scalar::e5m2;
    case spv::OpTypeVector:
      return scalar(definition[2]);
    default:
      return Scalar::none;
  }
}

}  // namespace shadergen::tool::reflection
