#pragma once

#include <string_view>
#include <vector>

#include "template/lang/parser.hpp"

namespace shadergen::tool::dialect {

// The expressions inside the tags of Jinja2 and Tera.
class BraceGrammar : public lang::Parser {
 public:
  // `subject | name(arguments)`, after the bar.
  lang::Expr filter(lang::Expr subject);
  // What follows `if` or `elif`.
  virtual lang::Expr condition() { return disjunction(); }

 protected:
  BraceGrammar(const Source& source, std::vector<lang::Token> tokens, lang::Builtins filters,
               lang::Builtins tests);

  // `subject is name`, after the `is`.
  lang::Expr test(lang::Expr subject);
  virtual void test_arguments(lang::Expr& call) = 0;
  // The entry of `table` that the next token names, with no arguments yet.
  lang::Expr builtin(lang::Builtins table, std::string_view what);

 private:
  lang::Builtins filters_;
  lang::Builtins tests_;
};

}  // namespace shadergen::tool::dialect
