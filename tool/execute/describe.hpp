#pragma once

#include <shadergen/device.hpp>

#include "compile/library.hpp"

// Text for people.
namespace shadergen::tool {

std::string describe(const LibraryKernel& kernel);
std::string describe(const DeviceInfo& device);

}  // namespace shadergen::tool
