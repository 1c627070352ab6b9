#pragma once

#include "compile/options.hpp"

// What the default passes need to know of an unoptimised module.
namespace shadergen::tool {

// Loops that ask to be unrolled.
enum class MarkedLoops { none, literal_bounds, computed_bounds };

MarkedLoops marked_loops_in(const Words& module);

// Whether an unmarked loop copies a struct or array parameter in order to index it, as glslang has
// it do for one that is passed by value.
bool copies_parameter_in_loop(const Words& module);

}  // namespace shadergen::tool
