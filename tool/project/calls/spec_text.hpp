#pragma once

#include "project/plan.hpp"

namespace shadergen::tool {

// A spec that gives the same kernels as a plan that was made from records. Its paths start at
// `folder`. Throws Error for a call that no spec can express.
std::string spec_of_calls(const Plan& plan, const fs::path& folder);

}  // namespace shadergen::tool
