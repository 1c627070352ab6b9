// CPU timers for a system that has none for a thread. One more thread looks at the others' clocks.
#include <map>
#include <mutex>
#include <thread>

#include "platform/system.hpp"

namespace shadergen::tool::os {
namespace {

class Watchdog {
 public:
  // Never destroyed, as its thread outlives main.
  static Watchdog& get() {
    static auto* const kOnly = new Watchdog;
    return *kOnly;
  }

  bool start(const CpuTimer& timer) {
    auto clock = this_threads_cpu_clock();
    const auto deadline = clock() + timer.limit;
    const std::lock_guard lock(mutex_);
    running_[std::this_thread::get_id()] = {timer, std::move(clock), deadline};
    return thread_ != nullptr;
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    running_.erase(std::this_thread::get_id());
  }

 private:
  struct Running {
    CpuTimer timer;
    std::function<std::chrono::nanoseconds()> clock;
    std::chrono::nanoseconds deadline;
  };

  [[noreturn]] void watch() {
    for (;;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      const std::lock_guard lock(mutex_);
      for (const auto& [thread, one] : running_) {
        if (one.clock() >= one.deadline) one.timer.handler(one.timer.context);
      }
    }
  }

  static constexpr size_t kStackBytes = 256 << 10;

  std::mutex mutex_;
  std::map<std::thread::id, Running> running_;
  const std::function<void()> work_ = [this] { watch(); };
  const Held thread_ = start_thread(work_, kStackBytes);
};

}  // namespace

bool start_cpu_timer(const CpuTimer& timer) { return Watchdog::get().start(timer); }

void stop_cpu_timer() { Watchdog::get().stop(); }

}  // namespace shadergen::tool::os
