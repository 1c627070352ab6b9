#pragma once

#include <shadergen/device_info.hpp>

#include "compile/library.hpp"

// The text of `shadergen inspect` and `shadergen devices`.
namespace shadergen::tool {

std::string describe(const LibraryKernel& kernel);
std::string describe(const DeviceInfo& device);

}  // namespace shadergen::tool
