// Lets the headers of templates/conv2d/geometry be included as the members of a struct. Their
// constants come from a generated `Spec`, and their arithmetic is 64 bits wide here.
#pragma once

#include "common/arithmetic.glslh"
#include "conv2d/problem.hpp"

#define CONSTANT(id, type, name, value) const type name = static_cast<type>(spec.name.bits)
#define KNOB(id, name, value) const uint name = read_knob(spec.name, value)

namespace shadergen::ops {

// `spec` must have the problem's sizes.
template <typename Spec>
struct Geometry {
  using uint = std::uint64_t;

  explicit Geometry(const Spec& given) : spec(given) {}

  // One that is out of range counts as 1, so that nothing divides by zero.
  uint read_knob(const Constant<std::uint32_t>& constant, uint fallback) {
    const uint value = constant.is_set != 0 ? knob(constant) : fallback;
    in_range = in_range && value != 0;
    return value != 0 ? value : 1;
  }

  // Of the input, the residual and the output.
  double tensor_bytes(uint element_bytes) const {
    const uint outputs = PIXELS * OUT_CHANNELS * (RESIDUAL ? 2 : 1);
    return static_cast<double>((BATCH * IN_PLANE * IN_CHANNELS + outputs) * element_bytes);
  }

  const Spec spec;
  bool in_range = true;
  KNOB(0, THREADS, 0);
#include "conv2d/geometry/problem.glslh"
};

constexpr double count(std::uint64_t value) { return static_cast<double>(value); }

}  // namespace shadergen::ops
