#pragma once

#include <vector>

#include "shadergen/kernel.hpp"

namespace shadergen::detail {

// From SPIR-V 1.4 on, an entry point may list bindings that its code does not use, and Vulkan then
// wants a descriptor for each. This gives the kernel's module without them in that list, or nothing
// if the module will do as it is.
std::vector<std::uint32_t> without_unused_bindings(const KernelInfo& kernel);

}  // namespace shadergen::detail
