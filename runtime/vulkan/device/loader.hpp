// Where each system keeps Vulkan, and what its user installs to get it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

namespace shadergen::detail {

// `given`, or if that is null, the function of the system's Vulkan loader.
PFN_vkGetInstanceProcAddr entry_point_or_loader(PFN_vkGetInstanceProcAddr given);

[[noreturn]] void fail_without_driver(std::string_view problem);
[[noreturn]] void fail_without_layer(std::string_view layer);

}  // namespace shadergen::detail
