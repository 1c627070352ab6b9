// How long the last dispatch of a workload takes.
#pragma once

#include <chrono>

#include "execute/dispatch/device_workload.hpp"

namespace shadergen::tool {

// The seconds of each of `count` single dispatches, least first.
std::vector<double> time_each_dispatch(const DeviceWorkload& workload, size_t count);

// Times dispatches that are to be ranked against each other, so it keeps the device's clock up.
class Benchmark {
 public:
  // Several samples, least first. Each is a mean over repeats; see shadergen::measure_each.
  std::vector<double> microseconds(const DeviceWorkload& workload);

 private:
  std::chrono::steady_clock::time_point next_warm_up_;
};

}  // namespace shadergen::tool
