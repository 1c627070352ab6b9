#pragma once

#include "spirv/words.hpp"

// The default level runs the optimiser only on a module for which one of these is true.
namespace shadergen::tool {

// Whether a loop without `[[unroll]]` copies a struct or array parameter in order to index it, as
// glslang has it do for one that is passed by value.
bool copies_parameter_in_loop(const Words& module);

// Whether a loop hands an array to a function, as through an `inout` parameter.
bool passes_array_in_loop(const Words& module);

// Whether a shared variable is written and never read.
bool has_unread_shared_variable(const Words& module);

// Whether a binding or a shared variable is used only behind conditions that are constant and
// false. Vulkan counts it as used until that code is removed.
bool has_resource_in_dead_code(const Words& module);

}  // namespace shadergen::tool
