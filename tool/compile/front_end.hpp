#pragma once

#include "compile/include_tracker.hpp"
#include "frontend/glsl/prune/pruner.hpp"
#include "spirv/source_facts.hpp"

namespace shadergen::tool {

// A job's unoptimised modules, from either language. Messages still name units, not templates.
struct FrontEndResult {
  struct EntryPoint {
    std::string entry;
    Words spirv;
    SourceFacts facts;
  };
  std::vector<EntryPoint> modules;  // empty if there are errors
  Diagnostics diagnostics;
};

// Lets through the Error of a header that cannot be had, or of a text past a limit.
FrontEndResult run_front_end(const Job& job, const CompileOptions& options, IncludeTracker& units);

// A quicker way, for GLSL without debug information. Lets the same Errors through.
std::optional<PrunedText> pruned_text(const Job& job, IncludeTracker& units, GlslPruner& pruner);

// For a module that the validator refuses: compiles the job again, to find the line.
Diagnostic explain_invalid(const Job& job, IncludeTracker& units);

}  // namespace shadergen::tool
