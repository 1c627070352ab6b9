#pragma once

#include "emit/emit.hpp"

namespace shadergen::tool {

// spv.cpp, which puts the kernels into ExecuTorch's shader registry. It holds their bytes as
// literals, or as assembler text. Throws Error for a kernel whose bindings that runtime cannot
// describe.
OutputFile executorch_registry(const Library& library, bool assembly);

}  // namespace shadergen::tool
