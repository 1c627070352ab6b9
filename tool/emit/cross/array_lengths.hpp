#pragma once

#include <cstdint>
#include <vector>

namespace shadergen::tool {

// Metal sizes an array only by a constant expression. SPIRV-Cross makes a macro of each constant
// that a length uses directly, but misses one behind a vector, as in `gl_WorkGroupSize.x`. This
// gives the module with each such component in place of its vector. Throws an Error, whose text is
// the reason, for a length that needs more of a vector than that.
std::vector<uint32_t> with_scalar_array_lengths(std::vector<uint32_t> words);

}  // namespace shadergen::tool
