// A convolution as its kernels see it, and what they need to know of a device.
#pragma once

#include "common/planner.hpp"
#include "conv2d/cost.hpp"

namespace shadergen::ops {

struct ConvAxis {
  std::uint64_t in, out, kernel, stride, pad, dilation;

  std::uint64_t reach() const { return (kernel - 1) * dilation; }
};

struct ConvProblem {
  ConvProblem(const Conv2dShape& shape, Scalar type);

  std::uint64_t batch, groups;
  std::uint64_t in_c, out_c;  // of one group
  ConvAxis h, w;
  std::uint64_t bytes;  // of an element

  std::uint64_t taps() const { return h.kernel * w.kernel; }
  std::uint64_t pixels() const { return batch * h.out * w.out; }
  bool pointwise() const { return taps() == 1 && h.stride * w.stride == 1 && h.pad + w.pad == 0; }
};

// A specialisation constant, and the member of a kernel's struct of knobs that holds it.
template <typename Knobs>
struct KnobName {
  const char* name;
  std::uint32_t Knobs::* member;
};

template <typename Knobs, std::size_t N>
Knobs knobs_of(const KernelChoice& choice, const KnobName<Knobs> (&names)[N]) {
  Knobs knobs{};
  for (const auto& [name, member] : names) knobs.*member = knob(choice, name);
  return knobs;
}

template <typename Knobs, std::size_t N>
KernelChoice choice_of(std::string kernel, const Knobs& knobs, const KnobName<Knobs> (&names)[N]) {
  KernelChoice choice{std::move(kernel)};
  for (const auto& [name, member] : names) {
    if (knobs.*member != 0) choice.constants[name] = knobs.*member;
  }
  return choice;
}

// Whether a tile is so much too large that one of half the size would do.
constexpr bool oversized(std::uint64_t tile, std::uint64_t size, std::uint64_t smallest) {
  return tile > smallest && tile >= 2 * size;
}

}  // namespace shadergen::ops
