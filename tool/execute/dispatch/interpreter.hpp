#pragma once

#include "execute/dispatch/executor.hpp"

namespace shadergen::tool {

// Runs on the sanitizer, as a device that has every feature and subgroup size. Several threads may
// use it at once.
class Interpreter : public Executor {
 public:
  // Of threads for one dispatch, or 0 for one a core.
  explicit Interpreter(unsigned jobs = 0);

  const DeviceInfo& device() override { return device_; }
  RunOutput run(const Workload& workload) override;
  std::optional<Note> trace_non_finite(const Workload& workload) override;

 private:
  DeviceInfo device_;
  unsigned jobs_;
};

}  // namespace shadergen::tool
