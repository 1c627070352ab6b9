#version 450
// Constant padding of a 3D texture whose texels hold four channels, with the images of the batch
// stacked along z. Channels past the last are written as zeros.
#extension GL_EXT_control_flow_attributes : require

layout(constant_id = 0) const uint THREADS_X = 1;
layout(constant_id = 1) const uint THREADS_Y = 1;
layout(constant_id = 2) const uint THREADS_Z = 1;
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;

#include "padding.glslh"

layout(binding = 0) uniform sampler3D x;
layout(binding = 1, ${FORMAT}) writeonly uniform image3D y;

const uint IN_SLICES = (IN_C + 3) / 4;
// An input with no channels still has one slice to read.
const int LAST_SLICE = IN_SLICES == 0 ? 0 : int(IN_SLICES) - 1;
const uint OUT_SLICES = (OUT_C + 3) / 4;
const uint STACKS = (OUT_SLICES + ITEMS - 1) / ITEMS;
// An output texel starts at this channel of an input texel, and may run on into the next.
const uint SHIFT = (4 - FRONT % 4) % 4;
const uint FETCHES = SHIFT == 0 ? ITEMS : ITEMS + 1;

void main() {
  const uvec3 at = gl_GlobalInvocationID;
  if (any(greaterThanEqual(at, uvec3(OUT_W, OUT_H, BATCH * STACKS)))) return;
  const uint image = at.z / STACKS;
  const uint first = at.z % STACKS * ITEMS;
  const ivec2 source = ivec2(at.xy - uvec2(LEFT, TOP));
  const ivec2 nearest = clamp(source, ivec2(0), ivec2(IN_W - 1, IN_H - 1));

  // As integers, since a driver may assume that no float is an infinity or a NaN.
  uvec4 texels[FETCHES];
  [[unroll]] for (uint item = 0; item < FETCHES; ++item) {
    const int slice = clamp(int(first + item - (FRONT + 3) / 4), 0, LAST_SLICE);
    texels[item] = floatBitsToUint(texelFetch(x, ivec3(nearest, image * IN_SLICES + slice), 0));
  }
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    uvec4 texel;
    [[unroll]] for (uint e = 0; e < 4; ++e) {
      const uint channel = (first + item) * 4 + e;
      const bool inside = source == nearest && channel - FRONT < IN_C;
      const uint filler = channel < OUT_C ? floatBitsToUint(value) : 0;
      texel[e] = inside ? texels[item + (SHIFT + e) / 4][(SHIFT + e) % 4] : filler;
    }
    if (first + item < OUT_SLICES) {
      imageStore(y, ivec3(at.xy, image * OUT_SLICES + first + item), uintBitsToFloat(texel));
    }
  }
}
