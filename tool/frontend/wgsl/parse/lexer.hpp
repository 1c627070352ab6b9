#pragma once

#include <string>
#include <vector>

#include "frontend/wgsl/ast/number.hpp"
#include "frontend/wgsl/ast/symbols.hpp"
#include "frontend/wgsl/ast/token.hpp"

namespace shadergen::tool::wgsl {

struct Tokens {
  std::vector<Token> tokens;  // the last is Tok::end
  std::vector<Literal> literals;
};

// Also tells template lists from comparisons. A fault becomes an invalid token, which the parser
// reports when it gets there.
Tokens lex(const std::string& text, Symbols& symbols);

}  // namespace shadergen::tool::wgsl
