#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shadergen::tool::prune {

// One directive, one plain struct, or all the code between those.
struct Segment {
  enum class Kind {
    code,  // or a directive that only the compiler acts on, such as #extension
    plain_struct,
    if_,  // also #ifdef and #ifndef
    elif,
    else_,
    endif,
    define,
    undef,
    include,
    unusual,  // malformed, or with an effect on other directives
  };

  Kind kind = Kind::code;
  std::string_view text;  // whole lines
  std::string_view name;  // of the macro; or of the header, with its opening mark
  // A directive's condition, or a macro's parameters and body, or a struct. For code, each of its
  // names once.
  std::vector<std::string_view> tokens;
  bool function_like = false;
  size_t next_branch = 0;  // the #elif, #else or #endif that ends this branch
};

// A file without its comments and its runs of white space.
struct SegmentedText {
  std::string text;
  std::vector<Segment> segments;
};

// Null if its conditionals do not nest, or if only the compiler can say where a comment or a string
// ends.
std::unique_ptr<const SegmentedText> segment(std::string_view text);

}  // namespace shadergen::tool::prune
