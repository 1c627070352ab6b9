#pragma once

#include <string>
#include <vector>

#include "compile/library.hpp"

namespace shadergen::tool {

struct CppOptions {
  bool compress = false;  // NAME.cpp then includes <zstd.h>, and its user links libzstd
  // By default the bytes are in NAME.cpp as assembler text, which GCC and Clang take.
  bool portable = false;  // they are there as literals, which any compiler takes
  bool bin_file = false;  // unless portable, they are in a file that NAME.cpp names
};

// NAME.hpp, NAME.cpp, its .bin if it has one, and under NAME/ a header for each op and a
// copy of the header-only view. Only NAME.cpp is to be compiled, with the output folder on the
// include path. Throws Error for names that collide as C++ identifiers or as file names.
std::vector<OutputFile> emit_cpp(const Library& library, const CppOptions& options);

// The text of NAME.json.
std::string emit_manifest(const Library& library);

// The bytes that NAME.cpp embeds. They start with a LibraryInfo, and need 8-byte alignment.
std::string emit_blob(const Library& library);

}  // namespace shadergen::tool
