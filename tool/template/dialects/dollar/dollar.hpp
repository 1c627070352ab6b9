#pragma once

#include "template/dialects/dialect.hpp"
#include "template/dialects/tree.hpp"

namespace shadergen::tool::dialect {

Block parse_dollar(const Source& source);

// The helper functions, type tables and counters, as Dialect::helpers describes.
lang::ScopePtr dollar_helpers(Language language, const NameSet& names);

}  // namespace shadergen::tool::dialect
