#pragma once

#include <optional>
#include <vector>

#include "base/memo.hpp"
#include "project/directives.hpp"
#include "project/loader.hpp"

// Which files a shader reads.
namespace shadergen::tool {

inline constexpr size_t kMaxIncludes = 10'000;  // by one kernel

// The files that any variant of an op could read, found without expanding one.
struct ReachableFiles {
  struct File {
    const Source* source = nullptr;
    const Outline* outline = nullptr;  // null for a plain file
    bool by_tag = false;               // a template's tag takes it in, not `#include`
  };

  std::vector<File> files;  // first the one that the search began at
  bool complete = true;     // no include's name is computed, and no file is unreadable
};

// Works on any number of threads. Faults are left for the expansion and the compiler to report.
class IncludeGraph {
 public:
  explicit IncludeGraph(TemplateLoader& loader) : loader_(loader) {}

  ReachableFiles from(const Template& owner, const Source& first);

 private:
  TemplateLoader& loader_;
  Memo<const Source*, std::vector<IncludeLine>> lines_;
};

}  // namespace shadergen::tool
