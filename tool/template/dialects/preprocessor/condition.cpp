#include "template/dialects/preprocessor/condition.hpp"

#include <algorithm>
#include <charconv>

#include "base/scoped_assignment.hpp"
#include "base/text.hpp"

namespace shadergen::tool::preprocessor {
namespace {

using lang::fault;

// Arithmetic is unsigned, so that it wraps.
using Bits = uint64_t;
constexpr int64_t as_signed(Bits bits) { return static_cast<int64_t>(bits); }

struct BinaryOperator {
  std::string_view mark;
  int precedence;
  Bits (*apply)(Bits, Bits);
};

// clang-format off
constexpr BinaryOperator kBinaryOperators[] = {
    {"||", 1, [](Bits a, Bits b) -> Bits { return a != 0 || b != 0 ? 1 : 0; }},
    {"&&", 2, [](Bits a, Bits b) -> Bits { return a != 0 && b != 0 ? 1 : 0; }},
    {"|", 3, [](Bits a, Bits b) { return a | b; }},
    {"^", 4, [](Bits a, Bits b) { return a ^ b; }},
    {"&", 5, [](Bits a, Bits b) { return a & b; }},
    {"==", 6, [](Bits a, Bits b) -> Bits { return a == b ? 1 : 0; }},
    {"!=", 6, [](Bits a, Bits b) -> Bits { return a != b ? 1 : 0; }},
    {"<", 7, [](Bits a, Bits b) -> Bits { return as_signed(a) < as_signed(b) ? 1 : 0; }},
    {">", 7, [](Bits a, Bits b) -> Bits { return as_signed(a) > as_signed(b) ? 1 : 0; }},
    {"<=", 7, [](Bits a, Bits b) -> Bits { return as_signed(a) <= as_signed(b) ? 1 : 0; }},
    {">=", 7, [](Bits a, Bits b) -> Bits { return as_signed(a) >= as_signed(b) ? 1 : 0; }},
    {"<<", 8, [](Bits a, Bits b) { return a << b; }},
    {">>", 8, [](Bits a, Bits b) { return static_cast<Bits>(as_signed(a) >> b); }},
    {"+", 9, [](Bits a, Bits b) { return a + b; }},
    {"-", 9, [](Bits a, Bits b) { return a - b; }},
    {"*", 10, [](Bits a, Bits b) { return a * b; }},
    // The lowest number over -1 would trap.
    {"/", 10, [](Bits a, Bits b) { return b == ~Bits{0} ? 0 - a : static_cast<Bits>(as_signed(a) / as_signed(b)); }},
    {"%", 10, [](Bits a, Bits b) { return b == ~Bits{0} ? 0 : static_cast<Bits>(as_signed(a) % as_signed(b)); }},
};
// clang-format on

// As WGSL writes integers.
Bits integer_of(std::string_view text) {
  std::string_view digits = text;
  if (digits.ends_with('u') || digits.ends_with('i')) digits.remove_suffix(1);
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  if (is_hex) digits.remove_prefix(2);
  Bits value = 0;
  const auto read =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, is_hex ? 16 : 10);
  if (read.ec != std::errc{} || read.ptr != digits.data() + digits.size() ||
      (!is_hex && digits.size() > 1 && digits[0] == '0'))
    fault("a condition takes integers, and '{}' is not one", text);
  return value;
}

class ConditionReader {
 public:
  explicit ConditionReader(TokenSpan tokens) : rest_(tokens), next_(take(rest_)) {}

  Bits whole() {
    const Bits value = conditional(true);
    if (!next_.text.empty()) fault("the condition has '{}' where it should end", next_.text);
    return value;
  }

 private:
  bool accept(std::string_view mark) {
    if (!next_.is(mark)) return false;
    next_ = take(rest_);
    return true;
  }

  void expect(std::string_view mark) {
    if (!accept(mark)) fault("the condition lacks a '{}'", mark);
  }

  size_t one_deeper() const {
    if (depth_ == 2 * lang::kMaxNesting)
      fault("the condition nests deeper than the limit of {}", lang::kMaxNesting);
    return depth_ + 1;
  }

  // `counts` is false where a short circuit passes the operand over.
  Bits conditional(bool counts) {
    const ScopedAssignment deeper(depth_, one_deeper());
    const Bits test = binary(1, counts);
    if (!accept("?")) return test;
    const Bits if_true = conditional(counts && test != 0);
    expect(":");
    const Bits if_false = conditional(counts && test == 0);
    return test != 0 ? if_true : if_false;
  }

  Bits binary(int least_precedence, bool counts) {
    for (Bits left = unary(counts);;) {
      const auto row = std::ranges::find(kBinaryOperators, next_.text, &BinaryOperator::mark);
      if (row == std::end(kBinaryOperators) || row->precedence < least_precedence) return left;
      const std::string_view mark = std::exchange(next_, take(rest_)).text;
      const bool is_decided = (mark == "||" && left != 0) || (mark == "&&" && left == 0);
      const Bits right = binary(row->precedence + 1, counts && !is_decided);
      if (!counts) continue;
      if ((mark == "/" || mark == "%") && right == 0) fault("the condition divides by zero");
      if ((mark == "<<" || mark == ">>") && right > 63)
        fault("the condition shifts by {}", as_signed(right));
      left = row->apply(left, right);
    }
  }

  Bits unary(bool counts) {
    const ScopedAssignment deeper(depth_, one_deeper());
    if (accept("!")) return unary(counts) == 0 ? 1 : 0;
    if (accept("-")) return 0 - unary(counts);
    if (accept("+")) return unary(counts);
    if (accept("~")) return ~unary(counts);
    if (accept("(")) {
      const Bits value = conditional(counts);
      expect(")");
      return value;
    }
    const Token token = std::exchange(next_, take(rest_));
    if (token.kind == TokenKind::number) return integer_of(token.text);
    if (token.kind == TokenKind::name) return token.text == "true" ? 1 : 0;
    if (token.text.empty()) fault("the condition ends where it needs a value");
    fault("the condition has '{}' where it needs a value", token.text);
  }

  TokenSpan rest_;
  Token next_;
  size_t depth_ = 0;  // two for each bracket
};

}  // namespace

bool condition_holds(TokenSpan expression) { return ConditionReader(expression).whole() != 0; }

}  // namespace shadergen::tool::preprocessor
