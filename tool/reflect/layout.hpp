#pragma once

#include "reflect/interface.hpp"

namespace shadergen::tool::reflection {

// The feature that a block's offsets and strides need beyond Vulkan 1.1's rules, or "".
std::string_view layout_feature(const Field& block, bool is_uniform);

}  // namespace shadergen::tool::reflection
