#pragma once

#include "execute/launch/catalogue.hpp"

namespace shadergen::tool {

// A name under `cases` or `derive` that has no effect is most often a misspelt constant, which
// would then keep its default in every case. `kernels` are of the section's op.
Diagnostics unused_names(const TestSpec& section, const std::vector<const BuiltKernel*>& kernels,
                         Catalogue& catalogue);

}  // namespace shadergen::tool
