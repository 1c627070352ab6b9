// The ops by their definitions, in float64. Each gives one element of the flat output.
#pragma once

#include <functional>
#include <span>

#include "shadergen/ops.hpp"

namespace shadergen::reference {

using Values = std::span<const float>;

double conv2d(const ops::Conv2dShape& shape, Values x, Values weights, Values bias, Values residual,
              std::uint64_t index);
double pool2d(const ops::Pool2dShape& shape, Values x, std::uint64_t index);
double pad(const ops::PadShape& shape, float value, Values x, std::uint64_t index);
// `x` and the output are the floats of textures, x first.
double pad_texture(const ops::PadShape& shape, float value, Values x, std::uint64_t index);
double pack(const ops::PackShape& shape, Values x, std::uint64_t index);

// The L2 norm of the difference over that of the expected values, at every `step`th element.
// Infinite unless infinities and NaNs are exactly where they are expected.
double relative_error(Values got, const std::function<double(std::uint64_t)>& expected,
                      std::uint64_t step = 1);

// Seeded, and uniform between the bounds.
std::vector<float> random_values(std::uint64_t count, unsigned seed, float low = -1);

}  // namespace shadergen::reference
