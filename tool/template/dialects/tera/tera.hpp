#pragma once

#include "template/dialects/dialect.hpp"
#include "template/dialects/semantics.hpp"
#include "template/dialects/tree.hpp"

namespace shadergen::tool::dialect {

// Tera in which an undefined name in a condition is a fault. In Tera itself it is false, which
// would hide a misspelling from an author who never asked for Tera.
extern const Dialect kStrictTera;
extern const Semantics kTeraSemantics;

Block parse_tera(const Source& source);

lang::Builtins tera_functions();
lang::Builtins tera_filters();
lang::Builtins tera_tests();

}  // namespace shadergen::tool::dialect
