#pragma once

#include <unordered_map>

#include "reflect/interface.hpp"
#include "spirv/module.hpp"

namespace shadergen::tool::reflection {

// A size that depends on specialisation constants is stored as steps, each one operation on earlier
// steps, which the runtime evaluates. This turns a module's constant expressions into the steps of
// an Interface, whose `constants` must be filled in already. Each function returns the index of a
// step.
class StepBuilder {
 public:
  StepBuilder(const spirv::Module& module, Interface& interface)
      : module_(module), interface_(interface) {}

  // An integer or boolean constant, or one component of a vector of them.
  uint32_t value(spirv::Id id, uint32_t component = 0);
  uint32_t default_of(spirv::Id id) {
    return static_cast<uint32_t>(interface_.by_default(value(id)));
  }
  uint32_t literal(uint32_t number) { return add({Operator::literal, number}); }
  uint32_t larger(uint32_t a, uint32_t b) {
    return apply(Operator::select, apply(Operator::u_less, a, b), b, a);
  }
  std::vector<std::string> names_behind(spirv::Id id) { return interface_.names_behind(value(id)); }
  // Every array type whose length a constant sets. With `raised`, the front end has wrapped each
  // length in max(length, 1), and this gives the length inside.
  std::vector<SizedArray> sized_arrays(bool raised);
  // The same as `value`, or nothing if only the device can evaluate it.
  std::optional<uint32_t> try_value(spirv::Id id);
  // What the variables take of the workgroup's memory, with each laid out as in std430.
  uint32_t shared_bytes(std::span<const spirv::OpVariable> variables);
  // The size of a block that ends with an array whose length a constant sets; 0 for any other.
  uint32_t block_bytes(spirv::Instruction block, uint32_t by_default);
  // Makes the interface's `overlaps` true where a value of this type outgrows `room` bytes.
  void note_overlap(spirv::Instruction type, uint32_t by_default, uint32_t room);

 private:
  struct Extent {
    uint32_t bytes;  // a step
    uint32_t alignment;
  };

  uint32_t add(Step step);
  uint32_t apply(Operator op, uint32_t a, uint32_t b, uint32_t c = 0);
  uint32_t translate(spirv::Instruction constant, uint32_t component);
  uint32_t translate_operation(spirv::Instruction operation, uint32_t component);
  uint32_t extracted(spirv::OpCompositeExtract extract, uint32_t component);
  uint32_t round_up(uint32_t bytes, uint32_t alignment);
  Extent extent(spirv::Instruction type);
  Extent measure(spirv::Instruction type);

  const spirv::Module& module_;
  Interface& interface_;
  std::unordered_map<uint64_t, uint32_t> values_;
  std::unordered_map<uint32_t, Extent> extents_;
  uint32_t depth_ = 0;
};

// Those that the host can evaluate.
ComputedConstants computed_constants(const spirv::Module& module,
                                     const std::vector<SpecConstant>& constants);

// Drops the steps that no size of the interface reads.
void prune_steps(Interface& interface);

}  // namespace shadergen::tool::reflection
