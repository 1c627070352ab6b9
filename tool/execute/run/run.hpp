#pragma once

#include "execute/arrays/compare.hpp"
#include "execute/dispatch/logged_device.hpp"
#include "project/request.hpp"
#include "project/workspace.hpp"

namespace shadergen::tool {

struct Assignment {
  std::string name;
  std::string value;
};

struct RunOptions {
  std::array<uint64_t, 3> size{1, 1, 1};
  bool in_groups = false;  // what `size` counts; otherwise threads
  std::vector<Assignment> binds, sets, saves, expects;
  Tolerance tolerance;
  uint32_t repeat = 1;
  bool zero_unset = false;  // members that `sets` leaves out; otherwise they are an error
  DeviceOptions device{.robust_access = true};
};

// From "X", "X,Y" or "X,Y,Z". Throws Error.
std::array<uint64_t, 3> parse_grid(std::string_view text);

struct RunResult {
  std::string report;
  Diagnostics messages;  // with an error for each result that differs
};

// `shadergen run`. It keeps the device from one run to the next.
class Runner {
 public:
  explicit Runner(RunOptions options) : options_(std::move(options)), device_(options_.device) {}

  // Builds the request's one kernel and dispatches it. Every fault ends up in the messages.
  RunResult run(const Request& request, Workspace& workspace);
  // The files that a run reads and does not write.
  std::vector<std::string> data_files() const;

 private:
  const RunOptions options_;
  LoggedDevice device_;
};

}  // namespace shadergen::tool
