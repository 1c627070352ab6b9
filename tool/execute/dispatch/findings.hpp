#pragma once

#include <map>

#include "compile/library.hpp"
#include "sanitize/sanitize.hpp"

namespace shadergen::tool {

// A module's debug lines name files without their folders. These give them back, from the files
// that went into the kernel or, failing that, into another of the library's.
Location with_folder(Location where, const LibraryKernel& kernel, const Library& library);
Diagnostic finding_diagnostic(const sanitize::Finding& finding, const LibraryKernel& kernel,
                              const Library& library);

// The sanitizer's findings over many runs, one for each place.
class FindingLog {
 public:
  // `notes` say which run it was. They are kept for the first at each place.
  void add(const std::string& key, Diagnostic finding, const std::string& kernel,
           const std::vector<Note>& notes);
  Diagnostics diagnostics() const;

 private:
  struct Entry {
    Diagnostic first;
    std::vector<std::string> kernels;
  };

  std::vector<Entry> entries_;
  std::map<std::pair<std::string, std::string>, size_t> by_place_;
};

}  // namespace shadergen::tool
