#pragma once

#include "compile/compilation.hpp"

namespace shadergen::tool {

// A table of kernels, SPIR-V bytes and compile seconds, by op and by each value of its axes.
std::string cost_report(const Compilation& compilation);

}  // namespace shadergen::tool
