#pragma once

#include <set>
#include <string>

namespace shadergen::tool {

// A rule that Make, Ninja and CMake all read. Throws Error for a path that no depfile can hold.
std::string depfile_text(const std::string& target, const std::set<std::string>& dependencies);

}  // namespace shadergen::tool
