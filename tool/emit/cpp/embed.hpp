#pragma once

#include "emit/emit.hpp"

namespace shadergen::tool::emission {

// Defines `symbol`, an object of these bytes with 8-byte alignment, in C++17 for any compiler.
std::string as_literals(std::string_view bytes, std::string_view symbol);

// The same for GCC and Clang, as assembler text, which they compile several times faster. It is
// also C, in which only the assembler knows `symbol`.
std::string as_assembly(std::string_view bytes, std::string_view symbol, bool for_c = false);

// The same, but the bytes go into a file beside `source`, which is added to `files`.
std::string as_bin_file(std::string bytes, std::string_view symbol, const std::string& source,
                        std::vector<OutputFile>& files);

// For an array of unsigned char in C or C++, which may get one more byte.
std::string array_initializer(std::string_view bytes);

// NAME.cpp, which defines `library()`, and its .bin file if it needs one.
std::vector<OutputFile> embed(const Library& library, std::string tables,
                              const CppOptions& options);

}  // namespace shadergen::tool::emission
