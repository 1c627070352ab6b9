#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shadergen::tool {

// What a front end knows about a module that SPIR-V cannot hold. Reflection takes it beside the
// words. GLSL has the defaults.
struct SourceFacts {
  // The SpecIds of the constants that have no default, so that the host must set them.
  std::vector<uint32_t> required_constants;
  // The SpecIds of those whose default is computed from other constants.
  std::vector<uint32_t> derived_constants;
  // An array that is sized at run time must have an element, as indices are clamped into it.
  bool unsized_arrays_need_element = false;
  // Each array length that a constant sets is wrapped in max(length, 1), to keep the module valid
  // whatever the defaults.
  bool array_lengths_raised_to_one = false;

  // Differs wherever the facts do.
  std::string text() const;
};

}  // namespace shadergen::tool
