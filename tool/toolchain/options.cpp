#include "toolchain/options.hpp"

#include <glslang/Public/ShaderLang.h>
#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace shadergen::tool {
namespace {

constexpr std::array<std::string_view, 5> kLevels{"auto", "0", "1", "2", "s"};  // by Optimization

}  // namespace

std::string CompileOptions::text() const {
  return fmt::format("-O{} vulkan1.{} debug={} trusted={} werror={} stage={} forced={}{}{}",
                     level_name(optimization), vulkan_minor, debug, trusted, warnings_are_errors,
                     spelling_of(stage).ending, stage_is_forced,
                     spirv_minor ? fmt::format(" spv1.{}", *spirv_minor) : "",
                     hides_warnings ? " -w" : "");
}

std::string_view level_name(Optimization level) { return kLevels[static_cast<size_t>(level)]; }

Optimization parse_optimization(std::string_view level) {
  const auto found = std::ranges::find(kLevels, level);
  if (found == kLevels.end()) fail(Location{}, "the levels are auto, 0, 1, 2 and s");
  return static_cast<Optimization>(found - kLevels.begin());
}

uint32_t parse_vulkan_minor(std::string_view version, const Location& where) {
  const std::string_view number = version.substr(version.starts_with("vulkan") ? 6 : 0);
  spv_target_env env{};
  if (number.size() != 3 || !number.starts_with("1.") || !is_digit(number[2]) ||
      !spvParseTargetEnv(fmt::format("vulkan{}", number).c_str(), &env)) {
    fail(where, "'{}' is not a Vulkan version known to {}", version, toolchain_version());
  }
  return static_cast<uint32_t>(number[2] - '0');
}

const std::string& toolchain_version() {
  static const std::string text = [] {
    const glslang::Version front_end = glslang::GetVersion();
    return fmt::format("shaderc {}, glslang {}.{}.{}, SPIRV-Tools {}", SHADERGEN_SHADERC_VERSION,
                       front_end.major, front_end.minor, front_end.patch,
                       spvSoftwareVersionString());
  }();
  return text;
}

}  // namespace shadergen::tool
