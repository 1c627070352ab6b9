// Where a shader can store 8- or 16-bit numbers but not compute with them, glslang folds a
// constructor from another kind of constant, such as `float16_t(3)`, to an arbitrary value. It is
// right when the constant has the same kind already, as in `float16_t(float(3))`.
#pragma once

#include <string>
#include <string_view>

#include "spirv/words.hpp"

namespace shadergen::tool {

// The bits of each constant that an unoptimised module converts to another width. Only such a
// constructor gives one.
Words converted_constants(spirv::WordSpan module);

// The text, which has been preprocessed, with each such constructor in that second form.
std::string with_wide_constructors(std::string_view text);

}  // namespace shadergen::tool
