// What the flags of `shadergen run` put at a kernel's bindings. A source is FILE.npy, raw:FILE.npy,
// zeros:TYPE:SHAPE, poison:TYPE:SHAPE, sampler:nearest or sampler:linear.
#pragma once

#include "execute/dispatch/dispatch.hpp"

namespace shadergen::tool {

// Reads FILE.npy. Errors name the binding.
Array read_array(const BindingInfo& binding, const std::string& path);

// The file that a source reads, or "".
std::string file_behind(const std::string& source);

// Fills the binding's next descriptor. Returns whether the file was in Fortran order or big-endian.
bool bind_source(Device& device, Dispatch& dispatch, const BindingInfo& binding,
                 const std::string& source);

// Unless the descriptor is bound already, binds poison that could hold `expected`.
void bind_output_for(Device& device, Dispatch& dispatch, const Descriptor& descriptor,
                     const Array& expected);

}  // namespace shadergen::tool
