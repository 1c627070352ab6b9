#pragma once

#include "emit/cpp/signature.hpp"

namespace shadergen::tool::emission {

std::string tables_of(const Library& library, const std::vector<Signatures>& signatures,
                      bool with_source);

}  // namespace shadergen::tool::emission
