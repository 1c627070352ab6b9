// `sum`, `max` and the like, over loops.
#pragma once

#include <span>

#include "execute/formula/numeric.hpp"

namespace shadergen::tool::formula {

// Of all the loops that compute one tensor.
inline constexpr double kMaxIterations = 1e9;

class Accumulator;

// Some numbers, one after another.
struct Series {
  std::function<void(Accumulator&)> feed;
  bool is_integer = true;
  std::set<Variable> reads;
};

Series only(const Numeric& number);
Series concatenated(const std::vector<Series>& parts);
Series filtered(const Numeric& test, const Series& body);
// `body`, once for each value of the variable. `range` is the start, the stop and the step.
// `iterations` counts towards the limit.
Series looped(Variable variable, const std::vector<Numeric>& range, const Series& body,
              double& iterations);

std::span<const std::string_view> reduction_names();
// `name` is one of those. A `fallback` is the result for an empty series.
Numeric reduced(std::string_view name, const Series& series, const Numeric* fallback,
                double roundoff);

}  // namespace shadergen::tool::formula
