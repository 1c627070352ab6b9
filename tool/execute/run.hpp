#pragma once

#include <mutex>
#include <shadergen/runtime.hpp>

#include "execute/bindings.hpp"
#include "execute/compare.hpp"
#include "project/request.hpp"
#include "project/workspace.hpp"
#include "reflect/interface.hpp"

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
  explicit Runner(RunOptions options) : options_(std::move(options)) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  // Builds the context's one kernel and dispatches it. Every fault ends up in the messages.
  RunResult run(const Request& request, Workspace& workspace);
  // That a run reads and does not write.
  std::vector<std::string> data_files() const;

 private:
  void open_device(Kernel kernel);
  void hear(const Message& message);
  std::vector<Array> bind_all(Binder& binder, NamedArguments& arguments,
                              Diagnostics& messages) const;
  std::string check_outputs(const Binder& binder, const std::vector<Array>& expected,
                            const std::function<void()>& dispatch_again, Diagnostics& messages);
  void run_on_device(Kernel kernel, const Interface& interface, RunResult& result);
  RunResult take_heard();
  std::string time(const NamedArguments& arguments, const Grid& grid, double first_run);

  const RunOptions options_;
  std::mutex mutex_;  // the layer may speak from any thread
  RunResult heard_;
  bool prints_ = false;
  std::optional<Device> device_;
};

}  // namespace shadergen::tool
