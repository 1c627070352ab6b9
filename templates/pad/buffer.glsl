#version 450
// Constant padding of an NCHW buffer. Threads go along the flat output, so that stores are aligned
// whatever the widths. Elements move as integers, since Vulkan lets a driver assume that no float
// is an infinity or a NaN, and flush subnormals when it converts one.
#extension GL_EXT_control_flow_attributes : require
$if DTYPE == "half":
  #extension GL_EXT_shader_16bit_storage : require

#include "../common/grid.glslh"
#include "padding.glslh"

$BITS = "uint" if DTYPE == "float" else "uint16_t"
layout(binding = 0) readonly buffer Input { ${BITS} x[]; };
layout(binding = 1) writeonly buffer Output { ${BITS} y[]; };

const uint OUTPUTS = BATCH * OUT_C * OUT_H * OUT_W;

uint fill_bits() {
  const uint word = floatBitsToUint(value);
  $if DTYPE == "float":
    return word;
  $else:
    // Rounds to the nearest f16, ties to even. A subnormal result keeps fewer of the bits.
    const uint magnitude = word & 0x7fffffffu;
    const bool normal = magnitude >= 0x38800000u;
    const uint kept = normal ? magnitude - 0x38000000u : magnitude & 0x7fffffu | 0x800000u;
    const uint shift = normal ? 13 : min(126 - (magnitude >> 23), 25);
    const uint rounded = (kept + (1u << shift - 1) - 1 + (kept >> shift & 1)) >> shift;
    return word >> 16 & 0x8000u | (magnitude > 0x7f800000u ? 0x7e00u : min(rounded, 0x7c00u));
}

void main() {
  const uint fill = fill_bits();
  const uint first = workgroup_index() * ITEMS * THREADS + thread_index();
  uint values[ITEMS];
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    const uint index = first + item * THREADS;
    const uint line = index / OUT_W;
    const uint plane = line / OUT_H;
    const uint image = plane / OUT_C;
    // Before the input these wrap round to huge values.
    const uint column = index - line * OUT_W - LEFT;
    const uint row = line - plane * OUT_H - TOP;
    const uint channel = plane - image * OUT_C - FRONT;
    const bool inside = all(lessThan(uvec4(column, row, channel, image),
                                     uvec4(IN_W, IN_H, IN_C, BATCH)));
    const uint source = ((image * IN_C + channel) * IN_H + row) * IN_W + column;
    const uint loaded = uint(x[inside ? source : 0]);
    values[item] = inside ? loaded : fill;
  }
  // With a branch for each store, a compiler moves each load behind its own, one after another.
  if (first + (ITEMS - 1) * THREADS < OUTPUTS) {
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
      y[first + item * THREADS] = ${BITS}(values[item]);
    }
    return;
  }
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    const uint index = first + item * THREADS;
    if (index < OUTPUTS) y[index] = ${BITS}(values[item]);
  }
}
