#pragma once

#include <string>
#include <vector>

namespace shadergen::tool {

// A rule that Make, Ninja and CMake all read. Throws Error for a path that no depfile can hold.
std::string depfile_text(const std::string& target, const std::vector<std::string>& dependencies);

}  // namespace shadergen::tool
