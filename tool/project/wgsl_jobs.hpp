#pragma once

#include "project/plan.hpp"

// What planning does for WGSL alone. Its kernels are named after its entry points, so the plan has
// to run its preprocessor.
namespace shadergen::tool {

// Replaces the job's text with the preprocessor's output. Throws Error.
void preprocess_job(const Project& project, const MacroValues& macros, Job& job);

// Gives the job a kernel for each entry point in its text.
void name_entry_points(Job& job);

}  // namespace shadergen::tool
