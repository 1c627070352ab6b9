#pragma once

#include "frontend/glsl/glsl.hpp"
#include "project/plan.hpp"

// The headers of a planned job. Only a preprocessor knows which of them a variant includes,
// so each is expanded when it is asked for.
namespace shadergen::tool {

// The file that `from` asks for, or null.
const Source* find_header(const Project& project, const Job& job, const Source& from,
                          const IncludeRequest& request);

// With the job's parameters, unless the header has an op of its own. Throws Error.
ExpansionPtr expand_header(const Project& project, const Job& job, const Source& header,
                           const IncludeRequest& request);

}  // namespace shadergen::tool
