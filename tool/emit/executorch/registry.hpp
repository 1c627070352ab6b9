#pragma once

#include "compile/compilation.hpp"

namespace shadergen::tool {

// spv.cpp, which puts the kernels into ExecuTorch's shader registry. It holds their bytes as
// literals, or as assembler text. Throws Error for a kernel whose bindings that runtime cannot
// describe.
std::vector<OutputFile> registry_files(const std::vector<BuiltKernel>& kernels, bool assembly);

}  // namespace shadergen::tool
