// The host's side of templates/conv2d/tensor.glsl, which says what each knob means.
#pragma once

#include "conv2d/problem.hpp"

namespace shadergen::ops {

struct TensorKnobs {
  std::uint32_t threads, fragment;
  std::uint32_t frags_m, frags_n, subgroups_m, subgroups_n, subgroups_k;
  std::uint32_t depth, ahead, unroll, drain, load, store;
  std::uint32_t tile_h, tile_w;  // 0 in the kernel that gathers

  bool patch() const { return tile_w != 0; }
};

inline constexpr KnobName<TensorKnobs> kTensorKnobs[] = {{"THREADS", &TensorKnobs::threads},
                                                         {"FRAG", &TensorKnobs::fragment},
                                                         {"FRAGS_M", &TensorKnobs::frags_m},
                                                         {"FRAGS_N", &TensorKnobs::frags_n},
                                                         {"SUBGROUPS_M", &TensorKnobs::subgroups_m},
                                                         {"SUBGROUPS_N", &TensorKnobs::subgroups_n},
                                                         {"SUBGROUPS_K", &TensorKnobs::subgroups_k},
                                                         {"DEPTH", &TensorKnobs::depth},
                                                         {"AHEAD", &TensorKnobs::ahead},
                                                         {"UNROLL", &TensorKnobs::unroll},
                                                         {"DRAIN", &TensorKnobs::drain},
                                                         {"LOAD", &TensorKnobs::load},
                                                         {"STORE", &TensorKnobs::store},
                                                         {"TILE_H", &TensorKnobs::tile_h},
                                                         {"TILE_W", &TensorKnobs::tile_w}};

// Nothing for knobs that do not fit the problem or the device.
std::optional<WorkEstimate> work_of(const ConvProblem& problem, const DeviceTraits& traits,
                                    const TensorKnobs& knobs);
// The knobs worth rating.
std::vector<TensorKnobs> tensor_space(const ConvProblem& problem, const DeviceTraits& traits);

struct TensorWeights {
  Constants constants;      // of conv2d_tensor_weights
  std::uint64_t fragments;  // that it makes, one in each workgroup
  std::uint64_t elements;   // with room for what the convolution reads past the end
};
TensorWeights tensor_weights(const ConvProblem& problem, const TensorKnobs& knobs);

}  // namespace shadergen::ops
