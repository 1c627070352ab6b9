#version 450
// Rearranges OIHW weights for conv2d_tensor: a workgroup of one subgroup makes one fragment, and
// each lane writes the eight elements that it holds as one 16-byte word. The convolution then
// fills a fragment with one load a lane, whichever way the device deals elements to lanes.
#include "tensor_extensions.glslh"

#include "../common/grid.glslh"
#include "shape.glslh"
const uint PARTS = ${2 if DTYPE == "float" else 1};
CONSTANT(29, bool, PATCH, false);
#include "geometry/fragments.glslh"
#include "fragments.glslh"

$SCALAR = "float" if DTYPE == "float" else "float16_t"
layout(binding = 0) readonly buffer Weights { ${SCALAR} weights[]; };
layout(binding = 1) writeonly buffer Prepared { uvec4 prepared[]; };

shared uvec4 rows[PARTS * LANES];

// The (channel, tap) at place `k` of fragment `step` of the sum. Padding has too high a channel.
uvec2 term_at(uint step, uint k) {
  if (DENSE_PATCH) {
    const uint along = step % ROW_FRAGS * FRAG + k;
    if (along / PIXEL_K >= KERNEL_W) return uvec2(BUNDLE_IN, 0);
    return uvec2(along % PIXEL_K, step / ROW_FRAGS * KERNEL_W + along / PIXEL_K);
  }
  if (DENSE) return uvec2((step * FRAG + k) / TAPS, (step * FRAG + k) % TAPS);
  return uvec2(step / TAPS * FRAG + k, step % TAPS);
}

// The bits of each part of a weight.
uvec2 weight_parts(uint bundle, uint out_channel, uvec2 term) {
  const uint channel = term.x;
  if (out_channel >= BUNDLE_OUT || channel / IN_C != out_channel / OUT_C) return uvec2(0);
  const uint index = ((bundle * BUNDLE_OUT + out_channel) * IN_C + channel % IN_C) * TAPS + term.y;
  $if DTYPE == "half":
    return uvec2(uint(part_to_bits(weights[index])), 0);
  $else:
    return split(vec2(weights[index])) & 0xffffu;
}

void main() {
  const uint fragment = workgroup_index();
  if (fragment >= FRAGMENTS) return;
  const uint lane = gl_SubgroupInvocationID;
  const uint stream = fragment / STREAM_FRAGS;
  const uint band = stream / SUBGROUPS_K;
  const uint bundle = band / (ROW_TILES * SUBGROUPS_M);
  const uint out_channel =
      (band % (ROW_TILES * SUBGROUPS_M) * FRAGS_M + fragment % FRAGS_M) * FRAG + lane * 8 / FRAG;
  const uint own_step = fragment % STREAM_FRAGS / FRAGS_M;
  const uint step =
      (own_step / STEPS * SUBGROUPS_K + stream % SUBGROUPS_K) * STEPS + own_step % STEPS;

  for (uint part = 0; part < PARTS; ++part) {
    uvec4 words = uvec4(0);
    for (uint e = 0; e < 8; ++e) {
      const uvec2 bits = weight_parts(bundle, out_channel, term_at(step, lane * 8 % FRAG + e));
      words[e / 2] |= bits[part] << (e % 2 * 16);
    }
    rows[part * LANES + lane] = words;
  }
  barrier();

  for (uint part = 0; part < PARTS; ++part) {
    WeightFragment matrix;
    coopMatLoad(matrix, rows, part * LANES, FRAG / 8, gl_CooperativeMatrixLayoutRowMajor);
    uvec4 words = uvec4(0);
    [[unroll]] for (uint e = 0; e < 8; ++e) {
      words[word_of(e)] |= uint(part_to_bits(matrix[e])) << (e % 2 * 16);
    }
    prepared[(fragment * PARTS + part) * LANES + lane] = words;
  }
}
