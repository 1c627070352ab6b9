#pragma once

#include <algorithm>
#include <ctime>
#include <vector>

namespace shadergen {

// Of this thread's own work, so that a driver that computes on the CPU does not count.
inline double thread_seconds(const auto& action) {
  timespec start{};
  timespec end{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  action();
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
  return static_cast<double>(end.tv_sec - start.tv_sec) +
         static_cast<double>(end.tv_nsec - start.tv_nsec) * 1e-9;
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace shadergen
