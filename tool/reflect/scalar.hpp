#pragma once

#include "shadergen/types.hpp"
#include "spirv/module.hpp"

namespace shadergen::tool::reflection {

// Of a scalar or vector type; otherwise `none`.
Scalar scalar_of(const spirv::Module& module, spirv::Id type);

}  // namespace shadergen::tool::reflection
