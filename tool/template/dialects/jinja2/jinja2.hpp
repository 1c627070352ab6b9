#pragma once

#include "template/dialects/dialect.hpp"
#include "template/dialects/semantics.hpp"
#include "template/dialects/tree.hpp"

namespace shadergen::tool::dialect {

extern const Semantics kJinjaSemantics;

Block parse_jinja(const Source& source);
// Puts `declare` nodes where Jinja's scoping has them.
void declare_jinja_frames(Block& file);

lang::Builtins jinja_filters();
lang::Builtins jinja_tests();

}  // namespace shadergen::tool::dialect
