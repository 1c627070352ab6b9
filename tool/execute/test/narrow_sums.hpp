#pragma once

#include "spirv/words.hpp"

namespace shadergen::tool {

// Whether the module may add floats of fewer than 32 bits. Most kernels that store f16 do not.
bool has_narrow_sums(spirv::WordSpan words);

}  // namespace shadergen::tool
