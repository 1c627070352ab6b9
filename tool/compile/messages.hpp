#pragma once

#include "compile/jobs.hpp"

namespace shadergen::tool {

// The plan's and the results' messages, each once, with the variants that it is about.
// `results` may be empty.
Diagnostics gather_messages(const Plan& plan, const std::vector<JobResult>& results);

}  // namespace shadergen::tool
