#version 450
// Constant padding of an NCHW buffer. Threads go along the flat output, so that stores are aligned
// whatever the widths.
#extension GL_EXT_control_flow_attributes : require
$if DTYPE == "half":
  #extension GL_EXT_shader_16bit_storage : require

#include "../common/grid.glslh"
#include "padding.glslh"

$SCALAR = "float" if DTYPE == "float" else "float16_t"
layout(binding = 0) readonly buffer Input { ${SCALAR} x[]; };
layout(binding = 1) writeonly buffer Output { ${SCALAR} y[]; };

const uint OUTPUTS = BATCH * OUT_C * OUT_H * OUT_W;

void main() {
  const uint first = workgroup_index() * ITEMS * THREADS + thread_index();
  float values[ITEMS];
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
    const float loaded = float(x[inside ? source : 0]);
    values[item] = inside ? loaded : value;
  }
  // With a branch for each store, a compiler moves each load behind its own, one after another.
  if (first + (ITEMS - 1) * THREADS < OUTPUTS) {
    [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
      y[first + item * THREADS] = ${SCALAR}(values[item]);
    }
    return;
  }
  [[unroll]] for (uint item = 0; item < ITEMS; ++item) {
    const uint index = first + item * THREADS;
    if (index < OUTPUTS) y[index] = ${SCALAR}(values[item]);
  }
}
