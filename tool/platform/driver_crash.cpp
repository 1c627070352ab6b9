#include "platform/driver_crash.hpp"

#include <fmt/format.h>

#include <atomic>
#include <thread>

#include "platform/system.hpp"

namespace shadergen::tool {
namespace {

std::atomic<const std::string*> crash_message;
std::atomic_flag crash_reported;

void report_driver_crash() {
  // Several of the driver's threads may crash at once.
  while (crash_reported.test_and_set()) std::this_thread::sleep_for(std::chrono::seconds(1));
  os::exit_with_message(*crash_message);
}

}  // namespace

DriverCrashReport::DriverCrashReport(std::string_view kernel, std::string_view advice)
    : message_(fmt::format("shadergen: error: the Vulkan driver crashed on {}\n  note: {}\n",
                           kernel, advice)),
      outer_message_(crash_message.exchange(&message_)),
      handlers_(os::catch_all_crashes(report_driver_crash)) {}

DriverCrashReport::~DriverCrashReport() {
  handlers_.reset();
  crash_message = outer_message_;
}

}  // namespace shadergen::tool
