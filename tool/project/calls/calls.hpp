#pragma once

#include "project/plan.hpp"

// Ops that come from records of glslc's calls, in place of specs.
namespace shadergen::tool {

bool is_record(const fs::path& input);

// An op for each shader, with a variant for each output. Of two calls with one output, the later
// counts. Throws Error for a call that cannot be honoured.
std::vector<Template> templates_of_records(const std::vector<fs::path>& records,
                                           const Request& request, Workspace& workspace);

// Null for a job that comes from a spec or a lone shader.
const glslc::Call* call_of(const Job& job);

// Gives an expanded job its call's options and macros.
void apply_call(const glslc::Call& call, const Request& request, Job& job);

}  // namespace shadergen::tool
