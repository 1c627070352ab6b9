#pragma once

#include "project/project.hpp"
#include "project/request.hpp"

namespace shadergen::tool {

// Throws Error for faults in the specs, all of them at once.
Project discover(const Request& request, Workspace& workspace);

}  // namespace shadergen::tool
