#include "template/dialects/preprocessor/tokens.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "template/dialects/shader_text.hpp"

namespace shadergen::tool::preprocessor {
namespace {

constexpr auto kPairs = std::to_array<std::string_view>(
    {"##", "&&", "||", "<<", ">>", "<=", ">=", "==", "!=", "++", "--",
     "->", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "//", "/*"});

bool is_pair(std::string_view text) { return std::ranges::count(kPairs, text) != 0; }

// WGSL's names may hold any letter of Unicode.
bool continues_name(char c) { return is_word_char(c) || static_cast<unsigned char>(c) > 127; }

Token first_token(std::string_view text, bool in_directive) {
  const auto run = [&](TokenKind kind, auto holds) {
    return Token{{text.begin(), std::find_if_not(text.begin(), text.end(), holds)}, kind};
  };
  const char first = text[0];
  if (first == '\n') return {text.substr(0, 1), TokenKind::newline};
  if (is_space(first))
    return run(TokenKind::space, [](char c) { return c != '\n' && is_space(c); });
  if (is_digit(first))
    return run(TokenKind::number, [](char c) { return c == '.' || is_word_char(c); });
  if (continues_name(first)) return run(TokenKind::name, continues_name);
  if (text.starts_with("//")) return {text.substr(0, text.find('\n'))};
  if (text.starts_with("/*")) return {text.substr(0, end_of_block_comment(text, 0, true))};
  if (first == '\\' && in_directive) {
    const size_t end = text.find_first_not_of(" \t", 1);
    if (end != std::string_view::npos && text[end] == '\n') return {text.substr(0, end + 1)};
  }
  if (first == '"' && in_directive) {
    const size_t end = text.find_first_of("\"\n", 1);
    if (end != std::string_view::npos && text[end] == '"')
      return {text.substr(0, end + 1), TokenKind::quoted};
  }
  const size_t length = text.starts_with("...") ? 3 : is_pair(text.substr(0, 2)) ? 2 : 1;
  return {text.substr(0, length), TokenKind::mark};
}

}  // namespace

Tokens tokenize(std::string_view text, lang::Budget& budget) {
  Tokens tokens;
  bool at_line_start = true;
  bool in_directive = false;
  while (!text.empty()) {
    const Token& token = tokens.emplace_back(first_token(text, in_directive));
    budget.spend(1 + token.text.size() / lang::kBytesPerStep);
    text.remove_prefix(token.text.size());
    if (token.kind == TokenKind::space) continue;
    in_directive =
        token.kind != TokenKind::newline && (in_directive || (at_line_start && token.is("#")));
    at_line_start = token.kind == TokenKind::newline;
  }
  return tokens;
}

TokenSpan trim_blanks(TokenSpan tokens) {
  while (!tokens.empty() && tokens.front().is_blank()) tokens = tokens.subspan(1);
  while (!tokens.empty() && tokens.back().is_blank()) tokens = tokens.first(tokens.size() - 1);
  return tokens;
}

Token take(TokenSpan& tokens) {
  while (!tokens.empty()) {
    const Token token = tokens.front();
    tokens = tokens.subspan(1);
    if (!token.is_blank()) return token;
  }
  return {};
}

bool would_merge(std::string_view left, std::string_view right) {
  if (left.empty() || right.empty()) return false;
  const std::array<char, 2> seam{left.back(), right.front()};
  return (continues_name(seam[0]) && continues_name(seam[1])) ||
         is_pair({seam.data(), seam.size()});
}

}  // namespace shadergen::tool::preprocessor
