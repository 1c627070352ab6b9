#include "cli/crash.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <new>

#include "cli/command.hpp"

#ifdef SHADERGEN_MIMALLOC
#include <mimalloc.h>
#endif

namespace shadergen::cli {
namespace {

// Plain data, as a signal handler reads it.
thread_local std::string_view current_file;
thread_local std::string_view current_variant;
thread_local std::array<char, 64 << 10> signal_stack;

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

}  // namespace

void report_crashes() {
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
  const stack_t spare{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  if (stack_t now{}; sigaltstack(nullptr, &now) == 0 && now.ss_flags == SS_DISABLE) {
    sigaltstack(&spare, nullptr);
  }
  current_file = file;
  current_variant = variant;
}

}  // namespace shadergen::cli
