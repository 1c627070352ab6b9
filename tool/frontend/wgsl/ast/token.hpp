#pragma once

#include <cstdint>
#include <string_view>

namespace shadergen::tool::wgsl {

// clang-format off
enum class Tok : uint8_t {
  end, invalid, name, reserved, number,
  // Keywords.
  alias, break_, case_, const_, const_assert, continue_, continuing, default_, diagnostic, discard,
  else_, enable, false_, fn, for_, if_, let, loop, override, requires_, return_, struct_, switch_,
  true_, var, while_,
  // The operators that a compound assignment can use.
  plus, minus, star, slash, percent, ampersand, bar, caret, shift_left, shift_right,
  // Comparisons.
  equal, not_equal, less, greater, less_equal, greater_equal,
  and_, or_, bang, tilde, increment, decrement, assign, compound_assign, arrow, at, colon, comma,
  dot, semicolon, underscore, open_paren, close_paren, open_bracket, close_bracket, open_brace,
  close_brace, open_template, close_template,
};

inline constexpr std::string_view kTokenSpellings[] = {
  "", "", "", "", "",
  "alias", "break", "case", "const", "const_assert", "continue", "continuing", "default",
  "diagnostic", "discard", "else", "enable", "false", "fn", "for", "if", "let", "loop", "override",
  "requires", "return", "struct", "switch", "true", "var", "while",
  "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>",
  "==", "!=", "<", ">", "<=", ">=",
  "&&", "||", "!", "~", "++", "--", "=", "", "->", "@", ":", ",",
  ".", ";", "_", "(", ")", "[", "]", "{",
  "}", "<", ">",
};
// clang-format on
static_assert(std::size(kTokenSpellings) == static_cast<size_t>(Tok::close_template) + 1);

constexpr std::string_view spell(Tok kind) { return kTokenSpellings[static_cast<size_t>(kind)]; }
constexpr bool is_keyword(Tok t) { return t >= Tok::alias && t <= Tok::while_; }
constexpr bool is_arithmetic(Tok t) { return t >= Tok::plus && t <= Tok::percent; }
constexpr bool is_bitwise(Tok t) { return t >= Tok::ampersand && t <= Tok::caret; }
constexpr bool is_shift(Tok t) { return t == Tok::shift_left || t == Tok::shift_right; }
constexpr bool is_comparison(Tok t) { return t >= Tok::equal && t <= Tok::greater_equal; }
constexpr bool is_short_circuit(Tok t) { return t == Tok::and_ || t == Tok::or_; }

struct Token {
  Tok kind = Tok::end;
  Tok op = Tok::end;  // of a compound assignment
  uint32_t offset = 0;
  uint32_t data = 0;  // a word's Symbol; the index of a number's or an invalid token's Literal
};

}  // namespace shadergen::tool::wgsl
