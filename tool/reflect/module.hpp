#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <spirv_cross/spirv.hpp>
#include <string_view>
#include <vector>

#include "shadergen/types.hpp"

namespace shadergen::tool::reflection {

// Instructions newer than the oldest SPIR-V headers that we build with.
enum NewerOp : uint32_t {
  kOpGroupNonUniformRotate = 4431,
  kOpTypeCooperativeMatrix = 4456,
  kOpCooperativeMatrixLoad = 4457,
  kOpCooperativeMatrixStore = 4458,
  kOpCooperativeMatrixMulAdd = 4459,
  kOpConstantCompositeReplicate = 4461,
  kOpSpecConstantCompositeReplicate = 4462,
  kOpCooperativeMatrixLoadTensor = 5367,
  kOpCooperativeMatrixStoreTensor = 5368,
};

// Word 0 holds the opcode and the length. A word past the end reads as 0, which is no id.
struct Instruction {
  std::span<const uint32_t> words;

  uint32_t op() const { return words.empty() ? 0 : words[0] & spv::OpCodeMask; }
  size_t size() const { return words.size(); }
  uint32_t operator[](size_t index) const { return index < words.size() ? words[index] : 0; }
  std::span<const uint32_t> from(size_t index) const {
    return words.subspan(std::min(index, words.size()));
  }
  std::string_view text(size_t index) const;
  // The id of a type, constant or variable that it defines; otherwise 0.
  uint32_t defined_id() const;
};

// A module split into instructions, with its types, constants and globals found by id.
class Module {
 public:
  explicit Module(std::span<const uint32_t> words);

  uint32_t version() const { return version_; }
  uint32_t bound() const { return static_cast<uint32_t>(definitions_.size()); }
  // All before the first function, and all from there on.
  std::span<const Instruction> head() const { return std::span(all_).first(code_start_); }
  std::span<const Instruction> code() const { return std::span(all_).subspan(code_start_); }
  const std::vector<Instruction>& variables() const { return variables_; }

  Instruction operator[](uint32_t id) const {
    return id < bound() ? definitions_[id] : Instruction{};
  }
  std::string_view name(uint32_t id) const;
  // The decoration's first operand, or 0 if it has none.
  std::optional<uint32_t> decoration(uint32_t id, spv::Decoration which) const;
  size_t members_decorated(uint32_t id, spv::Decoration which) const;

  Instruction pointee(Instruction variable) const { return (*this)[(*this)[variable[1]][3]]; }
  Instruction without_arrays(Instruction type) const;
  // Of a scalar or vector type; otherwise `none`.
  Scalar scalar(uint32_t type) const;

 private:
  std::span<const Instruction> annotations(uint32_t id) const;

  uint32_t version_ = 0;
  size_t code_start_ = 0;
  std::vector<Instruction> all_;
  std::vector<Instruction> definitions_;
  std::vector<Instruction> annotations_;  // by target
  std::vector<Instruction> variables_;
};

}  // namespace shadergen::tool::reflection
