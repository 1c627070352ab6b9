// From a spec's description of a tensor to an array that can be bound, and back.
#pragma once

#include "execute/dispatch/executor.hpp"
#include "execute/launch/launch_spec.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {

struct TensorResult {
  Array values;
  std::string unwritten;  // completes "<the tensor> ...", or is empty if all of it was written
};

// An array as its user sees it, which may be laid out in another way for the kernel.
struct Tensor {
  SharedArray bound;
  std::vector<uint64_t> shape = bound->initial.shape;
  std::vector<uint64_t> places;  // of each element in the bound array; empty if they are the same

  // For these two, it must have been wanted.
  TensorResult result(const RunOutput& output) const;
  // Completes "<the tensor> ...", or is empty if all that lies between its elements is `expected`.
  std::string wrong_padding(const RunOutput& output, double expected) const;
  Array gathered(const Array& stored) const;
};

// A tensor's type and shape for one kernel, before it has any values.
struct TensorType {
  Scalar scalar = Scalar::none;
  Format format = Format::unknown;  // of an image or a texel buffer
  std::vector<uint64_t> shape;      // with the channels of its texels last, if it has no layout

  friend bool operator==(const TensorType&, const TensorType&) = default;
};

// In these, `binding` is null for a tensor that is reached by its address. They throw Error.
TensorType type_of(const TensorSpec& tensor, const BindingInfo* binding,
                   const FormulaInputs& inputs);
// Those of an input: random, from a formula or from a file.
Array initial_values(const TensorSpec& tensor, const TensorType& type, const FormulaInputs& inputs,
                     uint64_t seed);
// Without values, it is poison.
Tensor make_tensor(const TensorSpec& tensor, const BindingInfo* binding, const TensorType& type,
                   const Array* values, const FormulaInputs& inputs);

std::optional<double> padding_of(const TensorSpec& tensor, const lang::ScopePtr& scope);
// Whole numbers from 1 up.
std::vector<uint64_t> counts_of(const spec::Formula& formula, const lang::ScopePtr& scope);
// A file that a spec names, which lies relative to the spec.
fs::path path_in_spec(const Location& where, std::string_view name);
// Throws an Error at `where`.
Array read_npy_in_spec(const Location& where, std::string_view name);

}  // namespace shadergen::tool
