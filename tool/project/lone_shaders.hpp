#pragma once

#include "project/canonical_paths.hpp"
#include "project/project.hpp"

namespace shadergen::tool {

// For each of the `lone` shaders, which no spec names: whether it is a part of other kernels, and
// so a header. `project` holds the specs' ops and the files that are headers by their endings.
std::vector<bool> find_headers(const std::vector<Template>& lone, const Project& project,
                               Workspace& workspace, CanonicalPaths& paths);

}  // namespace shadergen::tool
