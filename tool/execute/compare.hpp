#pragma once

#include <optional>

#include "execute/array.hpp"

namespace shadergen::tool {

// An element passes if |actual - expected| <= absolute + relative * |expected|. By default the
// type of the result sets `relative`, and `absolute` follows the size of the expected values.
struct Tolerance {
  std::optional<double> absolute;
  std::optional<double> relative;
  double widening = 1;  // of those defaults, for expected values that have errors of their own
};

struct Comparison {
  bool matches;
  std::string text;  // completes "<the binding> ..."
};

// A NaN matches a NaN. The shapes may differ, if the counts do not.
Comparison compare(const Array& actual, const Array& expected, const Tolerance& tolerance);

// The L2 norm of the difference over that of `expected`, which has the same type and count.
// Infinite unless both have the same infinities and NaNs in the same places.
double relative_difference(const Array& actual, const Array& expected);
// Of that, what rounding may leave between two right results.
double usual_difference(Scalar scalar);

}  // namespace shadergen::tool
