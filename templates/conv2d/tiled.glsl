#version 450
// conv2d for any Vulkan 1.1 device: an implicit GEMM in f32 with a tile of sums in each thread's
// registers. The sum runs over quads, which are four channels at one filter tap.
#extension GL_EXT_control_flow_attributes : require
$if DTYPE == "half":
  #extension GL_EXT_shader_16bit_storage : require

#include "../common/grid.glslh"
#include "shape.glslh"

// A thread owns 4 * VECS_M output channels of PIXELS_N pixels. Threads along K share a tile and
// split its sum, which keeps a small image from leaving most of the device idle.
// THREADS is THREADS_M * THREADS_N * THREADS_K.
layout(constant_id = 20) const uint VECS_M = 1;
layout(constant_id = 21) const uint PIXELS_N = 1;
layout(constant_id = 22) const uint THREADS_M = 1;
layout(constant_id = 23) const uint THREADS_N = 1;
layout(constant_id = 24) const uint THREADS_K = 1;
// Quads that a thread takes from each stage of shared memory.
layout(constant_id = 25) const uint DEPTH = 1;

$SCALAR = "float" if DTYPE == "float" else "float16_t"
layout(binding = 0) readonly buffer Input { ${SCALAR} x[]; };
layout(binding = 1) readonly buffer Prepared { vec4 prepared[]; };
layout(binding = 2) readonly buffer Bias { ${SCALAR} bias[]; };
layout(binding = 3) writeonly buffer Output { ${SCALAR} y[]; };

const uint OUT_VECS = CEIL_DIV(OUT_C, 4);
const uint QUADS = CEIL_DIV(IN_C, 4) * TAPS;
const uint ROW_VECS = THREADS_M * VECS_M;
const uint COLUMNS = THREADS_N * PIXELS_N;
const uint ROW_TILES = CEIL_DIV(OUT_VECS, ROW_VECS);
const uint PIXEL_TILES = CEIL_DIV(PIXELS, COLUMNS);
const uint STAGE_QUADS = THREADS_K * DEPTH;
const uint STAGES = CEIL_DIV(QUADS, STAGE_QUADS);

// A stage is [quad][column] of pixels, then [4 * quad + channel][row] of weights.
const uint PIXEL_VECS = STAGE_QUADS * COLUMNS;
const uint WEIGHT_VECS = STAGE_QUADS * 4 * ROW_VECS;
const uint SPLIT_VECS = THREADS_K > 1 ? THREADS * PIXELS_N : 0;
shared vec4 scratch[PIXEL_VECS + WEIGHT_VECS > SPLIT_VECS ? PIXEL_VECS + WEIGHT_VECS : SPLIT_VECS];

const uint PIXEL_TURNS = CEIL_DIV(PIXEL_VECS, THREADS);
const uint WEIGHT_TURNS = CEIL_DIV(WEIGHT_VECS, THREADS);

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
    // In a stage of whole filters, a turn's tap is the same from stage to stage.
    const bool fixed_taps = STAGE_QUADS % TAPS == 0;
    const uint channel = 4 * (fixed_taps ? stage * (STAGE_QUADS / TAPS) + at.y / TAPS : quad / TAPS);
    uint offset;
    const bool inside = locate_tap(pixel % OUT_PLANE, (fixed_taps ? at.y : quad) % TAPS, offset);
    const uint first = input_plane(pixel / OUT_PLANE, group, channel) + offset;
    held_pixels[turn] = vec4(0.0);
    [[unroll]] for (uint e = 0; e < 4; ++e) {
      if (inside && channel + (IN_C % 4 == 0 ? 0 : e) < IN_C) {
        held_pixels[turn][e] = float(x[first + e * IN_PLANE]);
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
  const uint first = output_plane(pixel / OUT_PLANE, group, channel) + pixel % OUT_PLANE;
  [[unroll]] for (uint e = 0; e < 4; ++e) {
    if (OUT_C % (4 * ROW_VECS) != 0 && channel + e >= OUT_C) continue;
    const float offset = float(bias[group * OUT_C + channel + e]);
    y[first + e * OUT_PLANE] = ${SCALAR}(sum[e] + offset);
  }
}

void main() {
  const uint index = workgroup_index();
  if (index >= ROW_TILES * PIXEL_TILES * GROUPS) return;
  first_vec = index % ROW_TILES * ROW_VECS;
  first_pixel = index / ROW_TILES % PIXEL_TILES * COLUMNS;
  group = index / (ROW_TILES * PIXEL_TILES) % GROUPS;
  const uint thread_n = thread_index() % THREADS_N;
  const uint thread_m = thread_index() / THREADS_N % THREADS_M;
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
        sum += scratch[n * THREADS + (k * THREADS_M + thread_m) * THREADS_N + thread_n];
      }
      store(m * THREADS_M + thread_m, n * THREADS_N + thread_n, sum);
    }
    barrier();
  }
}
