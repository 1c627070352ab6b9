#pragma once

#include "compile/translate.hpp"

namespace shadergen::tool {

struct BuiltKernel {
  const Job* job = nullptr;
  const PlannedKernel* planned = nullptr;
  const Translation* translation = nullptr;
  ModulePtr module;
};

// Every stage up to the emitters. The parts point at each other and into the context.
struct Compilation {
  Project project;
  Plan plan;
  std::vector<Translation> translations;
  std::vector<BuiltKernel> kernels;  // that compiled, in the order of the specs
  Diagnostics messages;
};

// Throws Error for faults in specs and names. Those of templates and shaders are in `messages`.
Compilation compile_project(Context& context, Project project, const Headers& headers,
                            const std::unordered_set<Hash>& likely_cached = {});
// The same, from the request alone.
Compilation compile_request(Context& context);

// What the emitters take. `with_source` has each kernel carry its expanded text.
Library library_of(const Compilation& compilation, bool with_source = false);

}  // namespace shadergen::tool
