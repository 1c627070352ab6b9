#pragma once

#include "frontend/wgsl/ast/program.hpp"

// The analyses that follow the type checker. Each throws Error at the first fault.
namespace shadergen::tool::wgsl {

void check_aliasing(const Program& program);
// May also add warnings to Program::diagnostics.
void check_uniformity(Program& program);

}  // namespace shadergen::tool::wgsl
