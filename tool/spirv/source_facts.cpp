#include "spirv/source_facts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace shadergen::tool {

std::string SourceFacts::text() const {
  return fmt::format("required={} derived={} element={} raised={}", required_constants,
                     derived_constants, unsized_arrays_need_element, array_lengths_raised_to_one);
}

}  // namespace shadergen::tool
