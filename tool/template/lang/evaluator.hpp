#pragma once

#include <memory>
#include <string_view>

#include "template/lang/expression.hpp"
#include "template/lang/format.hpp"
#include "template/lang/scope.hpp"

namespace shadergen::tool::lang {

// Where the dialects evaluate one expression differently. The defaults are Python's.
struct ExpressionSemantics {
  Formatter show = str;
  Value (*apply)(Operator, const Value&, const Value&) = lang::apply;
  Value (*element)(const Value& subject, const Value& index) = element_at;
  Builtins (*functions)() = python_functions;
  bool undefined_is_value = false;          // a missing name can be passed on and tested
  bool undefined_is_false = false;          // and is false in a condition, as are its members
  bool conditions_must_be_defined = false;  // a condition still may not be undefined
  bool logic_gives_bools = false;           // `and` and `or` do not give an operand
  bool attributes_are_keys = false;
};

inline constexpr ExpressionSemantics kPython;

class Evaluator {
 public:
  explicit Evaluator(const ExpressionSemantics& semantics) : semantics_(semantics) {}

  Value value(const Expr& expr, const ScopePtr& scope) const;
  // May give an undefined value, where the semantics have them.
  Value value_or_undefined(const Expr& expr, const ScopePtr& scope) const;
  bool test(const Expr& expr, const ScopePtr& scope) const;
  // To a name, an element, an attribute, or a sequence of those.
  void assign(const Expr& target, Value value, const ScopePtr& scope) const;

 private:
  Value compute(const Expr& expr, const ScopePtr& scope) const;
  Value look_up(const std::string& name, const Scope& scope) const;
  Value member(const Expr& expr, const ScopePtr& scope) const;
  Value call(const Expr& expr, const ScopePtr& scope) const;
  Value compare(const Expr& expr, const ScopePtr& scope) const;
  Value logic(const Expr& expr, const ScopePtr& scope) const;
  Arguments gather(std::span<const Expr> operands, const ScopePtr& scope) const;
  void comprehend(const Expr& expr, size_t clause, const ScopePtr& scope, Items& out) const;

  const ExpressionSemantics& semantics_;
};

}  // namespace shadergen::tool::lang
