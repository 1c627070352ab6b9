#pragma once

#include <string>
#include <vector>

#include "wgsl/number.hpp"
#include "wgsl/symbols.hpp"
#include "wgsl/token.hpp"

namespace shadergen::tool::wgsl {

struct Tokens {
  std::vector<Token> tokens;  // the last is Tok::end
  std::vector<Literal> literals;
};

// Also tells template lists from comparisons. A fault becomes an invalid token, which the parser
// reports when it gets there.
Tokens lex(const std::string& text, Symbols& symbols);

}  // namespace shadergen::tool::wgsl
