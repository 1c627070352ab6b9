#pragma once

#include "driver/compilation.hpp"

namespace shadergen::tool {

// The text of spv.cpp, which puts the kernels into ExecuTorch's shader registry. Throws Error for a
// kernel whose bindings that runtime cannot describe.
std::string registry_source(const std::vector<BuiltKernel>& kernels);

}  // namespace shadergen::tool
