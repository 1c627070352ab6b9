#pragma once

#include "reflect/resources.hpp"

namespace shadergen::tool::reflection {

// One Binding for each set and number, which asks for what the code needs of all the variables
// there. Throws an Error if they differ in kind.
std::vector<Binding> merge_aliases(const spirv::Module& module, Resources resources,
                                   StepBuilder& sizes);

}  // namespace shadergen::tool::reflection
