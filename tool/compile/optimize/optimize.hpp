#pragma once

#include <optional>
#include <string>

#include "toolchain/options.hpp"

namespace shadergen::tool {

struct Optimized {
  Words spirv;  // valid
  // If not empty, says why `spirv` is the module as it came, or why it may give wrong results.
  std::string warning;
};

// Nothing if `module` is invalid.
std::optional<Optimized> optimize(const Words& module, const CompileOptions& options);

}  // namespace shadergen::tool
