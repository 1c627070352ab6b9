#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/source.hpp"
#include "spirv/words.hpp"
#include "toolchain/stage.hpp"

namespace shadergen::tool {

enum class Optimization {
  automatic,    // passes only for the modules where they pay
  none,         // -O0
  tuned,        // -O1
  performance,  // -O2
  size,         // -Os
};

struct CompileOptions {
  Optimization optimization = Optimization::automatic;
  uint32_t vulkan_minor = 1;
  bool debug = false;    // keep names and lines
  bool trusted = false;  // WGSL without index clamps and zeroed workgroup memory
  bool warnings_are_errors = false;
  Stage stage = Stage::compute;
  // Otherwise a GLSL `#pragma shader_stage` wins, and WGSL gives its entry points of every stage.
  bool stage_is_forced = false;
  // Only a recorded call of glslc sets these.
  std::optional<uint32_t> spirv_minor;  // in place of the Vulkan version's own
  bool hides_warnings = false;

  // Differs wherever the options do.
  std::string text() const;
};

// From "auto", "0", "1", "2" or "s". Throws Error for anything else.
Optimization parse_optimization(std::string_view level);
std::string_view level_name(Optimization level);

// From "1.3" or "vulkan1.3". Throws Error for a version that the linked toolchain does not know.
uint32_t parse_vulkan_minor(std::string_view version, const Location& where);

// The versions of the linked shaderc, glslang and SPIRV-Tools.
const std::string& toolchain_version();

}  // namespace shadergen::tool
