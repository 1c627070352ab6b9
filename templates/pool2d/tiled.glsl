#version 450
// pool2d for small windows. A thread loads the patch under ROWS vectors of outputs into registers,
// once, however much the windows overlap. A vector is {{ WIDTH }} channels of a pixel. Where a
// pixel has one channel it is columns instead, and must divide the input's and the output's width.
#extension GL_EXT_control_flow_attributes : require
{%- if DTYPE == "half" %}
#extension GL_EXT_shader_16bit_storage : require
{%- endif %}
#include "../common/chain_extensions.glslh"
{%- set wide = "float" if WIDTH == 1 else "vec" ~ WIDTH %}
{%- set stored = wide if DTYPE == "float" else "float16_t" if WIDTH == 1 else "f16" ~ wide %}
{%- set words = "uint" if WIDTH == 1 else "u" ~ wide %}
{%- set bits = words if DTYPE == "float" else "uint16_t" if WIDTH == 1 else "u16" ~ wide %}

#define ELEMENT_BITS {{ 16 if DTYPE == "half" else 32 }}
#include "pooling.glslh"

layout(constant_id = 20) const uint ROWS = 1;

#define VALUE_TYPE {{ stored }}
#define BITS_TYPE {{ bits }}
#define VALUE_BYTES {{ WIDTH * (2 if DTYPE == "half" else 4) }}
#include "tensors.glslh"

const uint WIDTH = {{ WIDTH }};
const uint SLICES = CEIL_DIV(CHANNELS, WIDTH);
// A run is the columns of one vector.
const uint RUN = CHANNELS == 1 ? WIDTH : 1;
const uint IN_RUNS = IN_W / RUN;
const uint OUT_RUNS = OUT_W / RUN;
const uint BANDS = CEIL_DIV(OUT_H, ROWS);
const uint INVOCATIONS = PLANES * BANDS * OUT_RUNS * SLICES;
// Loads are aligned, so they start LEAD columns left of the first window.
const uint PAD_RUNS = CEIL_DIV(PAD_W, RUN);
const uint LEAD = PAD_RUNS * RUN - PAD_W;
const uint PATCH_H = (ROWS - 1) * STRIDE_H + REACH_H + 1;
const uint PATCH_RUNS = CEIL_DIV(LEAD + (RUN - 1) * STRIDE_W + REACH_W + 1, RUN);

const uint SHARED_BYTES = 0;
#include "../common/chain.glslh"

void pool() {
  const uint index = workgroup_index() * THREADS + thread_index();
  if (index >= INVOCATIONS) return;
  const uint slice = index % SLICES;
  const uint run = index / SLICES % OUT_RUNS;
  const uint row = index / (SLICES * OUT_RUNS) % BANDS * ROWS;
  const uint plane = index / (SLICES * OUT_RUNS * BANDS);

  // Loads in the padding go to the nearest edge: with no branch, all can be in flight at once.
  int partials[PATCH_H][PATCH_RUNS * WIDTH];
  [[unroll]] for (uint i = 0; i < PATCH_H; ++i) {
    [[unroll]] for (uint j = 0; j < PATCH_RUNS; ++j) {
      const ivec2 at = ivec2(run * STRIDE_W + j - PAD_RUNS, row * STRIDE_H + i - PAD_H);
      const ivec2 inside = clamp(at, ivec2(0), ivec2(IN_RUNS - 1, IN_H - 1));
      const uint source = ((plane * IN_H + inside.y) * IN_RUNS + inside.x) * SLICES + slice;
      const {{ words }} values =
          AVERAGE ? floatBitsToUint({{ wide }}(x.at[source])) : {{ words }}(x_bits.at[source]);
{%- for e in "xyzw"[:WIDTH] %}
      partials[i][j * WIDTH + {{ loop.index0 }}] =
          at != inside ? NOTHING : AVERAGE ? int(values.{{ e }}) : rank_of(values.{{ e }});
{%- endfor %}
    }
  }

  [[unroll]] for (uint r = 0; r < ROWS; ++r) {
    vec4 averages;
    uvec4 maxima;
    [[unroll]] for (uint c = 0; c < WIDTH; ++c) {
      // Row by row, so that the compiler finds the rows that two windows share.
      int total;
      [[unroll]] for (uint i = 0; i < KERNEL_H; ++i) {
        int line;
        [[unroll]] for (uint j = 0; j < KERNEL_W; ++j) {
          const uint column = LEAD + c % RUN * STRIDE_W + j * DILATION_W;
          const int tap = partials[r * STRIDE_H + i * DILATION_H][column * (WIDTH / RUN) + c / RUN];
          line = j == 0 ? tap : combine(line, tap);
        }
        total = i == 0 ? line : combine(total, line);
      }
      if (AVERAGE) {
        averages[c] = average_of(total, row + r, run * RUN + c % RUN);
      } else {
        maxima[c] = bits_of(total);
      }
    }
    if (OUT_H % ROWS == 0 || row + r < OUT_H) {
      const uint target = ((plane * OUT_H + row + r) * OUT_RUNS + run) * SLICES + slice;
      if (AVERAGE) {
        y.at[target] = {{ stored }}(averages.{{ "xyzw"[:WIDTH] }});
      } else {
        y_bits.at[target] = {{ bits }}(maxima.{{ "xyzw"[:WIDTH] }});
      }
    }
  }
}

void main() {
  await_previous();
  pool();
  signal_next();
}
