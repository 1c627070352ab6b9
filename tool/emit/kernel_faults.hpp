#pragma once

#include "base/diagnostic.hpp"
#include "compile/library.hpp"

namespace shadergen::tool {

// Gathers kernels that fail in the same way into one error that names them all.
class KernelFaults {
 public:
  // `problem` completes "<kernel> ...".
  void add(const LibraryKernel& kernel, const std::string& problem);
  void report(Diagnostics& to) const;

 private:
  std::vector<std::pair<std::string, std::vector<const LibraryKernel*>>> groups_;
};

}  // namespace shadergen::tool
