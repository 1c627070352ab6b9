#pragma once

#include "base/diagnostic.hpp"
#include "compile/library.hpp"

namespace shadergen::tool {

enum class CrossLanguage { msl, hlsl };

// Gives msl/<kernel>.metal or hlsl/<kernel>.hlsl, and notes in each kernel where its bindings went.
// A kernel that cannot be translated gets an error in `faults`, and no file.
std::vector<OutputFile> cross_compile(Library& library, CrossLanguage language, unsigned jobs,
                                      Diagnostics& faults);

}  // namespace shadergen::tool
