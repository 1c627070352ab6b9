#include "execute/dispatch/logged_device.hpp"

#include <utility>

#include "base/hash.hpp"

namespace shadergen::tool {

Device& LoggedDevice::open_for(Kernel kernel) {
  const bool prints =
      bytes_of(kernel.spirv()).find("NonSemantic.DebugPrintf") != std::string_view::npos;
  if (device_ && prints == options_.shader_print) return *device_;
  options_.shader_print = prints;
  options_.on_message = [this](const Message& message) { log(message); };
  Device& device = device_.emplace(options_);
  if (prints) {
    // The layer warns of the settings that printing makes it change.
    const std::lock_guard lock(mutex_);
    std::erase_if(log_.messages,
                  [](const Diagnostic& message) { return message.severity != Severity::error; });
  }
  return device;
}

void LoggedDevice::log(const Message& message) {
  const std::lock_guard lock(mutex_);
  if (message.kind == Message::Kind::shader_print) {
    (log_.printed += message.text) += '\n';
  } else {
    log_.messages.push_back(
        {message.kind == Message::Kind::error ? Severity::error : Severity::warning,
         {},
         std::string(message.text)});
  }
}

DeviceLog LoggedDevice::take_log() {
  const std::lock_guard lock(mutex_);
  return std::exchange(log_, {});
}

}  // namespace shadergen::tool
