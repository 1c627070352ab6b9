#pragma once

#include <mutex>
#include <optional>
#include <shadergen/device.hpp>

#include "base/diagnostic.hpp"

namespace shadergen::tool {

// What the validation layer has reported.
struct DeviceLog {
  std::string printed;  // by debugPrintfEXT
  Diagnostics messages;
};

// A device that is opened on first use and kept, and that collects the validation layer's messages.
class LoggedDevice {
 public:
  explicit LoggedDevice(DeviceOptions options) : options_(std::move(options)) {}
  LoggedDevice(const LoggedDevice&) = delete;
  LoggedDevice& operator=(const LoggedDevice&) = delete;

  // Printing is a setting of the device. So it is opened again if this kernel prints and the last
  // did not, or the other way round.
  Device& open_for(Kernel kernel);
  // For a device that was lost.
  void close() { device_.reset(); }
  // What was reported since the last call.
  DeviceLog take_log();

 private:
  void log(const Message& message);

  DeviceOptions options_;
  std::mutex mutex_;  // the layer may report from any thread
  DeviceLog log_;
  std::optional<Device> device_;
};

}  // namespace shadergen::tool
