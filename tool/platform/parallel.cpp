#include "platform/parallel.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "platform/jobserver.hpp"

namespace shadergen::tool {
namespace {

// A std::thread gets the system's stack size, which is 2 MiB under `ulimit -s unlimited` and less
// elsewhere. The limits on input assume the usual 8 MiB. Gives fewer threads if it must.
std::vector<pthread_t> start_threads(size_t count, std::function<void()>& work) {
  pthread_attr_t settings;
  pthread_attr_init(&settings);
  pthread_attr_setstacksize(&settings, size_t{8} << 20);
  const auto enter = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  std::vector<pthread_t> threads;
  threads.reserve(count);
  pthread_t thread{};
  while (threads.size() < count && pthread_create(&thread, &settings, enter, &work) == 0) {
    threads.push_back(thread);
  }
  pthread_attr_destroy(&settings);
  return threads;
}

}  // namespace

unsigned usable_cores() {
#ifdef __linux__
  // Unlike hardware_concurrency, this heeds taskset and a container's cpuset.
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

void parallel_for(size_t count, unsigned jobs, const std::function<void(size_t)>& body) {
  if (count == 0) return;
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

  std::function<void()> help = [&] { with_job_slot([&] { return next < count; }, work); };
  const size_t threads = std::min<size_t>(count, jobs != 0 ? jobs : usable_cores());
  const std::vector<pthread_t> helpers = start_threads(threads - 1, help);
  work();
  for (const pthread_t helper : helpers) pthread_join(helper, nullptr);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace shadergen::tool
