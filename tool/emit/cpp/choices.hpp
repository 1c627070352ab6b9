#pragma once

#include "emit/cpp/names.hpp"
#include "emit/cpp/signature.hpp"

namespace shadergen::tool::emission {

// An enum for each axis that needs one, `struct Choice`, and the table `kVariants`.
std::string declare_choices(const LibraryOp& op, const Signatures& signatures, Scope& types);

}  // namespace shadergen::tool::emission
