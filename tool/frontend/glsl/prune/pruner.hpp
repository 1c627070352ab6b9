#pragma once

#include <unordered_set>

#include "base/hash.hpp"
#include "base/memo.hpp"
#include "frontend/glsl/glsl.hpp"
#include "frontend/glsl/prune/segments.hpp"

namespace shadergen::tool {

struct PrunedText {
  // It can be left out once the compiler has accepted one with its key.
  struct UnusedStruct {
    size_t offset;
    size_t size;
    Hash key;
  };

  std::string
      text;  // with the headers in it, and without comments, dead branches and unused macros
  std::vector<UnusedStruct> unused_structs;
};

// glslang reads a dead branch or a comment almost as slowly as code, and reads each header again
// for every variant. This reads a header once, and leaves glslang only what a variant uses. Works
// on any number of threads.
class GlslPruner {
 public:
  // Nothing for a text that only the compiler can preprocess. Calls `includer` as the compiler
  // would, and lets its Error through.
  std::optional<PrunedText> prune(std::string_view text, const Includer& includer);

  // The module of the whole text, for options without debug information. Empty if the compiler has
  // anything to say: the pruned text's lines mean nothing, so messages must come from the whole
  // one.
  Words compile(const PrunedText& pruned, const CompileOptions& options);

 private:
  Memo<Hash, std::unique_ptr<const prune::SegmentedText>> shared_texts_;
  std::mutex mutex_;
  std::unordered_set<Hash> valid_structs_;
};

}  // namespace shadergen::tool
