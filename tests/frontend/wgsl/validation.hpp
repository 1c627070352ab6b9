#pragma once

#include <cstdint>
#include <span>
#include <spirv-tools/libspirv.hpp>
#include <string>

namespace shadergen::tool::wgsl {

// What SPIRV-Tools has against a module for Vulkan 1.1, or "". `standard_layout` stands for the
// device feature behind WGSL's uniform_buffer_standard_layout.
inline std::string validation_fault(std::span<const uint32_t> spirv, bool standard_layout = false) {
  std::string fault;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_1);
  tools.SetMessageConsumer([&](spv_message_level_t level, const char* /*source*/,
                               const spv_position_t& /*position*/, const char* text) {
    if (level <= SPV_MSG_ERROR) fault += text;
  });
  spvtools::ValidatorOptions options;
  options.SetUniformBufferStandardLayout(standard_layout);
  if (!tools.Validate(spirv.data(), spirv.size(), options) && fault.empty()) return "invalid";
  return fault;
}

}  // namespace shadergen::tool::wgsl
