#pragma once

#include "frontend/wgsl/ast/program.hpp"

namespace shadergen::tool::wgsl {

// Binds the names that the parser left, which refer to module-scope declarations, and fills
// Program::ordered.
void order_globals(Program& program);

}  // namespace shadergen::tool::wgsl
