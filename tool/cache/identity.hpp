#pragma once

#include "base/hash.hpp"

namespace shadergen::tool {

// Stands for this build of the generator and for the shader toolchain of that version, so that no
// other takes their cache entries for its own.
Hash generator_identity(const std::string& toolchain_version);

}  // namespace shadergen::tool
