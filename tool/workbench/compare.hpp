#pragma once

#include <optional>

#include "workbench/npy.hpp"

namespace shadergen::tool {

// An element passes if |actual - expected| <= absolute + relative * |expected|. Where one is not
// given, the type of the result sets it.
struct Tolerance {
  std::optional<double> absolute;
  std::optional<double> relative;
};

struct Comparison {
  bool matches;
  std::string text;  // completes "<the binding> ..."
};

// A NaN matches a NaN. The shapes may differ, if the counts do not.
Comparison compare(const Array& actual, const Array& expected, const Tolerance& tolerance);

}  // namespace shadergen::tool
