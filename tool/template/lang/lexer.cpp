#include "template/lang/lexer.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool::lang {
namespace {

// Longer ones come first.
constexpr auto kLongSymbols = std::to_array<std::string_view>(
    {"**=", "//=", "<<=", ">>=", "**", "//", "<<", ">>", "<=", ">=", "==",
     "!=",  "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "::"});
constexpr std::string_view kShortSymbols = "+-*/%&|^~<>=.,:;!()[]{}";

class Lexer {
 public:
  Lexer(const Source& source, size_t begin, size_t end, const LexOptions& options)
      : source_(source),
        text_(std::string_view(source.text).substr(0, end)),
        semantics_(options),
        begin_(begin),
        at_(begin) {}

  std::vector<Token> run() {
    while (!finish()) {
      const char c = text_[at_];
      if (is_space(c) || (c == '$' && semantics_.dollars)) {
        ++at_;
      } else if (c == '#' && semantics_.python && semantics_.dollars) {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else {
        const size_t start = at_;
        const Token::Kind kind = scan();
        located({&source_, start}, [] { spend(kParseSteps); });
        tokens_.push_back({kind, text_.substr(start, at_ - start), start});
      }
    }
    return std::move(tokens_);
  }

 private:
  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool is_quote(char c) const { return c == '"' || c == '\'' || (c == '`' && !semantics_.escapes); }

  bool finish() {
    const auto& closers = semantics_.closers;
    const auto closer = std::ranges::find_if(
        closers, [&](std::string_view text) { return text_.substr(at_).starts_with(text); });
    if (open_.empty() && closer != closers.end()) {
      tokens_.push_back({Token::Kind::end, text_.substr(at_, closer->size()), at_});
      return true;
    }
    if (at_ < text_.size()) return false;
    if (!open_.empty()) {
      fail(Position{&source_, open_.back()}, "this '{}' is never closed", text_[open_.back()]);
    }
    if (!closers.empty() && closers[0] != "\n") {
      fail(Position{&source_, begin_}, "expected '{}' to close this", closers[0]);
    }
    tokens_.push_back({Token::Kind::end, "", at_});
    return true;
  }

  Token::Kind scan() {
    const bool follows_value = !tokens_.empty() &&
                               tokens_.back().offset + tokens_.back().text.size() == at_ &&
                               (tokens_.back().kind != Token::Kind::symbol ||
                                tokens_.back().text == "]" || tokens_.back().text == ")");
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)) && !follows_value)) return number();
    if (is_quote(peek())) return string();
    if (!is_word_char(peek())) return symbol();
    const size_t start = at_;
    while (is_word_char(peek())) ++at_;
    if (at_ - start > kMaxNameBytes) {
      fail(Position{&source_, start}, "this name is longer than the limit of {} bytes",
           kMaxNameBytes);
    }
    const std::string word = to_lower(text_.substr(start, at_ - start));
    const bool prefixes = word == "f" || word == "r" || word == "rf" || word == "fr";
    return semantics_.python && prefixes && is_quote(peek()) ? string() : Token::Kind::name;
  }

  Token::Kind number() {
    const bool is_index = !tokens_.empty() && tokens_.back().text == ".";  // as in a.0.1
    const bool hex = peek() == '0' && to_lower(peek(1)) == 'x';
    bool has_point = is_index || hex;
    for (;; ++at_) {
      if (peek() == '.' && !has_point && (semantics_.python || is_digit(peek(1)))) {
        has_point = true;
      } else if (!hex && to_lower(peek()) == 'e' && (peek(1) == '-' || peek(1) == '+')) {
        ++at_;
      } else if (!is_word_char(peek())) {
        return Token::Kind::number;
      }
    }
  }

  Token::Kind string() {
    const size_t start = at_;
    const bool triple = semantics_.python && peek(1) == peek() && peek(2) == peek();
    const std::string_view quote = text_.substr(at_, triple ? 3 : 1);
    for (at_ += quote.size(); !text_.substr(at_).starts_with(quote); ++at_) {
      if (peek() == '\\' && semantics_.escapes) ++at_;
      if (at_ >= text_.size() || (peek() == '\n' && semantics_.python)) {
        fail(Position{&source_, start}, "this string is never closed");
      }
    }
    at_ += quote.size();
    return Token::Kind::string;
  }

  Token::Kind symbol() {
    const Position here{&source_, at_};
    const char c = peek();
    if (kShortSymbols.find(c) == std::string_view::npos) {
      fail(here, "unexpected character in an expression");
    }
    if (c == '(' || c == '[' || c == '{') {
      if (open_.size() == kMaxNesting) {
        fail(here, "brackets nest deeper than the limit of {}", kMaxNesting);
      }
      open_.push_back(at_);
    } else if (c == ')' || c == ']' || c == '}') {
      if (open_.empty()) fail(here, "this '{}' closes nothing", c);
      open_.pop_back();
    }
    const auto longer = std::ranges::find_if(
        kLongSymbols, [&](std::string_view text) { return text_.substr(at_).starts_with(text); });
    // In Python "::" is two colons of a slice.
    const bool is_long = longer != kLongSymbols.end() && (c != ':' || !semantics_.escapes);
    at_ += is_long ? longer->size() : 1;
    return Token::Kind::symbol;
  }

  const Source& source_;
  std::string_view text_;
  const LexOptions& semantics_;
  size_t begin_;
  size_t at_;
  std::vector<size_t> open_;  // offsets of the brackets that are open
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(const Source& source, size_t begin, size_t end,
                            const LexOptions& options) {
  return Lexer(source, begin, end, options).run();
}

}  // namespace shadergen::tool::lang
