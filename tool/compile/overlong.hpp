#pragma once

#include "compile/glsl.hpp"

namespace shadergen::tool {

// The GLSL compiler recurses once for each operator of a chain, with no guard on its stack. This
// finds the chains that are too long for it.
std::optional<Diagnostic> overlong_expression(std::string_view text, size_t unit);

}  // namespace shadergen::tool
