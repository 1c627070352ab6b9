// Any text gives a value or an Error as a Python expression.

#include "template/lang/expression.hpp"
#include "template/lang/lang.hpp"
#include "templates.hpp"

using namespace shadergen::tool;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Source source{"t", std::string(reinterpret_cast<const char*>(data), size)};
  const lang::ScopePtr scope = lang::nested_scope(nullptr, sample_params());
  lang::Budget budget;
  may_be_refused([&] {
    const lang::Expr expr = lang::parse_expression(source, budget);
    const lang::Value value = evaluate(expr, scope, budget);
    lang::located(expr.where, [&] { to_repr(value, budget); });
  });
  return 0;
}
