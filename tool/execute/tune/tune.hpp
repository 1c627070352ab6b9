// `shadergen tune`: finds the fastest right way to run an op on a device.
#pragma once

#include "compile/compilation.hpp"
#include "execute/tune/evaluator.hpp"

namespace shadergen::tool::tune {

struct TuneOptions {
  std::string name;          // of what to tune; empty if the specs have only one
  lang::Bindings problem;    // in place of the spec's values
  std::string reference;     // a kernel; empty for the first
  std::size_t budget = 100;  // of candidates
  std::optional<double> tolerance;
  Progress progress;
};

struct TuneResult {
  TunedChoice winner;
  KernelChoice reference;
  std::vector<Outcome> outcomes;  // fastest first, then those rejected
};

// Throws Error for faults in the specs and options, and shadergen::Error for the device's.
TuneResult tune(const Compilation& compilation, DeviceExecutor& executor,
                const TuneOptions& options);

// The first `rows` that passed, as a table, and as many of those rejected.
std::string ranking(const TuneResult& result, std::size_t rows);

}  // namespace shadergen::tool::tune
