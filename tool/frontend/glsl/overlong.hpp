#pragma once

#include "frontend/glsl/glsl.hpp"

namespace shadergen::tool {

// The GLSL compiler recurses once for each operator of a chain, with no guard on its stack. This
// throws Error for a chain that is too long for it.
void refuse_overlong_expressions(std::string_view text, size_t unit);

}  // namespace shadergen::tool
