#pragma once

#include "compile/jobs.hpp"
#include "compile/library.hpp"

namespace shadergen::tool {

// Ties a kernel of the library to its job.
struct BuiltKernel {
  const Job* job = nullptr;
  const LibraryKernel* kernel = nullptr;
  CacheUse cache_use = CacheUse::hit;
  float seconds = 0;  // its share of what the job took when it was compiled
};

// A plan and what came of it. The parts point at each other, so it can be moved but not copied.
struct Compilation {
  Plan plan;
  Library library;                   // the kernels that compiled
  std::vector<BuiltKernel> kernels;  // the same, in the same order
  Diagnostics messages;              // the plan's too
};

struct LibraryOptions {
  std::string name = "kernels";
  std::string cpp_namespace = name;
  // Hashes of expanded shaders. These start last, so that the compiler's start-up overlaps their
  // loading.
  std::unordered_set<Hash> likely_cached;
};

// Faults in templates and shaders are in the messages. `request` gives the threads and the
// progress.
Compilation compile(Plan plan, const Request& request, Cache& cache,
                    const LibraryOptions& options = {});

// For a command that writes no files, and so is done with the cache afterwards.
Compilation compile_and_finish(Plan plan, const Request& request, Cache& cache);
// Plans it too. Throws Error as make_plan does.
Compilation plan_and_compile(const Request& request, Workspace& workspace);

}  // namespace shadergen::tool
