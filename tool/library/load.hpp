#pragma once

#include <shadergen/compiler.hpp>

#include "compile/compilation.hpp"

namespace shadergen::tool {

// The end of `shadergen::compile`, for callers inside the generator, which keep the context to see
// what was read. Throws tool::Error if the compilation has an error.
CompiledLibrary load_library(const Compilation& compilation);

}  // namespace shadergen::tool
