#pragma once

#include "emit/cpp/signature.hpp"

namespace shadergen::tool::emission {

// The namespace of the library's op at `index`, with all that it declares.
std::string declare_op(const Library& library, size_t index, const Signatures& signatures);

}  // namespace shadergen::tool::emission
