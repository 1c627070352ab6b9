// The host's side of templates/conv2d/tiled.glsl, which says what each knob means.
#pragma once

#include "conv2d/problem.hpp"

namespace shadergen::ops {

struct TiledKnobs {
  std::uint32_t threads, vecs_m, pixels_n, threads_m, threads_n, threads_k, depth;
};

inline constexpr KnobName<TiledKnobs> kTiledKnobs[] = {
    {"THREADS", &TiledKnobs::threads},     {"VECS_M", &TiledKnobs::vecs_m},
    {"PIXELS_N", &TiledKnobs::pixels_n},   {"THREADS_M", &TiledKnobs::threads_m},
    {"THREADS_N", &TiledKnobs::threads_n}, {"THREADS_K", &TiledKnobs::threads_k},
    {"DEPTH", &TiledKnobs::depth}};

// Nothing for knobs that do not fit the problem or the device.
std::optional<WorkEstimate> work_of(const ConvProblem& problem, const DeviceTraits& traits,
                                    const TiledKnobs& knobs);
// The knobs worth rating.
std::vector<TiledKnobs> tiled_space(const ConvProblem& problem, const DeviceTraits& traits);

// The floats that conv2d_tiled_weights writes.
std::uint64_t tiled_weight_count(const ConvProblem& problem);

}  // namespace shadergen::ops
