#pragma once

#include <string>
#include <vector>

#include "reflect/usage.hpp"

namespace shadergen::tool::reflection {

// The device features that a module's capabilities, extensions and instructions call for.
std::vector<std::string> needed_features(const spirv::Module& module, const Usage& usage);

}  // namespace shadergen::tool::reflection
