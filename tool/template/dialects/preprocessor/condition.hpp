#pragma once

#include "template/dialects/preprocessor/tokens.hpp"

namespace shadergen::tool::preprocessor {

// Evaluates the expression of an `#if`, whose macros have been expanded, in 64-bit signed integers.
// Throws an Error with no location.
bool condition_holds(TokenSpan expression);

}  // namespace shadergen::tool::preprocessor
