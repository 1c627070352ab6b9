#pragma once

#include <string>

#include "base/source.hpp"
#include "template/lang/budget.hpp"
#include "template/lang/scope.hpp"
#include "template/lang/value.hpp"

// The entry points of the expression language. Each pays for its work out of `budget`, and throws
// Error for a fault in its input, or OutOfSteps.
namespace shadergen::tool::lang {

struct Expr;

// All of `source` as one Python expression. The result points into `source`.
Expr parse_expression(const Source& source, Budget& budget);

Value evaluate(const Expr& expr, const ScopePtr& scope, Budget& budget);

// Python's str() and repr(). They need a budget, as a list that holds another many times over can
// have a text far larger than itself. Where none is given, the call has one to itself.
std::string to_text(const Value& value, Budget& budget);
std::string to_text(const Value& value);
std::string to_repr(const Value& value, Budget& budget);
std::string to_repr(const Value& value);

}  // namespace shadergen::tool::lang
