#include "shadergen/timing.hpp"

#include <algorithm>

namespace shadergen {
namespace {

double median_microseconds(Device& device, const std::function<void(Commands&)>& record,
                           int repeats, int runs) {
  Commands commands = device.record();
  const Timestamp start = commands.timestamp();
  for (int i = 0; i < repeats; ++i) record(commands);
  const Timestamp end = commands.timestamp();
  commands.submit().wait();
  std::vector<double> times(static_cast<std::size_t>(std::max(runs, 1)));
  for (double& time : times) time = commands.submit().seconds(start, end) * 1e6 / repeats;
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

double measure(Device& device, const std::function<void(Commands&)>& record, int runs) {
  constexpr double kRunMicroseconds = 2000;
  constexpr double kMostRepeats = 100;
  const double once = median_microseconds(device, record, 1, 1);
  const double repeats = std::clamp(kRunMicroseconds / std::max(once, 1.0), 1.0, kMostRepeats);
  return median_microseconds(device, record, static_cast<int>(repeats), runs);
}

}  // namespace shadergen
