#pragma once

#include "base/source.hpp"
#include "frontend/wgsl/ast/program.hpp"

namespace shadergen::tool::wgsl {

// Builds the tree, and binds each name to its declaration. Throws Error at the first fault. The
// result points into `source`.
Program parse(const Source& source);

}  // namespace shadergen::tool::wgsl
