#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "compile/include_tracker.hpp"
#include "compile/library.hpp"

namespace shadergen::tool {

using ModulePtr = std::shared_ptr<const CompiledModule>;

enum class CacheUse {
  hit,
  module_hit,  // the source was compiled, and gave a module that was already optimised
  miss,
};

// What came of a job.
struct JobResult {
  std::vector<ModulePtr> modules;  // one for each of the job's kernels; none if it failed
  SourceUnits units;
  Diagnostics diagnostics;
  CacheUse cache_use = CacheUse::hit;
  float seconds = 0;  // that it took when it was compiled
};

// One for each job. Those whose text is in `likely_cached` start last.
std::vector<JobResult> compile_jobs(const Plan& plan, Cache& cache, const Request& request,
                                    const std::unordered_set<Hash>& likely_cached);

}  // namespace shadergen::tool
