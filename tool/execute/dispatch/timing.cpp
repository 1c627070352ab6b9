#include "execute/dispatch/timing.hpp"

#include <algorithm>
#include <shadergen/timing.hpp>

namespace shadergen::tool {

std::vector<double> time_each_dispatch(const DeviceWorkload& workload, size_t count) {
  // Many to a submission, so that the device has no time to slow its clock between them.
  constexpr size_t kBatch = 256;
  std::vector<double> times;
  if (!workload.device().info().has_timestamps) {
    times = time_runs(
        workload.device(), [&](Commands& commands) { workload.record_last(commands); }, count);
  }
  while (times.size() < count) {
    Commands commands = workload.device().record();
    std::vector<Timestamp> marks{commands.timestamp()};
    while (marks.size() <= std::min(kBatch, count - times.size())) {
      workload.record_last(commands.barrier());
      marks.push_back(commands.timestamp());
    }
    const Submission submission = commands.submit();
    for (size_t i = 1; i < marks.size(); ++i)
      times.push_back(submission.seconds(marks[i - 1], marks[i]));
  }
  std::ranges::sort(times);
  return times;
}

std::vector<double> Benchmark::microseconds(const DeviceWorkload& workload) {
  constexpr std::chrono::milliseconds kStaysWarm{1500};
  const auto record = [&](Commands& commands) { workload.record_last(commands); };
  if (std::chrono::steady_clock::now() >= next_warm_up_) {
    warm_up(workload.device(), record);
    next_warm_up_ = std::chrono::steady_clock::now() + kStaysWarm;
  }
  return measure_each(workload.device(), record);
}

}  // namespace shadergen::tool
