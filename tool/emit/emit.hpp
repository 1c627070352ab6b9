#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "compile/library.hpp"
#include "platform/bare/file_system.hpp"

namespace shadergen::tool {

struct CppOptions {
  bool compress = false;  // NAME.cpp then includes <zstd.h>, and its user links libzstd
  // By default the bytes are in NAME.cpp as assembler text.
  bool portable = false;  // they are there as literals, which any compiler takes
  bool bin_file = false;  // unless portable, they are in a file that NAME.cpp names
  bool embed_source = false;
};

struct EmitOptions {
  std::set<std::string> kinds{"cpp"};  // of output_kinds()
  CppOptions cpp;
  bool keep_going = false;  // after an error, still give the files of each kernel that has none
  std::string symbols;      // for C: two patterns, as "{}_data,{}_len"; empty for the usual ones
  fs::path folder;          // where the files will go
};

struct OutputFile {
  std::string path;  // relative to the output folder
  std::string bytes;
};

struct Outputs {
  std::vector<OutputFile> files;  // the first is the depfile's target
  Diagnostics messages;           // errors about kernels that have no file of some kind
  // After an error under `keep_going`, the folders that `files` bring up to date. The rest of an
  // earlier build stays.
  std::vector<std::string> partial_folders;
};

std::vector<std::string> output_kinds();

// `has_failed` says that an earlier stage had an error, so that the library may lack kernels.
// Throws Error for names that collide as C++ identifiers or as file names.
Outputs emit(const Library& library, const EmitOptions& options, bool has_failed, unsigned jobs);

}  // namespace shadergen::tool
