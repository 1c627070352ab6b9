#pragma once

#include <string_view>

// With debug lines, the WGSL compiler gives its bounds guards these names, so that the sanitizer
// can report what they would hide. No identifier can be spelled like them.
namespace shadergen::tool::spirv {

// A UMin of an index, and the last that is in bounds.
inline constexpr std::string_view kClampedIndexName = "guard.clamp";
// A boolean that is false if a texel is out of bounds, and so is not stored.
inline constexpr std::string_view kTexelInsideName = "guard.inside";

}  // namespace shadergen::tool::spirv
