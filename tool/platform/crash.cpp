#include "platform/crash.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <new>

namespace shadergen::tool {
namespace {

bool installed = false;
unsigned time_limit = kDefaultTimeLimit;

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
  std::_Exit(EXIT_FAILURE);
}

// The signal has its default action again, so any other crash stays a crash.
void on_crash(int signal) {
  if (!current_variant.empty()) {
    give_up("the shader compiler crashed, as it does on a very long chain in one expression");
  }
  std::raise(signal);
}

void on_time_limit(int /*signal*/) {
  std::array<char, 256> text{};
  fmt::format_to_n(
      text.data(), text.size() - 1,
      "the GLSL compiler passed the limit of {} s for one kernel, as it does on macros "
      "that expand without end; --time-limit raises it",
      time_limit);
  give_up(text.data());
}

// A handler cannot run on a stack that has overflowed.
struct SignalStack {
  SignalStack() {
    const stack_t spare{.ss_sp = bytes.data(), .ss_size = bytes.size()};
    if (stack_t now{}; sigaltstack(nullptr, &now) == 0 && now.ss_flags == SS_DISABLE) {
      sigaltstack(&spare, nullptr);
    }
  }

  std::array<char, 64 << 10> bytes{};
};

}  // namespace

// Counts its own thread's CPU time, which a busy machine does not use up.
class ThreadTimer {
 public:
  ThreadTimer() {
    sigevent event{.sigev_signo = SIGVTALRM, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = gettid();
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) != 0) give_up("cannot make a timer");
  }
  ~ThreadTimer() { timer_delete(timer_); }
  ThreadTimer(const ThreadTimer&) = delete;
  ThreadTimer& operator=(const ThreadTimer&) = delete;

  // 0 stops it.
  void set(unsigned seconds) {
    const itimerspec once{.it_value = {.tv_sec = seconds}};
    timer_settime(timer_, 0, &once, nullptr);
  }

 private:
  timer_t timer_{};
};

void install_crash_handlers() {
  installed = true;
  std::set_new_handler(exit_out_of_memory);
  std::signal(SIGVTALRM, on_time_limit);
  // Past a file size limit, a write then fails with a message instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL}) {
    struct sigaction action{};
    // A sanitizer's own handler tells more.
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = on_crash;
    action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
    sigaction(signal, &action, nullptr);
  }
}

void exit_out_of_memory() { give_up("out of memory"); }

VariantScope::VariantScope(std::string_view file, std::string_view variant) {
  if (installed) {
    thread_local SignalStack stack;
  }
  current_file = file;
  current_variant = variant;
}

VariantScope::~VariantScope() { current_variant = {}; }

void set_time_limit(unsigned seconds) { time_limit = seconds; }

TimeLimitScope::TimeLimitScope() {
  if (!installed) return;
  thread_local ThreadTimer timer;
  timer_ = &timer;
  timer.set(time_limit);
}

TimeLimitScope::~TimeLimitScope() {
  if (timer_ != nullptr) timer_->set(0);
}

}  // namespace shadergen::tool
