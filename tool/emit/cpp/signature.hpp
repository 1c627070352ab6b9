#pragma once

#include <vector>

#include "compile/library.hpp"
#include "reflect/vertex_layout.hpp"

// Kernels of one op share a struct of arguments where they can, so that a variant chosen at run
// time needs no other code. Nothing here may depend on a kernel's body.
namespace shadergen::tool::emission {

struct Parameter {
  const Binding* binding;  // of the first kernel that has it
  bool mixed = false;      // other kernels give the buffer other contents
};

// What one struct of arguments holds. The index of a parameter or a constant is its slot.
struct Signature {
  Stage stage = Stage::compute;
  VertexLayout vertices;
  std::vector<Parameter> parameters;
  const Field* push = nullptr;
  std::vector<const SpecConstant*> constants;

  uint32_t slot_of(const Binding& binding) const;
  uint32_t slot_of(const SpecConstant& constant) const;
};

struct Signatures {
  std::vector<Signature> all;
  std::vector<size_t> of_kernel;
};

std::vector<Signatures> signatures_of(const Library& library);

// How C++ passes a binding.
enum class Passing { storage, uniform, texture, resource };
Passing passing_of(const Binding& binding);

}  // namespace shadergen::tool::emission
