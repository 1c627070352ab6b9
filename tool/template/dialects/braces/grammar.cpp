#include "template/dialects/braces/grammar.hpp"

namespace shadergen::tool::dialect {

using lang::Expr;
using lang::Token;

BraceGrammar::BraceGrammar(const Source& source, std::vector<Token> tokens, lang::Builtins filters,
                           lang::Builtins tests)
    : Parser(source, std::move(tokens)), filters_(filters), tests_(tests) {
  python_ = false;
}

Expr BraceGrammar::builtin(lang::Builtins table, std::string_view what) {
  Expr call = node(Expr::Kind::builtin, here());
  const std::string wanted = expect_name();
  call.builtin = find(table, wanted);
  // An unknown name is a fault only in a branch that is taken.
  if (call.builtin == nullptr) call.name = lang::no_such(table, wanted, what);
  return call;
}

Expr BraceGrammar::filter(Expr subject) {
  Expr call = builtin(filters_, "filter");
  append(call, std::move(subject));
  if (accept("(")) arguments(call);
  return call;
}

Expr BraceGrammar::test(Expr subject) {
  const Position where = here();
  const bool negated = accept("not");
  Expr call = builtin(tests_, "test");
  append(call, std::move(subject));
  test_arguments(call);
  return negated ? node(Expr::Kind::negation, where, std::move(call)) : std::move(call);
}

}  // namespace shadergen::tool::dialect
