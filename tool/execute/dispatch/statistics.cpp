#include "execute/dispatch/statistics.hpp"

#include "base/text.hpp"
#include "platform/driver_crash.hpp"
#include "platform/process.hpp"

namespace shadergen::tool {

// Mesa 25.0 pretends to have the chip that a variable names. Mesa 26.2 needs a library that stands
// in for the operating system's driver. Either aborts on a name that it does not know.
Device compiler_for_amd(const std::string& chip) {
  constexpr std::string_view kShim = "libamdgpu_noop_drm_shim.so";
  constexpr const char* kAdvice =
      "give the name of a chip that this Mesa knows, such as polaris10, vega10, navi10 or navi21";
  set_environment_variable("RADV_FORCE_FAMILY", chip);
  const DriverCrashReport crash_report(fmt::format("--gpu {}", chip), kAdvice);
  try {
    return Device({.device = "RADV " + chip});
  } catch (const shadergen::Error& error) {
    const std::string lack = fmt::format(
        "--gpu needs Mesa's driver RADV, which VK_DRIVER_FILES must not hide, and for a newer Mesa "
        "its drm-shim; Debian has them in mesa-vulkan-drivers and mesa-drm-shim. Here, {}",
        error.what());
    if (environment_variable("AMDGPU_GPU_ID") == chip) fail(Location{}, "{}", lack);
    NeedsEnvironment again;
    again.variables = {
        {"LD_PRELOAD", fmt::format("{} {}", environment_variable("LD_PRELOAD"), kShim)},
        {"AMDGPU_GPU_ID", chip}};
    again.if_it_crashes = {.text = fmt::format("Mesa's drm-shim crashed on --gpu {}", chip),
                           .notes = {{.text = kAdvice}, {.text = lack}}};
    throw std::move(again);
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
