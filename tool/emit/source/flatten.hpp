#pragma once

#include "compile/library.hpp"

namespace shadergen::tool {

// A kernel's text with the headers that it used in place of their `#include` lines.
std::string flattened(const SourceUnits& units);

}  // namespace shadergen::tool
