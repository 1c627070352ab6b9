#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "template/lang/expression.hpp"
#include "template/lang/lexer.hpp"

namespace shadergen::tool::lang {

// Python's expression grammar. The grammars of the other dialects override parts of it.
class Parser {
 public:
  Parser(const Source& source, std::vector<Token> tokens)
      : source_(source), tokens_(std::move(tokens)) {}
  virtual ~Parser() = default;

  virtual Expr expression();
  // A tuple if there are commas.
  Expr expression_list();
  // What `for` binds: a name, or names with commas and brackets.
  Expr target_list();
  // All of an expression that comes before an `if`.
  Expr disjunction();
  // After the '(' of a call: appends the arguments to `call`.
  virtual void arguments(Expr& call);

  const Token& peek(size_t ahead = 0) const;
  bool at(std::string_view text, size_t ahead = 0) const;
  bool at_end() const { return peek().kind == Token::Kind::end; }
  Position here() const { return {&source_, peek().offset}; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string expect_name();
  // Returns the closer.
  const Token& expect_end() const;
  [[noreturn]] void expected(std::string_view what) const;

  template <typename... Operands>
  static Expr node(Expr::Kind kind, Position where, Operands... operands) {
    Expr expr{.kind = kind, .where = where};
    (append(expr, std::move(operands)), ...);
    return expr;
  }
  static void append(Expr& parent, Expr operand);
  static Expr constant(Position where, Value value);
  static Expr binary(Operator op, Position where, Expr left, Expr right);

 protected:
  virtual Expr comparison();
  // What stands on each side of a comparison.
  virtual Expr arithmetic();
  virtual Expr name();
  virtual Expr string();
  Expr primary();
  Expr number();
  // Calls, indices and attributes after `subject`.
  Expr postfix(Expr subject);
  std::optional<Operator> accept_operator(std::initializer_list<Operator> choices);

  template <typename Operand>
  Expr left_to_right(std::initializer_list<Operator> choices, const Operand& operand) {
    Expr left = operand();
    for (Position where = here(); const auto op = accept_operator(choices); where = here()) {
      left = binary(*op, where, std::move(left), operand());
    }
    return left;
  }

  const Token& take() { return tokens_[at_end() ? next_ : next_++]; }
  const Source& source() const { return source_; }

  // Comprehensions, sets and `is` as a comparison.
  bool python_ = true;

 private:
  Expr negation();
  Expr binary_level(size_t level);
  Expr signed_power();
  Expr element();
  Expr bracketed(Position where, std::string_view closer, SequenceKind sequence_kind);
  Expr braced(Position where);
  Expr comprehension(Expr entry);
  Expr subscript(Expr subject, Position where);
  void formatted_pieces(Expr& joined, size_t begin, size_t end, bool raw);

  const Source& source_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace shadergen::tool::lang
