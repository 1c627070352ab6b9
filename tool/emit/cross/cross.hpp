#pragma once

#include "base/diagnostic.hpp"
#include "compile/library.hpp"

namespace shadergen::tool {

enum class CrossLanguage { msl, hlsl };

struct CrossTarget {
  CrossLanguage language;
  const char* kind;  // for --emit, and of its folder
  const char* title;
  const char* ending;

  std::string file_of(const LibraryKernel& kernel) const {
    return fmt::format("{}/{}.{}", kind, kernel.name, ending);
  }
};

inline constexpr CrossTarget kMsl{CrossLanguage::msl, "msl", "MSL", "metal"};
inline constexpr CrossTarget kHlsl{CrossLanguage::hlsl, "hlsl", "HLSL", "hlsl"};

// Where a binding, or the push constants, went in another shading language.
struct CrossSlot {
  std::string name;
  std::string kind;  // MSL's "buffer", "texture" or "sampler", or HLSL's register letter
  uint32_t index = 0;
  uint32_t space = 0;

  friend bool operator==(const CrossSlot&, const CrossSlot&) = default;
};

struct CrossCompiled {
  std::string entry_point;
  std::vector<CrossSlot> slots;
  std::string text;
  std::string failure;  // if not empty, why there is no text
};

// One for each kernel, in the library's order.
std::vector<CrossCompiled> cross_compile(const Library& library, CrossLanguage language,
                                         unsigned jobs);

}  // namespace shadergen::tool
