#include <CLI/CLI.hpp>
#include <shadergen/device.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "describe/describe.hpp"

namespace shadergen::cli {

CLI::Option* add_device_flag(CLI::App& command, std::string& device) {
  return command
      .add_option("--device", device,
                  "An index, or a part of a name (default: $SHADERGEN_DEVICE, else the best)")
      ->type_name("DEVICE");
}

Action declare_devices(CLI::App& command) {
  const auto options = std::make_shared<DeviceOptions>();
  command.description("Print the Vulkan devices, their limits and features, and which is chosen");
  add_device_flag(command, options->device);

  return [options] {
    std::string text;
    for (const DeviceInfo& device : list_devices(*options)) {
      text += (text.empty() ? "" : "\n") + tool::describe(device);
    }
    print(text);
    return kDone;
  };
}

}  // namespace shadergen::cli
