#include "cli/crash.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <ctime>
#include <new>

#include "cli/command.hpp"
#include "frontend/glsl/glsl.hpp"

#ifdef SHADERGEN_MIMALLOC
#include <mimalloc.h>
#endif

namespace shadergen::cli {
namespace {

// Plain data, as a signal handler reads it.
thread_local std::string_view current_file;
thread_local std::string_view current_variant;

[[noreturn]] void give_up(std::string_view text) {
  std::array<char, 2048> message{};
  const auto written =
      current_variant.empty()
          ? fmt::format_to_n(message.data(), message.size(), "shadergen: error: {}\n", text)
          : fmt::format_to_n(message.data(), message.size(),
                             "{}: error: {}\n  note: in variant {}\n", current_file, text,
                             current_variant);
  [[maybe_unused]] const auto sent =
      write(STDERR_FILENO, message.data(), written.out - message.data());
  std::_Exit(kFault);
}

[[noreturn]] void run_out_of_memory() { give_up("out of memory"); }

// The signal has its default action again, so any other crash stays a crash.
void on_crash(int signal) {
  if (!current_variant.empty()) {
    give_up("the shader compiler crashed, as it does on a very long chain in one expression");
  }
  std::raise(signal);
}

unsigned time_limit = kDefaultTimeLimit;
thread_local volatile std::sig_atomic_t seconds_compiling = 0;

void on_second(int /*signal*/) {
  if (!tool::is_compiling_glsl()) return;
  seconds_compiling = seconds_compiling + 1;
  if (static_cast<unsigned>(seconds_compiling) < time_limit) return;
  std::array<char, 256> text{};
  fmt::format_to_n(
      text.data(), text.size() - 1,
      "the GLSL compiler passed the limit of {} s for one kernel, as it does on macros "
      "that expand without end; --time-limit raises it",
      time_limit);
  give_up(text.data());
}

// Gives its thread a stack for signals, and a signal after each second of its own CPU time, which
// a busy machine does not use up.
class ThreadWatch {
 public:
  ThreadWatch() {
    const stack_t spare{.ss_sp = stack_.data(), .ss_size = stack_.size()};
    if (stack_t now{}; sigaltstack(nullptr, &now) == 0 && now.ss_flags == SS_DISABLE) {
      sigaltstack(&spare, nullptr);
    }
    sigevent event{.sigev_signo = SIGVTALRM, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = gettid();
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) != 0) give_up("cannot make a timer");
  }
  ~ThreadWatch() { timer_delete(timer_); }
  ThreadWatch(const ThreadWatch&) = delete;
  ThreadWatch& operator=(const ThreadWatch&) = delete;

  void restart(bool ticking) {
    const timespec period{.tv_sec = ticking ? 1 : 0};
    const itimerspec ticks{.it_interval = period, .it_value = period};
    timer_settime(timer_, 0, &ticks, nullptr);
    seconds_compiling = 0;
  }

 private:
  std::array<char, 64 << 10> stack_;
  timer_t timer_{};
};

}  // namespace

void set_time_limit(unsigned seconds) { time_limit = seconds; }

void report_crashes() {
  struct sigaction tick{};
  tick.sa_handler = on_second;
  tick.sa_flags = SA_RESTART;
  sigaction(SIGVTALRM, &tick, nullptr);
#ifdef SHADERGEN_MIMALLOC
  // Its operator new aborts where the standard one calls the handler.
  mi_register_error(
      [](int error, void*) {
        if (error == ENOMEM) run_out_of_memory();
      },
      nullptr);
#endif
  std::set_new_handler(run_out_of_memory);
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL}) {
    struct sigaction action{};
    // A sanitizer's own handler tells more.
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = on_crash;
    action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
    sigaction(signal, &action, nullptr);
  }
}

void note_compiling(std::string_view file, std::string_view variant) {
  thread_local ThreadWatch watch;
  watch.restart(!variant.empty());
  current_file = file;
  current_variant = variant;
}

}  // namespace shadergen::cli
