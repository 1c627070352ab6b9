#pragma once

#include "execute/dispatch/device_executor.hpp"
#include "execute/launch/watch.hpp"
#include "execute/run/options.hpp"
#include "project/request.hpp"
#include "project/workspace.hpp"

namespace shadergen::tool {

struct RunResult {
  std::string report;
  Diagnostics messages;     // with an error for each result that differs
  bool lacks_grid = false;  // neither the flags nor a spec give one
};

// `shadergen run`. It keeps the device from one run to the next.
class Runner {
 public:
  explicit Runner(RunOptions options) : options_(std::move(options)), device_(options_.device) {}

  // Builds the request's one kernel and dispatches it. Every fault ends up in the messages.
  RunResult run(const Request& request, Workspace& workspace, Watch& watch);

 private:
  void run_from_flags(const Request& request, Workspace& workspace, RunResult& result);
  void run_from_spec(const Request& request, Workspace& workspace, Watch& watch, RunResult& result);

  const RunOptions options_;
  DeviceExecutor device_;
};

}  // namespace shadergen::tool
