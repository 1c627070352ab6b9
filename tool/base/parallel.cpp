#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "base/jobserver.hpp"

namespace shadergen::tool {
namespace {

unsigned usable_cores() {
#ifdef __linux__
  // Unlike hardware_concurrency, this heeds taskset and a container's cpuset.
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

}  // namespace

void parallel_for(size_t count, unsigned jobs, const std::function<void(size_t)>& body) {
  std::atomic<size_t> next = 0;
  std::mutex failure_mutex;
  size_t failed_index = count;
  std::exception_ptr failure;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      try {
        body(index);
      } catch (...) {
        next = count;
        const std::lock_guard lock(failure_mutex);
        if (index > failed_index) return;
        failed_index = index;
        failure = std::current_exception();
      }
    }
  };

  std::vector<std::thread> helpers;
  const size_t threads = std::min<size_t>(count, jobs != 0 ? jobs : usable_cores());
  try {
    while (helpers.size() + 1 < threads) {
      helpers.emplace_back([&] { with_job_slot([&] { return next < count; }, work); });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do
  }
  work();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace shadergen::tool
