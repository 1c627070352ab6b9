// How long a dispatch takes.
#pragma once

#include <chrono>

#include "execute/dispatch/dispatch.hpp"

namespace shadergen::tool {

// The seconds of each of `count` single dispatches, least first.
std::vector<double> time_each_dispatch(Device& device, const Dispatch& dispatch, size_t count);

// Times dispatches that are to be ranked against each other, so it keeps the device's clock up.
class Benchmark {
 public:
  explicit Benchmark(Device& device) : device_(device) {}

  // Several samples, least first. Each is a mean over repeats; see shadergen::measure_each.
  std::vector<double> microseconds(const Dispatch& dispatch);

 private:
  Device& device_;
  std::chrono::steady_clock::time_point next_warm_up_;
};

}  // namespace shadergen::tool
