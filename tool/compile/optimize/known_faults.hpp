#pragma once

#include "spirv/operands.hpp"

// The code that SPIRV-Tools' passes are known to miscompile.
namespace shadergen::tool {

inline bool asks_to_unroll(spirv::OpLoopMerge loop) {
  return (spirv::word(loop.loop_control()) & spirv::word(spirv::LoopControl::Unroll)) != 0;
}

// The unroller writes a loop's condition out once for each iteration, and drops the last test,
// which fails. This gives the module without the `[[unroll]]` of each loop whose condition does
// more than give a value.
Words without_unsafe_unrolling(const Words& module);

// Copy propagation reads a buffer where the code read a copy of it, if that variable has no
// stores. The buffer may yet change, through another binding or by another invocation.
struct BufferLoads {
  size_t count = 0;            // grows if the pass has done so
  bool may_be_copied = false;  // an array or a struct is loaded, or an array is put together
};
BufferLoads buffer_loads(const Words& module);

}  // namespace shadergen::tool
