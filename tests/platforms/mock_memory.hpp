// The mock driver's memory. What is cached is not coherent, as on Mali: the host gets a copy of it,
// which only a flush writes back and only an invalidation fills.
//
// $SHADERGEN_MOCK_MEMORY says which type comes first, and so holds ordinary buffers: `coherent`,
// which is the default, `cached`, or `unmapped`, as on a discrete GPU.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

namespace shadergen::mock {

// The function that stands in for lavapipe's of that name, or else lavapipe's own.
PFN_vkVoidFunction with_mocked_memory(std::string_view name, PFN_vkVoidFunction function);

}  // namespace shadergen::mock
