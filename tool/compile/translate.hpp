#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "compile/library.hpp"
#include "compile/units.hpp"

namespace shadergen::tool {

using ModulePtr = std::shared_ptr<const CompiledModule>;

enum class Work {
  none,       // the result was known
  front_end,  // the source was compiled, and gave a module that was known
  all,
};

// What came of a job.
struct Translation {
  std::vector<ModulePtr> modules;  // one for each of the job's kernels; none if it failed
  Units units;
  Diagnostics diagnostics;
  Work work = Work::none;
  float seconds = 0;  // that it took when it was compiled
};

// One for each job. Those whose text is in `likely_cached` start last.
std::vector<Translation> translate(const Plan& plan, Store& cache, const Request& request,
                                   const std::unordered_set<Hash>& likely_cached);

}  // namespace shadergen::tool
