#pragma once

#include <fmt/format.h>
#include <spirv-tools/libspirv.h>

#include "toolchain/options.hpp"

namespace shadergen::tool {

inline spv_target_env environment_for(const CompileOptions& options) {
  if (options.vulkan_minor == 1 && options.spirv_minor == 4) return SPV_ENV_VULKAN_1_1_SPIRV_1_4;
  spv_target_env env{};
  spvParseTargetEnv(fmt::format("vulkan1.{}", options.vulkan_minor).c_str(), &env);
  return env;
}

}  // namespace shadergen::tool
