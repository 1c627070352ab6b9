// Runs one case of one kernel, and judges it.
#pragma once

#include "execute/launch/cases.hpp"
#include "execute/test/python_reference.hpp"

namespace shadergen::tool {

enum class Verdict {
  passed,
  failed,
  spec_fault,  // the test itself is wrong, or the kernel does not compile
  skipped,
};

struct CaseResult {
  std::string op;
  std::string kernel;
  size_t number = 0;  // 0 if this stands for all of the kernel's cases
  std::string values;
  uint32_t subgroup_size = 0;
  Verdict verdict = Verdict::passed;
  std::string skipped_because;
  Diagnostics messages;
  std::vector<std::pair<std::string, Diagnostic>> findings;  // of the sanitizer, with their keys
  std::string printed;
  double seconds = 0;

  // "scale_half, case 3 (ROWS=1 COLS=63), with subgroups of 16".
  std::string title() const;
};

// What all cases share.
struct CaseContext {
  Catalogue& catalogue;
  Executor& executor;
  PythonReference& python;
  Watch& watch;
  uint64_t seed;
  fs::path save_folder;  // empty for none
};

// Adds to `result`. Throws Unsupported, an Error for a fault in the spec, or another
// shadergen::Error for one on the device.
void run_case(const Case& one, const Launch& launch, const CaseContext& context,
              CaseResult& result);

}  // namespace shadergen::tool
