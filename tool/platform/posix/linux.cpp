#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <thread>

#include "platform/bare/posix/posix.hpp"
#include "platform/file_clock.hpp"
#include "platform/parallel.hpp"
#include "platform/posix/variants.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"

namespace shadergen::tool {
namespace {

thread_local os::CpuTimer running_timer;

// It sends a signal to its own thread.
class ThreadTimer {
 public:
  static ThreadTimer& get() {
    thread_local ThreadTimer timer;
    return timer;
  }
  ~ThreadTimer() {
    if (exists_) timer_delete(timer_);
  }
  ThreadTimer(const ThreadTimer&) = delete;
  ThreadTimer& operator=(const ThreadTimer&) = delete;

  // 0 stops it.
  bool set(std::chrono::seconds limit) {
    const itimerspec once{.it_value = {.tv_sec = static_cast<time_t>(limit.count())}};
    return exists_ && timer_settime(timer_, 0, &once, nullptr) == 0;
  }

 private:
  ThreadTimer() {
    std::signal(SIGVTALRM, [](int /*signal*/) { running_timer.handler(running_timer.context); });
    sigevent event{.sigev_signo = SIGVTALRM, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = gettid();
    exists_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
  }

  timer_t timer_{};
  bool exists_ = false;
};

}  // namespace

bool os::start_cpu_timer(const CpuTimer& timer) {
  running_timer = timer;
  return ThreadTimer::get().set(timer.limit);
}

void os::stop_cpu_timer() { ThreadTimer::get().set({}); }

void posix::prefer_huge_pages(void* start, size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

void posix::wait_until_parent_has_gone() {
  pollfd hang_up{.fd = STDIN_FILENO};
  retrying([&] { return poll(&hang_up, 1, -1); });
}

// Linux dates files by a clock that lags by up to a tick.
FileTime moment_before_now() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return FileTime(std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec - 1));
}

// Unlike hardware_concurrency, this heeds taskset and a container's cpuset.
unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

}  // namespace shadergen::tool
