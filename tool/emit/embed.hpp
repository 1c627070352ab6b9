#pragma once

#include "emit/emit.hpp"

namespace shadergen::tool::emission {

// NAME.cpp, which defines `library()`, and NAME.cpp.bin if that needs one.
std::vector<OutputFile> embed(const Library& library, std::string blob, const CppOptions& options);

}  // namespace shadergen::tool::emission
