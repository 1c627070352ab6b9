#pragma once

#include <functional>
#include <string_view>

#include "base/source.hpp"
#include "spirv/words.hpp"

namespace shadergen::tool {

// Where a line of a file that the module names was written.
using LineOrigin = std::function<Position(std::string_view file, uint32_t line)>;

// Points the module's debug lines at those places, and embeds their files in place of its own.
Words relocate_lines(const Words& module, const LineOrigin& origin_of);

}  // namespace shadergen::tool
