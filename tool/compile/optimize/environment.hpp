#pragma once

#include <fmt/format.h>
#include <spirv-tools/libspirv.h>

#include "toolchain/options.hpp"

namespace shadergen::tool {

inline spv_target_env environment_for(const CompileOptions& options) {
  spv_target_env env{};
  spvParseTargetEnv(fmt::format("vulkan1.{}", options.vulkan_minor).c_str(), &env);
  return env;
}

}  // namespace shadergen::tool
