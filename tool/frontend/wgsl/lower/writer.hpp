#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>
#include <vector>

namespace shadergen::tool::wgsl {

using Id = uint32_t;

template <typename Enum>
constexpr uint32_t word(Enum value) {
  return static_cast<uint32_t>(value);
}

// An instruction's operands. Only for parameters: it does not own them.
struct Words : std::span<const uint32_t> {
  using span::span;
  Words(const std::initializer_list<uint32_t>& list) : span(list.begin(), list.size()) {}
  Words(const std::vector<uint32_t>& list) : span(list) {}
};

struct Label {
  Id id = 0;
  bool reached = false;
};

// Puts the instructions of one SPIR-V compute module into their sections. Knows nothing of WGSL.
class Writer {
 public:
  Writer();

  Id fresh() { return bound_++; }
  uint32_t instructions() const { return instructions_; }

  void require(spv::Capability capability) { capabilities_.insert(capability); }
  void name(Id id, std::string_view text);
  void name_member(Id structure, uint32_t index, std::string_view text);
  Id source_file(std::string_view path);
  void decorate(Id id, spv::Decoration decoration, Words operands = {});
  void decorate_member(Id structure, uint32_t index, spv::Decoration decoration,
                       Words operands = {});

  // At module scope. A `type` of 0 is for the instructions that have none.
  Id declare(spv::Op op, Id type, Words operands = {});
  // For the types that SPIR-V does not allow twice.
  Id declare_once(spv::Op op, Words operands = {});

  void begin_function(Id id, Id result, Id signature);
  Id parameter(Id type);
  void begin_body();
  Id variable(Id pointer_type);
  void end_function();

  Id value(spv::Op op, Id type, Words operands);
  Id extended(uint32_t instruction, Id type, Words operands);
  void effect(spv::Op op, Words operands = {});

  Label label() { return {fresh()}; }
  // Whether control can be here. Nothing may be added where it cannot.
  bool reachable() const { return block_ != 0; }
  Id block() const { return block_; }
  void enter(const Label& label);
  void terminate(spv::Op op, Words operands = {});
  // Does nothing where control cannot be.
  void branch(Label& target);
  void branch(Id condition, Label& if_true, Label& if_false);

  std::vector<uint32_t> finish(Id entry_point, Words inputs, Words local_size);

 private:
  using Section = std::vector<uint32_t>;
  void put(Section& section, spv::Op op, Words first, Words rest = {});
  void put_text(Section& section, spv::Op op, Words before, std::string_view text,
                Words after = {});

  Id bound_ = 1;
  Id glsl_ = fresh();
  Id block_ = 0;
  uint32_t instructions_ = 0;
  std::set<spv::Capability> capabilities_{spv::Capability::Shader};
  std::map<std::vector<uint32_t>, Id> unique_;
  Section sources_;
  Section names_;
  Section decorations_;
  Section declarations_;
  Section functions_;  // up to the variables of the one being written
  Section body_;       // the rest of that one
};

}  // namespace shadergen::tool::wgsl
