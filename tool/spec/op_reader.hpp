#pragma once

#include "spec/spec.hpp"

namespace shadergen::tool::spec {

// Reads one op of a spec, and multiplies its axes out into variants. `combinations` counts the
// variants of the whole spec, with those that `where` drops. Throws Error.
Op read_op(const YamlEntry& entry, const lang::Bindings& overrides, Overriding overriding,
           size_t& combinations, lang::Budget& budget);

}  // namespace shadergen::tool::spec
