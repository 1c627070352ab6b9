#include "platform/driver_crash.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace shadergen::tool {
namespace {

std::atomic<const std::string*> crash_message;
std::atomic_flag crash_reported;

void report_driver_crash(int /*signal*/) {
  // Several of the driver's threads may crash at once.
  while (crash_reported.test_and_set()) pause();
  const std::string& message = *crash_message;
  [[maybe_unused]] const auto sent = write(STDERR_FILENO, message.data(), message.size());
  std::_Exit(1);
}

}  // namespace

DriverCrashReport::DriverCrashReport(std::string_view kernel)
    : message_(fmt::format("shadergen: error: the Vulkan driver crashed on {}\n"
                           "  note: look for an index outside an array or a buffer, or a bad "
                           "buffer address\n",
                           kernel)),
      outer_message_(crash_message.exchange(&message_)) {
  struct sigaction action{};
  action.sa_handler = report_driver_crash;
  action.sa_flags = SA_ONSTACK;
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &outer_actions_[i]);
}

DriverCrashReport::~DriverCrashReport() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &outer_actions_[i], nullptr);
  crash_message = outer_message_;
}

}  // namespace shadergen::tool
