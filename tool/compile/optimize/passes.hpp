#pragma once

#include <stdexcept>

#include "toolchain/options.hpp"

namespace shadergen::tool {

// SPIRV-Tools' passes, by their flags in spirv-opt.
using PassList = std::vector<std::string>;

struct PassFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Takes one module through passes, in any number of steps. Each may throw PassFailure.
class PassRunner {
 public:
  PassRunner(const Words& unoptimized, const CompileOptions& options);

  Words run(const Words& module, const PassList& passes) const;

  struct SafeResult {
    Words module;
    bool kept_copies = false;
  };
  // Leaves out copy propagation where that would read a buffer, which may have changed by then.
  SafeResult run_safely(const Words& module, const PassList& passes) const;

 private:
  const CompileOptions& options_;
  uint32_t max_id_;
};

}  // namespace shadergen::tool
