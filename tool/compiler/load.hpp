#pragma once

#include <shadergen/compiler.hpp>

#include "driver/context.hpp"

namespace shadergen::tool {

// `shadergen::compile` for callers inside the generator, which keep the context to see what was
// read. Throws tool::Error.
CompiledLibrary load_library(Context& context);

}  // namespace shadergen::tool
