#include <algorithm>
#include <array>
#include <memory>

#include "template/dialects/braces/parser.hpp"
#include "template/dialects/tera/tera.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool::dialect {
namespace {

using lang::Expr;
using lang::Operator;
using lang::Token;

// In Tera a filter takes all the arithmetic before it, and more arithmetic may follow.
class TeraGrammar final : public BraceGrammar {
 public:
  TeraGrammar(const Source& source, std::vector<Token> tokens)
      : BraceGrammar(source, std::move(tokens), tera_filters(), tera_tests()) {}

  Expr expression() override {
    const lang::RecursionGuard recursion;
    Expr expr = disjunction();
    if (negated_comparison(expr) != nullptr) {
      fail(expr.where, "Tera ignores this 'not'; write the opposite comparison");
    }
    if (is_logic(expr)) as_tested(expr);
    return expr;
  }

  Expr condition() override {
    Expr expr = disjunction();
    as_tested(expr);
    return expr;
  }

  void arguments(Expr& call) override {
    const size_t first = call.operands.size();
    Parser::arguments(call);
    for (size_t i = first; i < call.operands.size(); ++i) {
      if (call.operands[i].kind != Expr::Kind::keyword || call.operands[i].name.empty()) {
        fail(call.operands[i].where, "Tera takes arguments by name only");
      }
    }
  }

 private:
  static bool is_logic(const Expr& expr) {
    return expr.kind == Expr::Kind::conjunction || expr.kind == Expr::Kind::disjunction;
  }

  static bool is_filter(const Expr& expr) {
    return expr.kind == Expr::Kind::builtin && expr.builtin != nullptr &&
           expr.builtin == find(tera_filters(), expr.builtin->name);
  }

  // The comparison that `expr` negates, unless that is an `in`; else null.
  static Expr* negated_comparison(Expr& expr) {
    Expr* inner = expr.kind == Expr::Kind::negation ? expr.operands.data() : nullptr;
    const bool compares = inner != nullptr && inner->kind == Expr::Kind::comparison;
    return compares && inner->ops[0] < Operator::in ? inner : nullptr;
  }

  // Where Tera wants a truth value, it runs filters only on a variable. And to compare a number
  // with something else is false even after `not`.
  static void as_tested(Expr& expr) {
    if (Expr* inner = negated_comparison(expr); inner && inner->ops[0] <= Operator::not_equal) {
      inner->ops[0] = inner->ops[0] == Operator::equal ? Operator::not_equal : Operator::equal;
      expr = Expr(std::move(*inner));
    }
    if (is_logic(expr) || expr.kind == Expr::Kind::negation) {
      std::ranges::for_each(expr.operands, as_tested);
    }
    const Expr* subject = &expr;
    while (is_filter(*subject)) subject = subject->operands.data();
    if (subject != &expr && subject->kind != Expr::Kind::name &&
        subject->kind != Expr::Kind::attribute && subject->kind != Expr::Kind::index) {
      fail(expr.where, "Tera ignores this filter in a condition; compare its result");
    }
  }

  template <typename Operand>
  Expr sum_of(const Operand& operand) {
    using enum Operator;
    return left_to_right({add, subtract},
                         [&] { return left_to_right({multiply, divide, remainder}, operand); });
  }

  Expr comparison() override {
    Expr expr = Parser::comparison();
    if (expr.ops.size() > 1) fail(expr.where, "Tera does not chain comparisons");
    return expr;
  }

  Expr arithmetic() override {
    return sum_of([&] {
      Expr expr = sum_of([&] { return concatenation(); });
      while (accept("|")) expr = filter(std::move(expr));
      return expr;
    });
  }

  // A literal is written as it is shown, unlike a variable's value.
  Expr concatenation() {
    bool follows = false;
    return left_to_right({Operator::concatenate}, [&] {
      Expr part = atom();
      if ((std::exchange(follows, true) || at("~")) && part.kind == Expr::Kind::constant &&
          part.value.is(lang::Value::Kind::real)) {
        part.value = kTeraSemantics.expressions.show(part.value);
      }
      return part;
    });
  }

  Expr atom() {
    const Position where = here();
    if (at("-") && peek(1).kind == Token::Kind::number) {
      take();
      return constant(where, apply_sign('-', literal().value));
    }
    if (peek().kind == Token::Kind::number) return literal();
    if (peek().kind == Token::Kind::string) return string();
    if (at("[")) return primary();
    if (accept("(")) return parenthesized();
    if (peek().kind != Token::Kind::name) expected("an expression");
    if (at("(", 1)) {
      Expr call = builtin(tera_functions(), "function");
      take();
      arguments(call);
      return call;
    }
    Expr expr = name();
    if (accept("::")) {
      expr.name += "::" + expect_name();
      expect("(");
      expr = node(Expr::Kind::call, where, std::move(expr));
      arguments(expr);
      return expr;
    }
    expr = postfix(std::move(expr));
    for (const Expr* part = &expr; !part->operands.empty(); part = part->operands.data()) {
      if (part->kind != Expr::Kind::attribute && part->kind != Expr::Kind::index) {
        fail(where, "Tera has no methods and no slices");
      }
    }
    return accept("is") ? test(std::move(expr)) : std::move(expr);
  }

  Expr literal() {
    if (peek().text.find_first_not_of("0123456789.") != std::string_view::npos) {
      fail(here(), "Tera writes numbers in decimal, with no exponent");
    }
    return number();
  }

  static bool is_arithmetic(const Expr& expr) {
    if (expr.kind == Expr::Kind::binary) {
      return expr.ops[0] != Operator::concatenate &&
             std::ranges::all_of(expr.operands, is_arithmetic);
    }
    return expr.kind <= Expr::Kind::call;
  }

  Expr parenthesized() {
    Expr inner = expression();
    expect(")");
    const bool goes_on = peek().kind == Token::Kind::symbol && !at(")") && !at(",") && !at("]");
    if (goes_on && !is_arithmetic(inner)) {
      fail(here(), "in Tera, only plain arithmetic in parentheses can be computed with");
    }
    return inner;
  }

  Expr name() override {
    const Position where = here();
    if (at("true") || at("false")) return constant(where, take().text == "true");
    return Parser::name();
  }

  Expr string() override {
    const Position where = here();
    const std::string_view text = take().text;
    return constant(where, text.substr(1, text.size() - 2));
  }

  void test_arguments(Expr& call) override {
    if (accept("(")) Parser::arguments(call);
  }
};

std::unique_ptr<BraceGrammar> tera_grammar(const Source& source, std::vector<Token> tokens) {
  return std::make_unique<TeraGrammar>(source, std::move(tokens));
}

constexpr auto kTeraTags =
    std::to_array<std::string_view>({"if", "for", "break", "continue", "set", "set_global",
                                     "include", "import", "macro", "filter", "raw"});

constexpr BraceSyntax kTeraSyntax{.name = "tera",
                                  .tags = kTeraTags,
                                  .grammar = tera_grammar,
                                  .sets_only_names = true,
                                  .named_endmacro = true,
                                  .macros_take_any_arguments = true,
                                  .loop_reaches_includes = true,
                                  .imports_drop_blanks = true};

}  // namespace

Block parse_tera(const Source& source) { return parse_braces(source, kTeraSyntax); }

}  // namespace shadergen::tool::dialect
