#include "execute/dispatch/device_executor.hpp"

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "execute/dispatch/device_workload.hpp"
#include "platform/parallel.hpp"

namespace shadergen::tool {

Device& DeviceExecutor::open() {
  if (device_) return *device_;
  if (!options_.on_message) options_.on_message = [this](const Message& message) { log(message); };
  Device& device = device_.emplace(options_);
  if (options_.shader_print) {
    // The layer warns of the settings that printing makes it change.
    const std::lock_guard lock(mutex_);
    std::erase_if(messages_,
                  [](const Diagnostic& message) { return message.severity != Severity::error; });
  }
  return device;
}

Device& DeviceExecutor::open_for(Kernel kernel) {
  const bool prints =
      bytes_of(kernel.spirv()).find("NonSemantic.DebugPrintf") != std::string_view::npos;
  if (std::exchange(options_.shader_print, prints) != prints) close();
  return open();
}

void DeviceExecutor::prepare(const std::vector<Dispatch>& dispatches,
                             const std::function<void()>& on_pipeline) {
  Device& device = open();
  parallel_for(dispatches.size(), jobs_, [&](size_t i) {
    try {
      device.prepare(dispatches[i].info(), dispatches[i].arguments().call().constants);
    } catch (const shadergen::Error&) {  // NOLINT(bugprone-empty-catch): `run` meets it again
    }
    on_pipeline();
  });
}

RunOutput DeviceExecutor::run(const Workload& workload) {
  Device& device = open_for(workload.dispatches.back().info());
  DeviceWorkload loaded(device, workload);
  RunOutput output{.seconds = loaded.run()};
  for (const SharedArray& array : arrays_of(workload.dispatches)) {
    ArrayResult& result = output.arrays[array];
    result.overrun = loaded.on_device(array).overrun(device);
    if (std::ranges::count(workload.wanted, array) != 0)
      result.values = loaded.on_device(array).download(device);
  }
  output.messages = take_messages();
  const std::lock_guard lock(mutex_);
  output.printed = std::exchange(printed_, {});
  return output;
}

void DeviceExecutor::log(const Message& message) {
  const std::lock_guard lock(mutex_);
  if (message.kind == Message::Kind::shader_print) {
    (printed_ += message.text) += '\n';
  } else {
    messages_.push_back({message.kind == Message::Kind::error ? Severity::error : Severity::warning,
                         {},
                         std::string(message.text)});
  }
}

Diagnostics DeviceExecutor::take_messages() {
  const std::lock_guard lock(mutex_);
  return std::exchange(messages_, {});
}

}  // namespace shadergen::tool
