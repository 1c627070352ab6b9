#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>

#include "platform/system.hpp"

namespace shadergen::tool::os {
namespace {

constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};

CrashHandler lasting_handler = nullptr;
std::atomic<CrashHandler> first_handler;

struct SignalStack {
  SignalStack() {
    stack_t spare{};
    spare.ss_sp = bytes.data();
    spare.ss_size = bytes.size();
    if (stack_t now{}; sigaltstack(nullptr, &now) == 0 && now.ss_flags == SS_DISABLE) {
      sigaltstack(&spare, nullptr);
    }
  }

  std::array<char, 64 << 10> bytes{};
};

}  // namespace

void catch_crashes(CrashHandler handler) {
  lasting_handler = handler;
  // Past a file size limit, a write then fails with a message instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : kCrashSignals) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = [](int number) {
      lasting_handler();
      std::raise(number);
    };
    action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
    sigaction(signal, &action, nullptr);
  }
}

Held catch_all_crashes(CrashHandler handler) {
  const CrashHandler outer = first_handler.exchange(handler);
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { first_handler.load()(); };
  action.sa_flags = SA_ONSTACK;
  std::array<struct sigaction, kCrashSignals.size()> old{};
  for (size_t i = 0; i < old.size(); ++i) sigaction(kCrashSignals[i], &action, &old[i]);
  return held_until([=] {
    for (size_t i = 0; i < old.size(); ++i) sigaction(kCrashSignals[i], &old[i], nullptr);
    first_handler = outer;
  });
}

void reserve_stack_for_crash() { thread_local SignalStack stack; }

void exit_with_message(std::string_view message) {
  [[maybe_unused]] const auto sent = write(STDERR_FILENO, message.data(), message.size());
  std::_Exit(EXIT_FAILURE);
}

}  // namespace shadergen::tool::os
