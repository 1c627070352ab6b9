#include "platform/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

#include "platform/arena.hpp"
#include "platform/jobserver.hpp"
#include "platform/system.hpp"

namespace shadergen::tool {
namespace {

// A std::thread gets the system's stack size, which is 2 MiB under `ulimit -s unlimited` and less
// elsewhere. The limits on input assume the usual 8 MiB. Gives fewer threads if it must.
std::vector<os::Held> start_threads(size_t count, const std::function<void()>& work) {
  std::vector<os::Held> threads;
  threads.reserve(count);
  while (threads.size() < count) {
    os::Held thread = os::start_thread(work, size_t{8} << 20);
    if (!thread) break;
    threads.push_back(std::move(thread));
  }
  return threads;
}

}  // namespace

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

  const std::function<void()> help = [&] {
    with_job_slot([&] { return next < count; }, work);
    leave_arena();
  };
  const size_t threads = std::min<size_t>(count, jobs != 0 ? jobs : usable_cores());
  std::vector<os::Held> helpers = start_threads(threads - 1, help);
  work();
  helpers.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace shadergen::tool
