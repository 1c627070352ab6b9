#version 450
// Rearranges OIHW weights for conv2d_tiled and conv2d_depthwise.
$if DTYPE == "half":
  #extension GL_EXT_shader_16bit_storage : require

#include "../common/grid.glslh"
#include "shape.glslh"
#include "geometry/tiled_weights.glslh"

layout(binding = 0) readonly buffer Weights { ${"float" if DTYPE == "float" else "float16_t"} weights[]; };
layout(binding = 1) writeonly buffer Prepared { float prepared[]; };

const uint OUT_PADDED = OUT_VECS * 4;
const uint K = QUADS * 4;

void main() {
  const uint index = workgroup_index() * THREADS + thread_index();
  if (index >= PREPARED) return;
  const uint out_channel = index % OUT_PADDED;
  const uint k = index / OUT_PADDED % K;
  const uint group = index / (OUT_PADDED * K);
  const uint channel = k / (4 * TAPS) * 4 + k % 4;

  float value = 0.0;
  if (out_channel < OUT_C && channel < IN_C) {
    value = float(weights[((group * OUT_C + out_channel) * IN_C + channel) * TAPS + k / 4 % TAPS]);
  }
  prepared[index] = value;
}
