#pragma once

#include "project/plan.hpp"

namespace shadergen::tool {

// The job's text with its op's preludes, expanded, in front. The shader's `#version` stays first,
// and if it has none, that of the first prelude that has one. Throws Error.
ExpansionPtr with_preludes(const Project& project, const Job& job);

}  // namespace shadergen::tool
