#pragma once

#include <optional>
#include <span>

#include "execute/arrays/array.hpp"

namespace shadergen::tool {

// An element passes if |actual - expected| <= absolute + relative * |expected|. By default the
// type of the result sets `relative`, and `absolute` follows the size of the expected values.
struct Tolerance {
  std::optional<double> absolute;
  std::optional<double> relative;
  double widening = 1;  // of those defaults, for expected values that have errors of their own
  Scalar precision = Scalar::none;  // the type that sets the defaults, if not the result's
  // Of each element, from a formula that knows how much its terms cancel. It is then the default
  // for `absolute`.
  std::span<const double> rounding_errors;
};

// For expected values that another kernel computed. They have rounding errors too, and a kernel
// may trade a few bits for speed.
inline constexpr double kKernelWidening = 4;

// The relative error that one operation in this type is allowed, with room to spare.
double roundoff_of(Scalar scalar);

struct Comparison {
  bool matches;
  std::string text;  // completes "<the binding> ..."
};

// A NaN matches a NaN. The shapes may differ, if the counts do not.
Comparison compare(const Array& actual, const Array& expected, const Tolerance& tolerance);

// The L2 norm of the difference over that of `expected`, which has the same type and count.
// Infinite unless both have the same infinities and NaNs in the same places.
double relative_difference(const Array& actual, const Array& expected);

struct KernelComparison {
  double difference;  // see relative_difference
  std::string fault;  // completes "<the binding> ...", or is empty if the two agree
};

// Compares with the result of another kernel, of the same type and count. Without
// `most_difference`, the type sets it, and each element is compared as well.
KernelComparison compare_with_kernel(const Array& actual, const Array& reference,
                                     std::optional<double> most_difference);

}  // namespace shadergen::tool
