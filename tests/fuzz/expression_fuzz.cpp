// Any text gives a value or an Error as a Python expression.

#include "template/lang/evaluator.hpp"
#include "template/lang/parser.hpp"
#include "templates.hpp"

using namespace shadergen::tool;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Source source{"t", std::string(reinterpret_cast<const char*>(data), size)};
  const lang::ScopePtr scope = lang::nested_scope(nullptr, sample_params());
  may_be_refused([&] {
    const lang::Expr expr = lang::parse_expression(source);
    const lang::Value value = lang::Evaluator(lang::kPython).value(expr, scope);
    lang::located(expr.where, [&] { repr(value); });
  });
  return 0;
}
