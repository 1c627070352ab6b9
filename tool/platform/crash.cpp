#include "platform/crash.hpp"

#include <fmt/format.h>

#include <array>
#include <new>

#include "platform/system.hpp"

namespace shadergen::tool {
namespace {

bool installed = false;
unsigned time_limit = kDefaultTimeLimit;

// Plain data, as a signal handler reads it.
struct CurrentVariant {
  std::string_view file;
  std::string_view name;
};
thread_local CurrentVariant current_variant;

[[noreturn]] void give_up(std::string_view text, const CurrentVariant& variant = current_variant) {
  std::array<char, 2048> message{};
  const auto written =
      variant.name.empty()
          ? fmt::format_to_n(message.data(), message.size(), "shadergen: error: {}\n", text)
          : fmt::format_to_n(message.data(), message.size(),
                             "{}: error: {}\n  note: in variant {}\n", variant.file, text,
                             variant.name);
  os::exit_with_message({message.data(), written.out});
}

// Any other crash stays a crash.
void on_crash() {
  if (!current_variant.name.empty()) {
    give_up("the shader compiler crashed, as it does on a very long chain in one expression");
  }
}

void on_time_limit(const void* variant) {
  std::array<char, 256> text{};
  fmt::format_to_n(
      text.data(), text.size() - 1,
      "the GLSL compiler passed the limit of {} s for one kernel, as it does on macros "
      "that expand without end; --time-limit raises it",
      time_limit);
  give_up(text.data(), *static_cast<const CurrentVariant*>(variant));
}

}  // namespace

void install_crash_handlers() {
  installed = true;
  std::set_new_handler(exit_out_of_memory);
  os::catch_crashes(on_crash);
}

void exit_out_of_memory() { give_up("out of memory"); }

VariantScope::VariantScope(std::string_view file, std::string_view variant) {
  if (installed) os::reserve_stack_for_crash();
  current_variant = {file, variant};
}

VariantScope::~VariantScope() { current_variant = {}; }

void set_time_limit(unsigned seconds) { time_limit = seconds; }

TimeLimitScope::TimeLimitScope() : is_timed_(installed && time_limit != 0) {
  if (is_timed_ &&
      !os::start_cpu_timer({std::chrono::seconds(time_limit), on_time_limit, &current_variant})) {
    give_up("cannot make a timer");
  }
}

TimeLimitScope::~TimeLimitScope() {
  if (is_timed_) os::stop_cpu_timer();
}

}  // namespace shadergen::tool
