// Finding the elements of an output that a kernel leaves unwritten.
#pragma once

#include <functional>

#include "execute/operand.hpp"

namespace shadergen::tool {

// Sets every bit, which is a NaN in each float type. The padding of `block`, if there is one, is
// zero instead, as no kernel writes it.
void poison(Array& array, const FieldInfo* block);

struct Output {
  Array values;
  std::string unwritten;  // completes "<the binding> ...", or is empty if all of it was written
};

// What `outputs` hold after a dispatch. A kernel may also write the poison's own value, so if any
// is left, `dispatch_again` runs on all `operands` as they were, but with zeros for poison: what
// follows the starting value both times was not written.
std::vector<Output> download_outputs(Device& device, const std::vector<const Operand*>& outputs,
                                     const std::vector<const Operand*>& operands,
                                     const std::function<void()>& dispatch_again);

}  // namespace shadergen::tool
