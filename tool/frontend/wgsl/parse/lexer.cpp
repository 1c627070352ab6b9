#include "frontend/wgsl/parse/lexer.hpp"

#include <array>

#include "base/text.hpp"
#include "frontend/wgsl/ast/limits.hpp"
#include "frontend/wgsl/parse/unicode.hpp"

namespace shadergen::tool::wgsl {
namespace {

constexpr auto kIsWordByte = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < 128; ++c) table[c] = is_word_char(static_cast<char>(c));
  return table;
}();

// The token that each character is when it stands alone.
constexpr auto kSingleTokens = [] {
  std::array<Tok, 128> table{};
  for (auto i = static_cast<size_t>(Tok::plus); i < static_cast<size_t>(Tok::open_template); ++i) {
    if (kTokenSpellings[i].size() == 1) {
      table[static_cast<unsigned char>(kTokenSpellings[i][0])] = static_cast<Tok>(i);
    }
  }
  return table;
}();

constexpr bool is_line_break(char32_t c) {
  return (c >= '\n' && c <= '\r') || c == 0x85 || c == 0x2028 || c == 0x2029;
}

// The token that `first` and the character after it make together, if any.
constexpr Tok pair_token(Tok first, char next) {
  switch (first) {
    case Tok::plus:
      return next == '+' ? Tok::increment : first;
    case Tok::minus:
      return next == '-' ? Tok::decrement : next == '>' ? Tok::arrow : first;
    case Tok::ampersand:
      return next == '&' ? Tok::and_ : first;
    case Tok::bar:
      return next == '|' ? Tok::or_ : first;
    case Tok::less:
      return next == '<' ? Tok::shift_left : next == '=' ? Tok::less_equal : first;
    case Tok::greater:
      return next == '>' ? Tok::shift_right : next == '=' ? Tok::greater_equal : first;
    case Tok::assign:
      return next == '=' ? Tok::equal : first;
    case Tok::bang:
      return next == '=' ? Tok::not_equal : first;
    default:
      return first;
  }
}

// Looks one byte past the text, where std::string keeps a NUL.
class Lexer {
 public:
  Lexer(const std::string& text, Symbols& symbols)
      : text_(text.c_str()), size_(static_cast<uint32_t>(text.size())), symbols_(symbols) {
    out_.tokens.reserve(size_ / 4 + 1);
  }

  Tokens run() && {
    while (at_ < size_) {
      const char c = text_[at_];
      if (is_space(c)) {
        ++at_;
      } else if (is_digit(c) || (c == '.' && is_digit(text_[at_ + 1]))) {
        literal(read_literal(rest()));
      } else if (kIsWordByte[static_cast<unsigned char>(c)]) {
        word();
      } else if (c == '/' && text_[at_ + 1] == '/') {
        line_comment();
      } else if (c == '/' && text_[at_ + 1] == '*') {
        block_comment();
      } else if (static_cast<unsigned char>(c) >= 0x80) {
        beyond_ascii();
      } else {
        punctuation(kSingleTokens[static_cast<unsigned char>(c)]);
      }
    }
    out_.tokens.push_back({.offset = size_});
    return std::move(out_);
  }

 private:
  struct Candidate {
    uint32_t token;
    uint32_t depth;
  };

  std::string_view rest() const { return {text_ + at_, size_ - at_}; }

  void literal(const Literal& literal) {
    out_.tokens.push_back({.kind = literal.fault != nullptr ? Tok::invalid : Tok::number,
                           .offset = at_,
                           .data = static_cast<uint32_t>(out_.literals.size())});
    out_.literals.push_back(literal);
    at_ += literal.length;
  }

  void invalid(uint32_t length, const char* fault) { literal({.length = length, .fault = fault}); }

  void word() {
    uint32_t end = at_;
    while (true) {
      while (kIsWordByte[static_cast<unsigned char>(text_[end])]) ++end;
      if (static_cast<unsigned char>(text_[end]) < 0x80) break;
      const CodePoint next = decode_utf8({text_ + end, size_ - end});
      if (!is_xid_continue(next.value)) break;
      end += next.length;
    }
    const std::string_view word{text_ + at_, end - at_};
    if (word.starts_with("__")) return invalid(end - at_, "a name cannot start with '__'");
    static_assert(limit::kNameBytes == 1024);
    if (word.size() > limit::kNameBytes) {
      return invalid(end - at_, "the name is longer than the limit of 1024 bytes");
    }
    const Symbol symbol = symbols_.intern(word);
    const Predeclared known = symbols_.meaning(symbol);
    const Tok kind =
        known.meaning == SymbolKind::keyword ? static_cast<Tok>(known.index) : Tok::name;
    out_.tokens.push_back({.kind = kind, .offset = at_, .data = symbol});
    at_ = end;
  }

  void beyond_ascii() {
    const auto [c, length] = decode_utf8(rest());
    if (is_line_break(c) || c == 0x200E || c == 0x200F) {
      at_ += length;
    } else if (is_xid_start(c)) {
      word();
    } else {
      invalid(length, "this character has no meaning in WGSL");
    }
  }

  void line_comment() {
    for (; at_ < size_; ++at_) {
      const auto byte = static_cast<unsigned char>(text_[at_]);
      if ((byte < ' ' || byte >= 0x80) && is_line_break(decode_utf8(rest()).value)) return;
    }
  }

  void block_comment() {
    uint32_t depth = 0;
    for (uint32_t i = at_; i < size_; ++i) {
      if (text_[i] == '/' && text_[i + 1] == '*') {
        ++depth;
        ++i;
      } else if (text_[i] == '*' && text_[i + 1] == '/') {
        ++i;
        if (--depth == 0) {
          at_ = i + 1;
          return;
        }
      }
    }
    invalid(size_ - at_, "the comment is never closed");
  }

  void punctuation(Tok single) {
    if (single == Tok::end) return invalid(1, "this character has no meaning in WGSL");
    Token token{.offset = at_++};
    if (single == Tok::greater && !candidates_.empty() && candidates_.back().depth == depth_) {
      out_.tokens[candidates_.back().token].kind = Tok::open_template;
      candidates_.pop_back();
      token.kind = Tok::close_template;
    } else {
      token.kind = pair_token(single, text_[at_]);
      if (token.kind != single) ++at_;
      if (token.kind <= Tok::shift_right && text_[at_] == '=') {
        ++at_;
        token.op = token.kind;
        token.kind = Tok::compound_assign;
      }
      track_templates(token.kind);
    }
    out_.tokens.push_back(token);
  }

  // The specification's template list discovery.
  void track_templates(Tok kind) {
    switch (kind) {
      case Tok::less:
        if (!out_.tokens.empty() &&
            (out_.tokens.back().kind == Tok::name || out_.tokens.back().kind == Tok::var)) {
          candidates_.push_back({static_cast<uint32_t>(out_.tokens.size()), depth_});
        }
        break;
      case Tok::open_paren:
      case Tok::open_bracket:
        ++depth_;
        break;
      case Tok::close_paren:
      case Tok::close_bracket:
      case Tok::and_:
      case Tok::or_:
        while (!candidates_.empty() && candidates_.back().depth >= depth_) candidates_.pop_back();
        if (!is_short_circuit(kind) && depth_ > 0) --depth_;
        break;
      case Tok::assign:
      case Tok::compound_assign:
      case Tok::semicolon:
      case Tok::open_brace:
      case Tok::colon:
        depth_ = 0;
        candidates_.clear();
        break;
      default:
        break;
    }
  }

  const char* text_;
  uint32_t size_;
  Symbols& symbols_;
  Tokens out_;
  uint32_t at_ = 0;
  uint32_t depth_ = 0;
  std::vector<Candidate> candidates_;
};

}  // namespace

Tokens lex(const std::string& text, Symbols& symbols) { return Lexer(text, symbols).run(); }

}  // namespace shadergen::tool::wgsl
