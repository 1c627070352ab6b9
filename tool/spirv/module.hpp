#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "spirv/operands.hpp"

namespace shadergen::tool::spirv {

// A module split into instructions, with its types, constants and global variables found by id. It
// points into the words that it was made from.
class Module {
 public:
  // Throws an Error with no location if the words are not SPIR-V, or end within an instruction.
  explicit Module(WordSpan words);

  const Header& header() const { return header_; }
  Id bound() const { return header_.bound; }
  std::span<const Instruction> instructions() const { return instructions_; }
  // All before the first function, and all from there on.
  std::span<const Instruction> declarations() const { return instructions().first(code_start_); }
  std::span<const Instruction> code() const { return instructions().subspan(code_start_); }
  const std::vector<OpVariable>& global_variables() const { return variables_; }

  // The declaration whose result is `id`. No instruction for an id from within a function.
  Instruction operator[](Id id) const { return id < bound() ? definitions_[id] : Instruction{}; }
  std::string_view name(Id id) const;
  // The decoration's first parameter, or 0 if it takes none.
  std::optional<uint32_t> decoration(Id id, Decoration which) const;
  std::string_view member_name(Id structure, uint32_t member) const;
  std::optional<uint32_t> member_decoration(Id structure, uint32_t member, Decoration which) const;
  size_t members_decorated(Id structure, Decoration which) const;

  // The low word of a scalar constant, or of a specialisation constant's default.
  uint32_t constant_value(Id id) const { return OpConstant{(*this)[id]}.value().front(); }
  Instruction type_of(Instruction value) const { return (*this)[value.result_type()]; }
  Instruction pointee(OpVariable variable) const {
    return (*this)[type_of(variable).as<OpTypePointer>().type()];
  }
  Instruction without_arrays(Instruction type) const;

 private:
  struct Annotation {
    Id target;
    Instruction instruction;
  };

  void index(Instruction declaration);
  std::span<const Annotation> annotations(Id id) const;

  Header header_;
  size_t code_start_ = 0;
  std::vector<Instruction> instructions_;
  std::vector<Instruction> definitions_;  // by id
  std::vector<Annotation> annotations_;   // sorted by target
  std::vector<OpVariable> variables_;
};

// Whether the type is not IEEE 754's. An absent encoding reads as 0, which is bfloat16's number.
inline bool has_encoding(OpTypeFloat type) { return type.operands().size() > 1; }

// The id that an OpName, OpMemberName, OpDecorate or OpMemberDecorate is about; otherwise 0.
Id annotation_target(Instruction instruction);

}  // namespace shadergen::tool::spirv
