#pragma once

#include "frontend/glsl/prune/condition.hpp"

// A header often declares a struct for each data type, of which a variant uses one. A *plain*
// struct has only built-in numbers and arrays of them, so whether it is valid depends on little
// else.
namespace shadergen::tool::prune {

// Of `struct NAME { TYPE MEMBER; TYPE MEMBER[SIZE]; };`.
bool is_plain_struct(std::span<const std::string_view> tokens);

// Adds the definitions of the macros in its sizes. False if anything else could change its meaning.
bool add_struct_macros(std::span<const std::string_view> tokens, const Macros& macros,
                       std::string& definitions);

}  // namespace shadergen::tool::prune
