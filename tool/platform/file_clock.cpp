#include "platform/file_clock.hpp"

#include <chrono>
#include <ctime>
#include <thread>

namespace shadergen::tool {

fs::file_time_type moment_before_now() {
  using namespace std::chrono;
#ifdef __linux__
  // Linux dates files by a clock that lags by up to a tick.
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return file_clock::from_sys(sys_seconds{seconds{now.tv_sec}} + nanoseconds{now.tv_nsec - 1});
#else
  return file_clock::now();
#endif
}

fs::file_time_type moment_between_writes() {
  constexpr int kMostWaits = 50;  // in case the clock is set back
  const auto now = fs::file_time_type::clock::now();
  for (int i = 0; i < kMostWaits && moment_before_now() < now; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return moment_before_now();
}

}  // namespace shadergen::tool
