#pragma once

#include "project/project.hpp"

namespace shadergen::tool {

// Throws Error for faults in the specs, all of them at once.
Project discover(Context& context);

}  // namespace shadergen::tool
