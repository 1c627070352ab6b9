#pragma once

#include <mutex>
#include <shadergen/device.hpp>

#include "execute/dispatch/executor.hpp"
#include "platform/process.hpp"

namespace shadergen::tool {

// The program's one argument when it is to call `serve_device`.
inline constexpr std::string_view kServeDevice = "--serve-device";

// Runs on a device in a child process, so that a crash, a hang or a lost device ends only the run
// that met it. The next run then starts another. Several threads may use it, and take turns.
class DeviceProcess : public Executor {
 public:
  // It starts at once, so that the device opens while the caller compiles. `patience` is for one
  // run or one pipeline.
  DeviceProcess(DeviceOptions options, unsigned jobs, Channel::Seconds patience);

  const DeviceInfo& device() override;
  void prepare(const std::vector<Dispatch>& dispatches) override;
  RunOutput run(const Workload& workload) override;

 private:
  void start();
  void wait_until_open();
  std::string receive();

  DeviceOptions options_;
  unsigned jobs_;
  Channel::Seconds patience_;
  std::mutex mutex_;
  std::optional<ChildProcess> child_;
  bool is_open_ = false;
  std::optional<DeviceInfo> device_;
};

// The child's side. It returns when the parent has gone.
void serve_device();

}  // namespace shadergen::tool
