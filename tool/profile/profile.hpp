#pragma once

#include <functional>
#include <shadergen/device_info.hpp>

#include "base/diagnostic.hpp"
#include "compile/library.hpp"

// Vulkan Profiles files, as `vulkaninfo --json` writes them and Khronos publishes them.
namespace shadergen::tool {

// The file of that name beside the profile's own, or null.
using SiblingFile = std::function<const Source*(const std::string& file_name)>;

// The least device that keeps the promises of the file's profile `name`, which may be empty if
// there is only one. Where the profile is silent, the Vulkan specification's minimum holds.
DeviceInfo read_profile(const Source& file, std::string name, const SiblingFile& sibling);

// An error for each way in which an op's kernels, with their constants' defaults, would not
// run.
Diagnostics check_library(const Library& library, const DeviceInfo& device);

}  // namespace shadergen::tool
