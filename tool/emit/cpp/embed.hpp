#pragma once

#include "emit/emit.hpp"

namespace shadergen::tool::emission {

// Defines `symbol`, an object of these bytes with 8-byte alignment, in C++17 for any compiler.
std::string as_literals(std::string_view bytes, std::string_view symbol);

// The same for GCC and Clang, as assembler text, which they compile several times faster.
std::string as_assembly(std::string_view bytes, std::string_view symbol);

// NAME.cpp, which defines `library()`, and its .bin file if it needs one.
std::vector<OutputFile> embed(const Library& library, std::string tables,
                              const CppOptions& options);

}  // namespace shadergen::tool::emission
