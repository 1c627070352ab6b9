#pragma once

#include "emit/emit.hpp"

namespace shadergen::tool::emission {

// What NAME.h calls one kernel's bytes and their number.
struct CKernel {
  const LibraryKernel* kernel;
  std::string data;
  std::string length;
};

// Everything that NAME.h declares.
struct CSymbols {
  std::string type;
  std::string table;
  std::string count;
  std::string guard;
  std::vector<CKernel> kernels;  // in strcmp's order of their names
};

// `patterns` is as check_symbol_patterns wants it, or empty. Throws Error if two symbols are the
// same, or C has another use for one.
CSymbols symbols_of(const Library& library, std::string_view patterns);

// Throws Error unless it is like "{}_data,{}_len".
void check_symbol_patterns(std::string_view patterns);

}  // namespace shadergen::tool::emission
