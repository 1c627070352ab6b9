#pragma once

#include <optional>
#include <vector>

#include "base/memo.hpp"
#include "project/directives.hpp"
#include "project/project.hpp"

// Which files a shader reads, and in which dialects.
namespace shadergen::tool {

inline constexpr size_t kMaxIncludes = 10'000;  // by one kernel

// The file that `from` includes as `name`, or null. Without a `from`, only the search path counts.
const Source* find_include(Workspace& workspace, const Template& owner, const Source* from,
                           std::string_view name);

// Null if `header` is an ordinary file.
const HeaderVariant* header_variant(const Template& owner, const Source& header);

// The dialect that the spec, --dialect or the file's ending names, in that order.
std::optional<Dialect> named_dialect(const Request& request, const Template& owner,
                                     const Source& file);

// Of the op's shader or one of its headers. Throws Error if that is unclear.
Dialect dialect_of(Context& context, const Template& owner, const Source& file,
                   const lang::Bindings& params);

// The files that any variant of an op could read, found without expanding one.
struct Reachable {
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
  explicit IncludeGraph(Context& context) : context_(context) {}

  Reachable from(const Template& owner, const Source& first);

 private:
  Context& context_;
  Memo<const Source*, std::vector<IncludeLine>> lines_;
};

}  // namespace shadergen::tool
