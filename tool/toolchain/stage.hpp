#pragma once

#include <span>
#include <string_view>

#include "base/source.hpp"
#include "shadergen/kernel.hpp"
#include "spirv/grammar.hpp"

namespace shadergen::tool {

// How glslc spells a stage.
struct StageSpelling {
  Stage stage;
  std::string_view pragma;  // in `#pragma shader_stage(...)`
  std::string_view ending;  // of a file, without the dot
};

std::span<const StageSpelling> stage_spellings();
const StageSpelling& spelling_of(Stage stage);

// Throws Error for a model that Vulkan does not have.
Stage stage_of(spirv::ExecutionModel model);

// From either spelling. Throws Error for any other word.
Stage parse_stage(std::string_view word, const Location& where);

}  // namespace shadergen::tool
