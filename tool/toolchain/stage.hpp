#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/source.hpp"

namespace shadergen::tool {

// Numbered as VkShaderStageFlagBits.
enum class Stage : uint32_t {
  vertex = 0x1,
  tess_control = 0x2,
  tess_evaluation = 0x4,
  geometry = 0x8,
  fragment = 0x10,
  compute = 0x20,
  task = 0x40,
  mesh = 0x80,
  ray_generation = 0x100,
  any_hit = 0x200,
  closest_hit = 0x400,
  miss = 0x800,
  intersection = 0x1000,
  callable = 0x2000
};

// How glslc spells a stage.
struct StageSpelling {
  Stage stage;
  std::string_view pragma;  // in `#pragma shader_stage(...)`
  std::string_view ending;  // of a file, without the dot
};

std::span<const StageSpelling> stage_spellings();
const StageSpelling& spelling_of(Stage stage);

// From either spelling. Throws Error for any other word.
Stage parse_stage(std::string_view word, const Location& where);

}  // namespace shadergen::tool
