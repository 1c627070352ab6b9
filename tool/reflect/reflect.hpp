#pragma once

#include <cstdint>
#include <span>

#include "reflect/interface.hpp"
#include "spirv/source_facts.hpp"

namespace shadergen::tool {

// Names and declarations come from `unoptimized`, so that they do not depend on what the optimiser
// drops. Use, access, shared memory and needed features come from `optimized`, the module that
// ships. Both must be valid. Throws an Error with no location for a module whose bindings a
// host could not supply.
Interface reflect(std::span<const uint32_t> unoptimized, std::span<const uint32_t> optimized,
                  const SourceFacts& source);

}  // namespace shadergen::tool
