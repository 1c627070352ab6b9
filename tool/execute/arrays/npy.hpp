#pragma once

#include "execute/arrays/array.hpp"

namespace shadergen::tool {

// Throws an Error with no location, whose text completes "<the file> ...".
Array parse_npy(std::string_view file);
std::string to_npy(const Array& array);

}  // namespace shadergen::tool
