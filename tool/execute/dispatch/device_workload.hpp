#pragma once

#include "execute/dispatch/device_array.hpp"
#include "execute/dispatch/executor.hpp"

namespace shadergen::tool {

// A workload whose arrays have been uploaded and bound.
class DeviceWorkload {
 public:
  DeviceWorkload(Device& device, const Workload& workload);

  Device& device() const { return device_; }
  // Runs every dispatch and waits. Returns the seconds that they took on the device.
  double run();
  // Of the last dispatch alone, for timing.
  void record_last(Commands& commands) const { record(commands, calls_.back()); }
  const DeviceArray& on_device(const SharedArray& array) const { return arrays_.at(array); }

 private:
  struct BoundCall {
    SharedKernel kernel;
    NamedArguments arguments;
    Grid grid;
    std::vector<BufferRange> addressed;
  };

  BoundCall bind(const Dispatch& dispatch, Guards guards);
  Resource resource_of(const Descriptor& descriptor, bool with_guard);
  static void record(Commands& commands, const BoundCall& call);

  Device& device_;
  std::map<SharedArray, DeviceArray> arrays_;
  std::vector<BoundCall> calls_;
};

}  // namespace shadergen::tool
