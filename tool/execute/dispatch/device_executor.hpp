#pragma once

#include <mutex>
#include <shadergen/device.hpp>

#include "execute/dispatch/executor.hpp"

namespace shadergen::tool {

// Runs on a device in this process. The device is opened on first use, and kept. Unless the
// options have a handler for the validation layer's messages, it collects them.
class DeviceExecutor : public Executor {
 public:
  // `jobs` is the number of threads that make pipelines, or 0 for one a core.
  explicit DeviceExecutor(DeviceOptions options, unsigned jobs = 0)
      : options_(std::move(options)), jobs_(jobs) {}
  explicit DeviceExecutor(Device device) : device_(std::move(device)) {}

  const DeviceInfo& device() override { return open().info(); }
  void prepare(const std::vector<Dispatch>& dispatches) override {
    prepare(dispatches, [] {});
  }
  // Calls `on_pipeline` after each, from any thread.
  void prepare(const std::vector<Dispatch>& dispatches, const std::function<void()>& on_pipeline);
  RunOutput run(const Workload& workload) override;

  Device& open();
  // Printing is a setting of the device. So it is opened again if this kernel prints and the last
  // did not, or the other way round.
  Device& open_for(Kernel kernel);
  // For a device that was lost.
  void close() { device_.reset(); }
  // What the validation layer has reported since the last run.
  Diagnostics take_messages();

 private:
  void log(const Message& message);

  DeviceOptions options_;
  unsigned jobs_ = 0;
  std::mutex mutex_;  // the layer may report from any thread
  std::string printed_;
  Diagnostics messages_;
  std::optional<Device> device_;
};

}  // namespace shadergen::tool
