#pragma once

#include "compile/compilation.hpp"

namespace shadergen::tool {

// A kernel's text with the headers that it used in place of their `#include` lines.
std::string flattened(const Units& units);

// source/<kernel>.glsl or .wgsl, and beside them the headers that they include. A kernel whose
// headers cannot be shared with the others is flattened.
std::vector<OutputFile> source_files(const std::vector<BuiltKernel>& kernels);

}  // namespace shadergen::tool
