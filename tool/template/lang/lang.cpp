#include "template/lang/lang.hpp"

#include "template/lang/evaluator.hpp"
#include "template/lang/format.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/parser.hpp"

namespace shadergen::tool::lang {

Expr parse_expression(const Source& source, Budget& budget) {
  const Meter meter(budget);
  Parser parser(source, tokenize(source, 0, source.text.size(), {}));
  Expr expr = located(parser.here(), [&] { return parser.expression_list(); });
  parser.expect_end();
  return expr;
}

Value evaluate(const Expr& expr, const ScopePtr& scope, Budget& budget) {
  const Meter meter(budget);
  return Evaluator(kPython).value(expr, scope);
}

std::string to_text(const Value& value, Budget& budget) {
  const Meter meter(budget);
  return str(value);
}

std::string to_text(const Value& value) {
  Budget budget;
  return to_text(value, budget);
}

std::string to_repr(const Value& value, Budget& budget) {
  const Meter meter(budget);
  return repr(value);
}

std::string to_repr(const Value& value) {
  Budget budget;
  return to_repr(value, budget);
}

}  // namespace shadergen::tool::lang
