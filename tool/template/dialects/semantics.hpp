#pragma once

#include <memory>

#include "template/dialects/loop_iterator.hpp"
#include "template/lang/evaluator.hpp"

namespace shadergen::tool::dialect {

// Where the dialects run one tree differently. The defaults are Python's.
struct Semantics {
  lang::ExpressionSemantics expressions;
  // What a loop goes through, given whether it binds several names.
  lang::Value (*loop_items)(const lang::Value& value, bool unpacks) = [](const lang::Value& value,
                                                                         bool) { return value; };
  // The variable `loop`. Where there is none, a loop's variables also outlive it.
  lang::Value (*loop_variable)(const std::shared_ptr<LoopIterator>& loop, size_t index) = nullptr;
  bool macros_have_namespaces = false;  // `self::name`, known from the top of the file
  bool only_loops_have_scopes = false;  // so what a `filter` or a loop's `else` sets outlives it
  // A loop's `else` also runs if `break` or `continue` ended every iteration.
  bool else_after_early_exit = false;
};

inline constexpr Semantics kPythonSemantics;

}  // namespace shadergen::tool::dialect
