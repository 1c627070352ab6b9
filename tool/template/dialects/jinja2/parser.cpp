#include <algorithm>
#include <array>
#include <memory>

#include "template/dialects/braces/parser.hpp"
#include "template/dialects/jinja2/jinja2.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool::dialect {
namespace {

using lang::Expr;
using lang::Operator;
using lang::Token;

class JinjaGrammar final : public BraceGrammar {
 public:
  JinjaGrammar(const Source& source, std::vector<Token> tokens)
      : BraceGrammar(source, std::move(tokens), jinja_filters(), jinja_tests()) {}

 private:
  Expr arithmetic() override {
    using enum Operator;
    return left_to_right({add, subtract}, [&] {
      return left_to_right({concatenate}, [&] {
        return left_to_right({multiply, divide, floor_divide, remainder},
                             [&] { return left_to_right({power}, [&] { return filtered(); }); });
      });
    });
  }

  Expr filtered() {
    Expr expr = signed_value();
    while (at("|") || at("is")) {
      expr = take().text == "|" ? filter(std::move(expr)) : test(std::move(expr));
    }
    return expr;
  }

  Expr signed_value() {
    const lang::RecursionGuard recursion;
    if (!at("-") && !at("+")) return postfix(primary());
    Expr expr{.kind = Expr::Kind::sign, .where = here(), .name = std::string(take().text)};
    append(expr, signed_value());
    return expr;
  }

  Expr name() override {
    const Position where = here();
    if (at("true") || at("false")) return constant(where, take().text == "true");
    return accept("none") ? constant(where, {}) : Parser::name();
  }

  void test_arguments(Expr& call) override {
    if (accept("(")) return arguments(call);
    const bool is_value = peek().kind != Token::Kind::symbol && !at_end() && !at("else") &&
                          !at("or") && !at("and") && !at("if");
    if (is_value || at("[") || at("{")) append(call, postfix(primary()));
  }
};

std::unique_ptr<BraceGrammar> jinja_grammar(const Source& source, std::vector<Token> tokens) {
  return std::make_unique<JinjaGrammar>(source, std::move(tokens));
}

constexpr auto kJinjaTags =
    std::to_array<std::string_view>({"if", "for", "break", "continue", "set", "include", "import",
                                     "from", "macro", "call", "filter", "with", "do", "raw"});

constexpr BraceSyntax kJinjaSyntax{.name = "jinja2",
                                   .tags = kJinjaTags,
                                   .grammar = jinja_grammar,
                                   .string_escapes = true,
                                   .plus_keeps_blanks = true,
                                   .bare_tuples = true,
                                   .loop_filters = true,
                                   .context_clauses = true};

}  // namespace

Block parse_jinja(const Source& source) {
  Block file = parse_braces(source, kJinjaSyntax);
  declare_jinja_frames(file);
  return file;
}

}  // namespace shadergen::tool::dialect
