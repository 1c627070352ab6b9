// What runs dispatches: a device, a device in another process, or the sanitizer.
#pragma once

#include <shadergen/device_info.hpp>

#include "execute/dispatch/dispatch.hpp"
#include "sanitize/sanitize.hpp"

namespace shadergen::tool {

// On a device, each storage buffer is followed by a guard: bytes of a known value. Bounds checks,
// which some drivers never turn off, hide an access to it unless it is bound with the buffer. A
// buffer whose length the kernel reads always keeps its size.
enum class Guards : uint8_t {
  hidden,
  on_written,  // a stray write then shows as an overrun
  on_all,      // and a stray read gives poison
};

// Dispatches that run in order, each array starting from its initial values.
struct Workload {
  std::vector<Dispatch> dispatches;
  std::vector<SharedArray> wanted;  // whose final values are needed
  Guards guards = Guards::hidden;
  bool zeros_for_poison = false;
};

struct ArrayResult {
  Array values;         // if it was wanted
  std::string overrun;  // completes "<the array> was written ...", or is empty
  // What it held after a second run, with zeros for poison. See `run_and_probe`.
  std::optional<Array> on_zeros;
};

struct RunOutput {
  std::map<SharedArray, ArrayResult> arrays;
  double seconds = 0;
  std::string printed;   // by debugPrintfEXT
  Diagnostics messages;  // from the validation layer
  std::vector<sanitize::Finding> findings;
};

// Its functions throw Unsupported for what the device cannot do, and another shadergen::Error or
// an Error for any other fault.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual const DeviceInfo& device() = 0;
  // Does the slow part of running them ahead of time, in parallel. They need only their kernels and
  // values. A fault is left for `run` to meet.
  virtual void prepare(const std::vector<Dispatch>& /*dispatches*/) {}
  virtual RunOutput run(const Workload& workload) = 0;
  // Where a run makes its first NaN or infinity, if that can be told.
  virtual std::optional<Note> trace_non_finite(const Workload& /*workload*/) { return {}; }
};

// Runs it. If any poison seems to be left, it runs once more on zeros, which tells unwritten
// elements from those that the kernel gave the same value.
RunOutput run_and_probe(Executor& executor, Workload workload);

}  // namespace shadergen::tool
