#pragma once

#include <optional>

#include "base/diagnostic.hpp"
#include "toolchain/options.hpp"

namespace shadergen::tool {

// The validator's complaint, placed by the module's debug lines if it has any.
std::optional<Diagnostic> validate(const Words& module, const CompileOptions& options);

}  // namespace shadergen::tool
