#include "template/lang/parser.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "template/lang/format.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/parse_number.hpp"

namespace shadergen::tool::lang {
namespace {

using ExprKind = Expr::Kind;

constexpr auto kReserved = std::to_array<std::string_view>(
    {"and", "or", "not", "in", "is", "if", "else", "elif", "for", "while"});
constexpr auto kRefused = std::to_array<std::string_view>(
    {"import", "from",    "def",   "class", "lambda", "with",     "try",
     "except", "finally", "raise", "del",   "global", "nonlocal", "return",
     "yield",  "async",   "await", "exec",  "eval",   "open",     "__import__"});

std::string unescape(Position where, std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      out += text[i];
      continue;
    }
    const char c = text[++i];
    if (const size_t named = std::string_view("nrtabfv\\'\"").find(c);
        named != std::string_view::npos) {
      out += "\n\r\t\a\b\f\v\\'\""[named];
    } else if (c == 'x' || c == 'u' || c == 'U' || c == 'N' || is_digit(c)) {
      const int64_t code = c == 'x' ? parse_integer(text.substr(i + 1, 2), 16).value_or(0) : 0;
      if (code < 1 || code > 127) fail(where, "write the character itself, not '\\{}...'", c);
      out += static_cast<char>(code);
      i += 2;
    } else if (c != '\n') {
      out += {'\\', c};
    }
  }
  return out;
}

}  // namespace

const Token& Parser::peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

bool Parser::at(std::string_view text, size_t ahead) const {
  return peek(ahead).kind != Token::Kind::end && peek(ahead).text == text;
}

bool Parser::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) expected(fmt::format("'{}'", text));
}

std::string Parser::expect_name() {
  if (peek().kind != Token::Kind::name) expected("a name");
  return std::string(take().text);
}

const Token& Parser::expect_end() const {
  if (!at_end()) fail(here(), "unexpected '{}'", peek().text);
  return peek();
}

void Parser::expected(std::string_view what) const {
  if (trim(peek().text).empty()) fail(here(), "expected {}", what);
  fail(here(), "expected {} before '{}'", what, peek().text);
}

void Parser::append(Expr& parent, Expr operand) {
  spend(kParseSteps);
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > kMaxRecursion / 2) {
    fail(parent.where, "the expression is deeper than the limit of {}", kMaxRecursion / 2);
  }
  parent.operands.push_back(std::move(operand));
}

Expr Parser::constant(Position where, Value value) {
  return {.where = where, .value = std::move(value)};
}

Expr Parser::binary(Operator op, Position where, Expr left, Expr right) {
  Expr expr = node(ExprKind::binary, where, std::move(left), std::move(right));
  expr.ops = {op};
  return expr;
}

std::optional<Operator> Parser::accept_operator(std::initializer_list<Operator> choices) {
  for (const Operator op : choices) {
    const std::string_view text = spelling(op);
    const size_t space = text.find(' ');
    const bool two_words = space != std::string_view::npos;
    if (!at(text.substr(0, space)) || (two_words && !at(text.substr(space + 1), 1))) continue;
    next_ += two_words ? 2 : 1;
    return op;
  }
  return std::nullopt;
}

Expr Parser::expression() {
  const RecursionGuard recursion;
  Expr chosen = disjunction();
  const Position where = here();
  if (!accept("if")) return chosen;
  Expr test = disjunction();
  if (python_ && !at("else")) expected("'else'");
  Expr otherwise = accept("else") ? expression() : constant(where, Value::undefined(""));
  return node(ExprKind::conditional, where, std::move(test), std::move(chosen),
              std::move(otherwise));
}

Expr Parser::expression_list() {
  Expr first = expression();
  if (!at(",")) return first;
  const Position where = first.where;
  Expr tuple = node(ExprKind::sequence, where, std::move(first));
  tuple.sequence_kind = SequenceKind::tuple;
  while (accept(",") && !at_end() && !at(":") && !at("=")) append(tuple, expression());
  return tuple;
}

Expr Parser::target_list() {
  Expr tuple = node(ExprKind::sequence, here());
  do {
    if (accept("(")) {
      append(tuple, target_list());
      expect(")");
    } else {
      append(tuple, {.kind = ExprKind::name, .where = here(), .name = expect_name()});
    }
    if (!at(",") && tuple.operands.size() == 1) return std::move(tuple.operands[0]);
  } while (accept(",") && !at("in") && !at(")"));
  return tuple;
}

Expr Parser::disjunction() {
  const auto chain = [&](std::string_view word, ExprKind kind, const auto& operand) {
    Expr left = operand();
    for (Position where = here(); accept(word); where = here()) {
      left = node(kind, where, std::move(left), operand());
    }
    return left;
  };
  return chain("or", ExprKind::disjunction,
               [&] { return chain("and", ExprKind::conjunction, [&] { return negation(); }); });
}

Expr Parser::negation() {
  const RecursionGuard recursion;
  const Position where = here();
  return accept("not") ? node(ExprKind::negation, where, negation()) : comparison();
}

Expr Parser::comparison() {
  using enum Operator;
  Expr first = arithmetic();
  Expr chain = node(ExprKind::comparison, here(), std::move(first));
  for (;;) {
    auto op =
        accept_operator({equal, not_equal, less, less_equal, greater, greater_equal, in, not_in});
    if (!op && python_) op = accept_operator({is_not, is});
    if (!op) return chain.ops.empty() ? std::move(chain.operands[0]) : std::move(chain);
    chain.ops.push_back(*op);
    append(chain, arithmetic());
  }
}

Expr Parser::arithmetic() { return binary_level(0); }

Expr Parser::binary_level(size_t level) {
  using enum Operator;
  static const std::array<std::initializer_list<Operator>, 6> kLevels{
      {{bit_or},
       {bit_xor},
       {bit_and},
       {shift_left, shift_right},
       {add, subtract},
       {multiply, divide, floor_divide, remainder}}};
  if (level == kLevels.size()) return signed_power();
  return left_to_right(kLevels[level], [&] { return binary_level(level + 1); });
}

Expr Parser::signed_power() {
  const RecursionGuard recursion;
  if (at("-") || at("+") || at("~")) {
    Expr expr{.kind = ExprKind::sign, .where = here(), .name = std::string(take().text)};
    append(expr, signed_power());
    return expr;
  }
  Expr base = postfix(primary());
  const Position where = here();
  if (!accept("**")) return base;
  return binary(Operator::power, where, std::move(base), signed_power());
}

Expr Parser::primary() {
  const Position where = here();
  if (peek().kind == Token::Kind::name) return name();
  if (peek().kind == Token::Kind::number) return number();
  if (peek().kind == Token::Kind::string) return string();
  if (accept("(")) return bracketed(where, ")", SequenceKind::tuple);
  if (accept("[")) return bracketed(where, "]", SequenceKind::list);
  if (accept("{")) return braced(where);
  expected("an expression");
}

Expr Parser::name() {
  const Position where = here();
  const std::string_view word = peek().text;
  if (std::ranges::count(kReserved, word) != 0) expected("an expression");
  if (python_ && std::ranges::count(kRefused, word) != 0) {
    fail(where,
         "'{}' is not available: a template runs no Python and reaches only the files it includes",
         word);
  }
  take();
  if (word == "True" || word == "False") return constant(where, word == "True");
  if (word == "None") return constant(where, {});
  return {.kind = ExprKind::name, .where = where, .name = std::string(word)};
}

Expr Parser::number() {
  const Position where = here();
  const std::string_view text = take().text;
  return located(where, [&] {
    const bool hex = text.find_first_of("xX") != std::string_view::npos;
    if (hex || text.find_first_of(".eE") == std::string_view::npos) {
      if (const auto whole = parse_integer(text, 0)) return constant(where, *whole);
    } else if (const auto real = parse_real(text)) {
      return constant(where, *real);
    }
    fault("'{}' is not a number", text);
  });
}

Expr Parser::string() {
  Expr joined = node(ExprKind::join, here());
  while (peek().kind == Token::Kind::string) {
    const Position where = here();
    const std::string_view text = take().text;
    const std::string prefix = to_lower(text.substr(0, text.find(text.back())));
    const size_t quotes = text.substr(prefix.size(), 3) == std::string(3, text.back()) ? 3 : 1;
    const size_t start = prefix.size() + quotes;
    const std::string_view body = text.substr(start, text.size() - start - quotes);
    const bool raw = prefix.find('r') != std::string::npos;
    if (prefix.find('f') != std::string::npos) {
      const size_t begin = where.offset + start;
      formatted_pieces(joined, begin, begin + body.size(), raw);
    } else {
      append(joined, constant(where, raw ? std::string(body) : unescape(where, body)));
    }
  }
  return joined.operands.size() == 1 ? std::move(joined.operands[0]) : std::move(joined);
}

void Parser::formatted_pieces(Expr& joined, size_t begin, size_t end, bool raw) {
  const RecursionGuard recursion;
  const std::string_view text = std::string_view(source_.text).substr(0, end);
  for (size_t at = begin; at < end;) {
    const Position where{&source_, at};
    const size_t brace = std::min(text.find_first_of("{}", at), end);
    const bool doubled = brace + 1 < end && text[brace + 1] == text[brace];
    if (brace > at || doubled) {
      const std::string_view piece = text.substr(at, brace - at + (doubled ? 1 : 0));
      append(joined, constant(where, raw ? std::string(piece) : unescape(where, piece)));
      at = brace + (doubled ? 2 : 0);
      continue;
    }
    if (text[at] == '}') fail(where, "write '}}}}' for a '}}' in an f-string");
    Parser inner(source_, tokenize(source_, at + 1, end, {.closers = {"}", ":", "!r", "!s"}}));
    Expr value = inner.expression_list();
    const Token& closer = inner.expect_end();
    at = closer.offset;
    if (closer.text.size() == 2) {
      value = node(ExprKind::builtin, where, std::move(value));
      value.builtin = find(python_functions(), closer.text == "!r" ? "repr" : "str");
      at += 2;
    }
    size_t close = at;
    for (size_t open = 0; close < end && (open > 0 || text[close] != '}'); ++close) {
      if (text[close] == '{') ++open;
      if (text[close] == '}') --open;
    }
    if (close >= end || (close > at && text[at] != ':')) fail(where, "expected '}}' to close this");
    Expr spec = node(ExprKind::join, where);
    formatted_pieces(spec, std::min(at + 1, close), close, raw);
    append(joined, node(ExprKind::format, where, std::move(value), std::move(spec)));
    at = close + 1;
  }
}

Expr Parser::element() {
  const Position where = here();
  return accept("*") ? node(ExprKind::spread, where, arithmetic()) : expression();
}

Expr Parser::bracketed(Position where, std::string_view closer, SequenceKind sequence_kind) {
  Expr sequence = node(ExprKind::sequence, where);
  bool has_comma = false;
  while (!at(closer)) {
    append(sequence, element());
    if (python_ && !has_comma && at("for")) {
      if (sequence_kind == SequenceKind::tuple) sequence.sequence_kind = SequenceKind::iterator;
      sequence = comprehension(std::move(sequence));
    }
    if (sequence.kind != ExprKind::sequence || !accept(",")) break;
    has_comma = true;
  }
  expect(closer);
  if (sequence.kind != ExprKind::sequence) return sequence;
  if (sequence_kind == SequenceKind::tuple && !has_comma && !sequence.operands.empty()) {
    return std::move(sequence.operands[0]);
  }
  sequence.sequence_kind = sequence_kind;
  return sequence;
}

Expr Parser::braced(Position where) {
  Expr result = node(ExprKind::dict, where);
  while (!at("}")) {
    append(result, expression());
    if (python_ && result.operands.size() == 1 && !at(":")) {
      result.kind = ExprKind::sequence;
      result.sequence_kind = SequenceKind::set;
    }
    if (result.kind == ExprKind::dict) {
      expect(":");
      append(result, expression());
    }
    if (python_ && at("for")) result = comprehension(std::move(result));
    if (result.kind == ExprKind::comprehension || !accept(",")) break;
  }
  expect("}");
  return result;
}

Expr Parser::comprehension(Expr entry) {
  const Position where = entry.where;
  Expr result = node(ExprKind::comprehension, where, std::move(entry));
  while (at("for") || at("if")) {
    const Position clause = here();
    if (take().text == "if") {
      append(result, disjunction());
      continue;
    }
    Expr target = target_list();
    expect("in");
    append(result, node(ExprKind::for_clause, clause, std::move(target), disjunction()));
  }
  return result;
}

void Parser::arguments(Expr& call) {
  while (!at(")")) {
    const Position where = here();
    if (peek().kind == Token::Kind::name && at("=", 1)) {
      Expr keyword{.kind = ExprKind::keyword, .where = where, .name = expect_name()};
      take();
      append(keyword, expression());
      append(call, std::move(keyword));
    } else if (accept("**")) {
      append(call, node(ExprKind::keyword, where, expression()));
    } else {
      Expr argument = element();
      if (python_ && at("for")) {
        argument = node(ExprKind::sequence, where, std::move(argument));
        argument.sequence_kind = SequenceKind::iterator;
        argument = comprehension(std::move(argument));
      }
      append(call, std::move(argument));
    }
    if (!accept(",")) break;
  }
  expect(")");
}

Expr Parser::subscript(Expr subject, Position where) {
  const auto bound = [&] { return at(":") || at("]") ? constant(here(), {}) : expression(); };
  if (at("]")) expected("an index");
  Expr start = at(":") ? bound() : expression_list();
  Expr result = node(at(":") ? ExprKind::slice : ExprKind::index, where, std::move(subject),
                     std::move(start));
  if (accept(":")) {
    append(result, bound());
    append(result, accept(":") ? bound() : constant(here(), {}));
  }
  expect("]");
  return result;
}

Expr Parser::postfix(Expr subject) {
  for (;;) {
    const Position where = subject.where;
    if (accept("(")) {
      subject = node(ExprKind::call, where, std::move(subject));
      arguments(subject);
    } else if (accept("[")) {
      subject = subscript(std::move(subject), where);
    } else if (!accept(".")) {
      return subject;
    } else if (!python_ && peek().kind == Token::Kind::number) {
      subject = node(ExprKind::index, where, std::move(subject), number());
    } else {
      subject = node(ExprKind::attribute, where, std::move(subject));
      subject.value = expect_name();
    }
  }
}

}  // namespace shadergen::tool::lang
