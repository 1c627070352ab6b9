// Tensors on the host: making them up, and telling how far apart two are.
#pragma once

#include <span>
#include <vector>

#include "shadergen/types.hpp"

namespace shadergen::tool::tune {

// Uniform from `low` to `high`, and the same for the same seed.
std::vector<std::byte> random_elements(Scalar type, std::uint64_t count, double low, double high,
                                       std::uint64_t seed);

// The L2 norm of the difference, over that of `expected`. Infinite unless both have the same
// infinities and NaNs in the same places.
double relative_difference(Scalar type, std::span<const std::byte> got,
                           std::span<const std::byte> expected);

// What rounding may leave between two right results.
double usual_tolerance(Scalar type);

}  // namespace shadergen::tool::tune
