#include "execute/dispatch/statistics.hpp"

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "platform/driver_crash.hpp"
#include "platform/process.hpp"

namespace shadergen::tool {

Device compiler_for_amd(const std::string& chip) {
  set_environment_variable("RADV_FORCE_FAMILY", chip);
  // RADV aborts on a name that it does not know.
  const DriverCrashReport crash_report(
      fmt::format("--gpu {}", chip),
      "give the name of a chip that this Mesa knows, such as polaris10, vega10, navi10 or navi21");
  try {
    return Device({.device = "RADV " + chip});
  } catch (const shadergen::Error& error) {
    fail(Location{},
         "--gpu needs Mesa's driver RADV, which VK_DRIVER_FILES must not hide; Debian and Ubuntu "
         "have it in mesa-vulkan-drivers. Here, {}",
         error.what());
  }
}

void require_statistics(const DeviceInfo& device) {
  if (device.has("pipelineExecutableInfo")) return;
  fail(Location{}, "{} gives no statistics; choose a GPU, or try 'inspect --stats --gpu navi21'",
       device.name);
}

std::string statistics_text(const Device& device, const Dispatch& dispatch) {
  std::string text =
      fmt::format("  {:<16}{}, {}\n", "statistics", device.info().name, device.info().driver);
  for (const auto& [name, numbers] : dispatch.values) {
    if (const ConstantInfo* constant = constant_named(dispatch.info(), name))
      text += fmt::format("  {:<16}with {} = {}\n", "", constant->name.view(), numbers.at(0).real);
  }
  for (const auto& [name, description, value] :
       device.pipeline_statistics(dispatch.info(), dispatch.arguments().call().constants)) {
    if (mentions(to_lower(name), "hash")) continue;
    text += fmt::format("    {:<22} {:>8}  {}\n", name, value, description);
  }
  return text;
}

}  // namespace shadergen::tool
