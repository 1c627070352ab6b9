#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "template/lang/budget.hpp"

namespace shadergen::tool::preprocessor {

enum class TokenKind : uint8_t {
  space,  // blanks or a comment, which may span lines
  newline,
  name,
  number,
  quoted,
  mark,  // an operator, or any other character
};

struct Token {
  std::string_view text;
  TokenKind kind = TokenKind::space;
  bool is_final = false;  // a macro's name that was met within that macro, and so stays

  bool is_blank() const { return kind <= TokenKind::newline; }
  bool is(std::string_view mark) const { return kind == TokenKind::mark && text == mark; }
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

// Every byte of WGSL text is in one token. A backslash that ends a directive's line is a space.
Tokens tokenize(std::string_view text, lang::Budget& budget);

TokenSpan trim_blanks(TokenSpan tokens);
// Takes the first token that is not blank off `tokens`. An empty one if there is none.
Token take(TokenSpan& tokens);

// Whether two texts would run together into another token, as "-" and "-1" do.
bool would_merge(std::string_view left, std::string_view right);

}  // namespace shadergen::tool::preprocessor
