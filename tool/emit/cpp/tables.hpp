#pragma once

#include <string>

#include "compile/library.hpp"

namespace shadergen::tool {

// The bytes that NAME.cpp embeds. They start with a LibraryInfo, and need 8-byte alignment.
std::string kernel_tables(const Library& library);

inline const LibraryInfo& library_in(const std::string& tables) {
  return *reinterpret_cast<const LibraryInfo*>(tables.data());
}

}  // namespace shadergen::tool
