#pragma once

#include "execute/arrays/array.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {

// Throws an Error with no location, whose text completes "<the file> ...".
Array parse_npy(std::string_view file);
// The same for a file.
Array read_npy(const fs::path& path);
// NumPy has no bfloat16, so that is written as plain bytes.
std::string to_npy(const Array& array);

}  // namespace shadergen::tool
