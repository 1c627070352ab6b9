#version 450
// conv2d for any Vulkan 1.1 device: an implicit GEMM in f32 with a tile of sums in each thread's
// registers. The sum runs over quads, which are four channels at one filter tap.
#extension GL_EXT_control_flow_attributes : require
$if DTYPE == "half":
  #extension GL_EXT_shader_16bit_storage : require

#include "../common/grid.glslh"
#include "shape.glslh"
#include "geometry/tiled.glslh"
#include "activation.glslh"

$SCALAR = "float" if DTYPE == "float" else "float16_t"
layout(binding = 0) readonly buffer Input { ${SCALAR} x[]; };
layout(binding = 1) readonly buffer Prepared { vec4 prepared[]; };
layout(binding = 2) readonly buffer Bias { ${SCALAR} bias[]; };
layout(binding = 3) writeonly buffer Output { ${SCALAR} y[]; };
$if ADDS:
  layout(binding = 4) readonly buffer Residual { ${SCALAR} residual[]; };

shared vec4 scratch[SCRATCH_VECS];

uint group, first_vec, first_pixel;
vec4 held_pixels[PIXEL_TURNS];
vec4 held_weights[WEIGHT_TURNS];

// Loads the next stage into registers, so that its latency passes while this one is multiplied.
void fetch(uint stage) {
  [[unroll]] for (uint turn = 0; turn < PIXEL_TURNS; ++turn) {
    const uvec2 at = walk(turn, COLUMNS);
    // Columns past the end repeat the last pixel; nothing is stored for them.
    const uint pixel = min(first_pixel + at.x, PIXELS - 1);
    const uint quad = stage * STAGE_QUADS + at.y;
    const uint channel = 4 * (FIXED_TAPS ? stage * (STAGE_QUADS / TAPS) + at.y / TAPS : quad / TAPS);
    uint offset;
    const bool inside = locate_tap(pixel % OUT_PLANE, (FIXED_TAPS ? at.y : quad) % TAPS, offset);
    const uint first = input_at(pixel / OUT_PLANE, group * IN_C + channel, offset);
    held_pixels[turn] = vec4(0.0);
    [[unroll]] for (uint e = 0; e < 4; ++e) {
      if (inside && channel + (IN_C % 4 == 0 ? 0 : e) < IN_C) {
        held_pixels[turn][e] = float(x[first + e * IN_CHANNEL_STEP]);
      }
    }
  }
  [[unroll]] for (uint turn = 0; turn < WEIGHT_TURNS; ++turn) {
    const uvec2 at = walk(turn, ROW_VECS);
    const uint k = stage * STAGE_QUADS * 4 + at.y;
    held_weights[turn] = vec4(0.0);
    if (k < QUADS * 4) {
      held_weights[turn] =
          prepared[(group * QUADS * 4 + k) * OUT_VECS + min(first_vec + at.x, OUT_VECS - 1)];
    }
  }
}

void stash() {
  [[unroll]] for (uint turn = 0; turn < PIXEL_TURNS; ++turn) {
    const uint index = turn * THREADS + thread_index();
    if (PIXEL_VECS % THREADS == 0 || index < PIXEL_VECS) scratch[index] = held_pixels[turn];
  }
  [[unroll]] for (uint turn = 0; turn < WEIGHT_TURNS; ++turn) {
    const uint index = turn * THREADS + thread_index();
    if (WEIGHT_VECS % THREADS == 0 || index < WEIGHT_VECS) {
      scratch[PIXEL_VECS + index] = held_weights[turn];
    }
  }
}

void store(uint row_vec, uint column, vec4 sum) {
  const uint pixel = first_pixel + column;
  if (PIXELS % COLUMNS != 0 && pixel >= PIXELS) return;
  const uint channel = (first_vec + row_vec) * 4;
  const uint first = output_of(pixel, group * OUT_C + channel);
  [[unroll]] for (uint e = 0; e < 4; ++e) {
    if (OUT_C % (4 * ROW_VECS) != 0 && channel + e >= OUT_C) continue;
    float total = sum[e] + float(bias[group * OUT_C + channel + e]);
    $if ADDS:
      if (RESIDUAL) total += float(residual[first + e * OUT_CHANNEL_STEP]);
    y[first + e * OUT_CHANNEL_STEP] = ${SCALAR}(activated(total));
  }
}

void main() {
  const uint index = workgroup_index();
  if (index >= WORKGROUPS) return;
  first_vec = index % ROW_TILES * ROW_VECS;
  first_pixel = index / ROW_TILES % PIXEL_TILES * COLUMNS;
  group = index / (ROW_TILES * PIXEL_TILES) % GROUPS;
  // Neighbouring threads write neighbouring outputs.
  const uint in_tile = thread_index() % (THREADS_N * THREADS_M);
  const uint thread_n = CHANNELS_LAST ? in_tile / THREADS_M : in_tile % THREADS_N;
  const uint thread_m = CHANNELS_LAST ? in_tile % THREADS_M : in_tile / THREADS_N;
  const uint thread_k = thread_index() / (THREADS_N * THREADS_M);

  vec4 sums[VECS_M][PIXELS_N];
  [[unroll]] for (uint m = 0; m < VECS_M; ++m) {
    [[unroll]] for (uint n = 0; n < PIXELS_N; ++n) sums[m][n] = vec4(0.0);
  }

  fetch(0);
  [[dont_unroll]] for (uint stage = 0; stage < STAGES; ++stage) {
    stash();
    barrier();
    if (stage + 1 < STAGES) fetch(stage + 1);
    [[unroll]] for (uint step = 0; step < DEPTH; ++step) {
      const uint quad = thread_k * DEPTH + step;
      vec4 pixels[PIXELS_N];
      [[unroll]] for (uint n = 0; n < PIXELS_N; ++n) {
        pixels[n] = scratch[quad * COLUMNS + n * THREADS_N + thread_n];
      }
      [[unroll]] for (uint e = 0; e < 4; ++e) {
        [[unroll]] for (uint m = 0; m < VECS_M; ++m) {
          const vec4 w = scratch[PIXEL_VECS + (quad * 4 + e) * ROW_VECS + m * THREADS_M + thread_m];
          [[unroll]] for (uint n = 0; n < PIXELS_N; ++n) sums[m][n] += w * pixels[n][e];
        }
      }
    }
    barrier();
  }

  [[unroll]] for (uint m = 0; m < VECS_M; ++m) {
    if (THREADS_K == 1) {
      [[unroll]] for (uint n = 0; n < PIXELS_N; ++n) {
        store(m * THREADS_M + thread_m, n * THREADS_N + thread_n, sums[m][n]);
      }
      continue;
    }
    // Each thread along K adds up and stores its share of the pixels.
    [[unroll]] for (uint n = 0; n < PIXELS_N; ++n) {
      scratch[n * THREADS + thread_index()] = sums[m][n];
    }
    barrier();
    for (uint n = thread_k; n < PIXELS_N; n += THREADS_K) {
      vec4 sum = vec4(0.0);
      [[unroll]] for (uint k = 0; k < THREADS_K; ++k) {
        sum += scratch[n * THREADS + k * THREADS_M * THREADS_N + in_tile];
      }
      store(m * THREADS_M + thread_m, n * THREADS_N + thread_n, sum);
    }
    barrier();
  }
}
