// What a driver makes of a kernel: its registers, spills and the like.
#pragma once

#include <shadergen/device.hpp>

#include "base/diagnostic.hpp"
#include "execute/dispatch/dispatch.hpp"

namespace shadergen::tool {

// The command can work only in a new process, which starts with these variables.
struct NeedsEnvironment : std::exception {
  std::vector<std::pair<std::string, std::string>> variables;
  Diagnostic if_it_crashes;
};

// A device that compiles for an AMD chip such as "navi21", which need not be present, and runs
// nothing. It must be this process's first device. Throws Error or NeedsEnvironment.
Device compiler_for_amd(const std::string& chip);

// Throws Error if the device gives none.
void require_statistics(const DeviceInfo& device);

// An indented row for each figure. Throws as Device::pipeline_statistics does.
std::string statistics_text(const Device& device, const Dispatch& dispatch);

}  // namespace shadergen::tool
