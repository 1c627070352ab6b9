#pragma once

#include "emit/emit.hpp"

namespace shadergen::tool::emission {

// Defines `symbol`, an object of these bytes with 8-byte alignment, in C++17 for any compiler.
std::string as_literals(std::string_view bytes, std::string_view symbol);

// The same for GCC and Clang, which take the bytes from a file: the name of the `source` that holds
// this text, and then `ending`.
std::string as_included(std::string_view bytes, std::string_view symbol, std::string_view source,
                        std::string_view ending);

// NAME.cpp, which defines `library()`, and its .bin file if it needs one.
std::vector<OutputFile> embed(const Library& library, std::string blob, const CppOptions& options);

}  // namespace shadergen::tool::emission
