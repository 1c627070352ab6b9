#pragma once

#include <functional>

#include "template/dialects/expansion.hpp"
#include "template/dialects/semantics.hpp"
#include "template/dialects/tree.hpp"

namespace shadergen::tool::dialect {

// The tree of the file that `from` includes as `name`, or null if there is no such file.
using LoadTree = std::function<const Block*(std::string_view name, const Source& from)>;

// Runs a tree, whatever dialect it was written in. `context` holds the parameters.
Expansion render(const Block& tree, const Semantics& semantics, const lang::ScopePtr& context,
                 const LoadTree& load);

}  // namespace shadergen::tool::dialect
