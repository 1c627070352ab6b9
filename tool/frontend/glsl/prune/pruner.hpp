#pragma once

#include "base/hash.hpp"
#include "base/memo.hpp"
#include "frontend/glsl/glsl.hpp"
#include "frontend/glsl/prune/segments.hpp"

namespace shadergen::tool {

// glslang reads a dead branch or a comment almost as slowly as code, and reads each header again
// for every variant. This reads a header once, and leaves glslang only what a variant uses. Works
// on any number of threads.
class GlslPruner {
 public:
  // One text with the headers in it, and without comments, dead branches and unused macros. If it
  // compiles with no message, the module is that of `text` without debug information. Its lines
  // mean nothing, so messages must come from compiling `text`. Nothing for a text that only the
  // compiler can preprocess. Calls `includer` as the compiler would, and lets its Error through.
  std::optional<std::string> prune(std::string_view text, const Includer& includer);

 private:
  Memo<Hash, std::unique_ptr<const prune::SegmentedText>> headers_;
};

}  // namespace shadergen::tool
