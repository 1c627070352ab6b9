// The numbers of a formula, as closures that compute in float64 and keep track of how much rounding
// could change each result in a kernel.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "execute/arrays/array.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool::formula {

struct Approximate {
  double value = 0;
  double variance = 0;  // the square of its rounding error; those of separate steps add up
};

// An index or a loop's variable.
using Variable = Approximate*;

struct Numeric {
  std::function<Approximate()> get;  // may throw an Error with no location
  bool is_integer = false;
  std::set<Variable> reads;
};

std::set<Variable> reads_of(const std::vector<Numeric>& numerics);

enum class ResultType { integer, real, as_operands };

struct MathFunction {
  std::string_view name;
  size_t arity;
  double (*body)(double, double);
  ResultType result = ResultType::real;
  // The error that Vulkan's drivers make however small the result is.
  double absolute_error = 0;
};

// Makes the closures, for kernels whose operations have the given relative error.
class Arithmetic {
 public:
  explicit Arithmetic(double roundoff) : unit_(roundoff * roundoff) {}

  Numeric constant(const lang::Value& number) const;
  Numeric apply(lang::Operator op, const Numeric& left, const Numeric& right) const;
  Numeric call(const MathFunction& function, const std::vector<Numeric>& arguments) const;

 private:
  double unit_;  // the variance that rounding gives to a result of size 1
};

Numeric read(Variable variable, bool is_integer);
// Only the outcome that is chosen is computed.
Numeric choose(const Numeric& test, const Numeric& if_true, const Numeric& if_false);
Numeric element_of(const std::vector<Numeric>& list, const Numeric& index);
Numeric element_of(const std::string& name, const Array& tensor,
                   const std::vector<Numeric>& indices);
// Gives each variable its value, and then computes `body`.
Numeric with_values(const std::vector<Variable>& variables, const std::vector<Numeric>& values,
                    const Numeric& body);
// Computes it once for each set of values of the variables that it reads.
Numeric memoised(const Numeric& numeric);

}  // namespace shadergen::tool::formula
