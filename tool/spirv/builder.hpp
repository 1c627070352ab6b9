#pragma once

#include <map>
#include <set>
#include <string_view>

#include "spirv/grammar.hpp"
#include "spirv/words.hpp"

namespace shadergen::tool::spirv {

struct Label {
  Id id = 0;
  bool reached = false;  // a branch leads to it
};

// Makes one module. It takes instructions in any order, and puts each into the section
// where SPIR-V wants it.
class Builder {
 public:
  Builder();

  Id new_id() { return bound_++; }
  uint32_t instructions() const { return instructions_; }

  void require(Capability capability) { capabilities_.insert(capability); }
  // `name` must outlive this.
  void require_extension(std::string_view name) { extensions_.insert(name); }
  void execution_mode(Id entry_point, ExecutionMode mode, WordSpan operands = {});
  void name(Id id, std::string_view text);
  void name_member(Id structure, uint32_t index, std::string_view text);
  Id source_file(std::string_view path);
  void decorate(Id id, Decoration decoration, WordSpan operands = {});
  void decorate_member(Id structure, uint32_t index, Decoration decoration, WordSpan operands = {});

  // At module scope. A `type` of 0 is for the instructions that have none.
  Id declare(Op op, Id type, WordSpan operands = {});
  // For the types that SPIR-V does not allow twice.
  Id declare_once(Op op, WordSpan operands = {});

  void begin_function(Id id, Id result, Id signature);
  Id parameter(Id type);
  void begin_body();
  Id variable(Id pointer_type);
  void end_function();

  // In the current block: an instruction with a result, one of GLSL.std.450, one with no result.
  Id value(Op op, Id type, WordSpan operands);
  Id extended(GLSLstd450 instruction, Id type, WordSpan operands);
  void effect(Op op, WordSpan operands = {});

  Label label() { return {new_id()}; }
  // Whether control can be here. Nothing may be added where it cannot.
  bool reachable() const { return block_ != 0; }
  Id block() const { return block_; }
  void enter(const Label& label);
  void terminate(Op op, WordSpan operands = {});
  // Does nothing where control cannot be.
  void branch(Label& target);
  void branch(Id condition, Label& if_true, Label& if_false);

  Words finish(ExecutionModel model, Id entry_point, WordSpan interface);

 private:
  void put(Words& section, Op op, WordSpan first, WordSpan rest = {});
  void put_text(Words& section, Op op, WordSpan before, std::string_view text, WordSpan after = {});

  Id bound_ = 1;
  Id glsl_ = new_id();
  Id block_ = 0;
  uint32_t instructions_ = 0;
  std::set<Capability> capabilities_{Capability::Shader};
  std::set<std::string_view> extensions_;
  std::map<Words, Id> unique_;
  Words modes_;
  Words sources_;
  Words names_;
  Words decorations_;
  Words declarations_;
  Words functions_;  // up to the variables of the one being written
  Words body_;       // the rest of that one
};

}  // namespace shadergen::tool::spirv
