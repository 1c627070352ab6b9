#pragma once

#include <string>
#include <vector>

#include "project/discover.hpp"

namespace shadergen::tool {

struct PlannedKernel {
  std::string name;
  std::string entry;             // the WGSL function
  uint32_t subgroup_size = 0;    // from WGSL's attribute, which wins over the job's
  bool entry_is_choice = false;  // its file has several compute entry points
  std::string own_op;  // for a WGSL vertex or fragment entry point that has an op to itself
  Stage stage = Stage::compute;  // unless a `#pragma shader_stage` says otherwise
};

// One variant, expanded. It gives one kernel, or one for each WGSL entry point.
struct Job {
  const Template* owner = nullptr;
  const Variant* variant = nullptr;
  const Dialect* dialect = &dialect::kPlain;
  bool dialect_is_named = false;
  CompileOptions options;
  uint32_t subgroup_size = 0;
  ExpansionPtr text;  // null if the expansion failed
  std::vector<PlannedKernel> kernels;
  Diagnostics diagnostics;
};

// What is to be compiled. It points into the workspace.
struct Plan {
  Project project;
  std::vector<Job> jobs;  // in the order of the specs
  Diagnostics notices;
};

enum class Expand { all, for_names };

// Picks the wanted variants and expands them; under `for_names`, only those whose kernels' names
// depend on it. A template's fault goes into its job. Throws Error for faults in specs and names.
// `cache` remembers which extensions the GLSL compiler has.
Plan make_plan(const Request& request, Workspace& workspace, Cache& cache,
               Expand depth = Expand::all);
// The same, for a project that the caller has discovered and adjusted.
Plan make_plan(Project discovered, const Request& request, Workspace& workspace, Cache& cache,
               Expand depth = Expand::all);

// For the commands that dispatch: takes out the shaders of other stages, with a notice. Throws
// Error if that leaves no kernel.
void keep_compute_kernels(Plan& plan);

}  // namespace shadergen::tool
