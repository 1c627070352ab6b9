#include "shadergen/timing.hpp"

#include <algorithm>
#include <chrono>

namespace shadergen {
namespace {

std::vector<double> sorted_microseconds(Device& device,
                                        const std::function<void(Commands&)>& record, int repeats,
                                        int runs) {
  const auto repeated = [&](Commands& commands) {
    for (int i = 0; i < repeats; ++i) record(commands);
  };
  // The first run may have to load the kernels.
  std::vector<double> times =
      time_runs(device, repeated, static_cast<std::size_t>(std::max(runs, 1)) + 1);
  times.erase(times.begin());
  for (double& time : times) time *= 1e6 / repeats;
  std::ranges::sort(times);
  return times;
}

// How often the work fits in one submission of a few milliseconds.
int repeats_of(Device& device, const std::function<void(Commands&)>& record) {
  constexpr double kRunMicroseconds = 2000;
  constexpr double kMostRepeats = 100;
  const double once = sorted_microseconds(device, record, 1, 1)[0];
  return static_cast<int>(std::clamp(kRunMicroseconds / std::max(once, 1.0), 1.0, kMostRepeats));
}

}  // namespace

std::vector<double> time_runs(Device& device, const std::function<void(Commands&)>& record,
                              std::size_t runs) {
  Commands commands = device.record();
  std::vector<double> times(runs);
  if (device.info().has_timestamps) {
    const Timestamp start = commands.timestamp();
    record(commands);
    const Timestamp end = commands.timestamp();
    for (double& time : times) time = commands.submit().seconds(start, end);
    return times;
  }
  record(commands);
  device.wait_idle();
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    commands.submit().wait();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return times;
}

double measure(Device& device, const std::function<void(Commands&)>& record, int runs) {
  const std::vector<double> times = measure_each(device, record, runs);
  return times[times.size() / 2];
}

std::vector<double> measure_each(Device& device, const std::function<void(Commands&)>& record,
                                 int runs) {
  return sorted_microseconds(device, record, repeats_of(device, record), runs);
}

void warm_up(Device& device, const std::function<void(Commands&)>& record) {
  if (device.info().properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) return;
  // An H100 takes a quarter of a second to get from 345 MHz to 1,980.
  constexpr std::chrono::milliseconds kWarming{400};
  Commands commands = device.record();
  for (int left = repeats_of(device, record); left > 0; --left) record(commands);
  const auto start = std::chrono::steady_clock::now();
  while (std::chrono::steady_clock::now() - start < kWarming) commands.submit().wait();
}

}  // namespace shadergen
