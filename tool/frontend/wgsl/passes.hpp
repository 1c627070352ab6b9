#pragma once

#include <cstdint>
#include <vector>

#include "frontend/wgsl/ast/module.hpp"
#include "frontend/wgsl/wgsl.hpp"

// The compiler's passes, in order. Each throws Error at the first fault.
namespace shadergen::tool::wgsl {

// Builds the tree, and binds the names that refer to a function's own declarations.
void parse(Module& module);
// Binds the other names, and fills Module::ordered.
void order_globals(Module& module);
// Gives each expression its type and each const-expression its value, and fills Module::entries.
void check(Module& module);
void check_aliasing(const Module& module);
void check_uniformity(Module& module);

// All of the above.
void analyse(Module& module);

std::vector<EntryPoint> emit(const Module& module, const Options& options);

}  // namespace shadergen::tool::wgsl
