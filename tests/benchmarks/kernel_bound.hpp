// Measures about the least time of a dense convolution on cooperative matrices, after a barrier.
#pragma once

#include <algorithm>
#include <cmath>
#include <shadergen/named_arguments.hpp>
#include <shadergen/timing.hpp>

#include "matrix_kernels.hpp"
#include "trial.hpp"

namespace shadergen::reference {

// The longer of two dispatches. One makes all the products, spread evenly over the device, from one
// load in each thread. The other only moves each byte once. Nothing if the device cannot run them.
// `halves` has the same shape in f16, as the rate of products depends on their values.
inline std::optional<double> least_microseconds(Device& device, const Trial& trial,
                                                const Trial& halves) {
  const KernelInfo* kernel = matrix_kernels::library().try_kernel("bound");
  const std::uint64_t units = device.info().compute_units;
  if (kernel == nullptr || units == 0 || !device.supports(*kernel)) return {};

  constexpr std::uint64_t kThreads = 256;
  const auto time = [&](const Trial& data, std::uint64_t workgroups, std::uint64_t most_words,
                        std::uint64_t rounds) {
    NamedArguments arguments(*kernel);
    arguments.set("WORKGROUPS", workgroups).set("ROUNDS", rounds);
    for (const auto& [name, words, tensor] :
         {std::tuple("x", "X_WORDS", &data.x), std::tuple("w", "W_WORDS", &data.weights),
          std::tuple("y", "Y_WORDS", &data.y)}) {
      arguments.set(name, tensor->buffer().address());
      arguments.set(words, std::min(tensor->buffer().size_bytes() / 16, most_words));
    }
    return measure(device,
                   [&](Commands& commands) { commands.dispatch(arguments, Groups(workgroups)); });
  };

  constexpr std::uint64_t kRoundProducts = kThreads / 32 * 4 * 16 * 16 * 16;
  const ops::Nchw filter = std::get<ops::Conv2dShape>(trial.task).weights();
  const std::uint64_t products =
      trial.y.count() * (filter.elements() / filter.n) * (trial.type == Scalar::f32 ? 3 : 1);
  const double multiplying =
      time(halves, units, units * kThreads, products / units / kRoundProducts);
  double moving = HUGE_VAL;
  for (const std::uint64_t waves : {1, 4, 32}) {
    moving = std::min(moving, time(trial, units * waves, UINT64_MAX, 0));
  }
  return std::max(multiplying, moving);
}

}  // namespace shadergen::reference
