#version 450
// pool2d for large windows and global pooling: LANES threads share the taps of one output.
#extension GL_EXT_control_flow_attributes : require
{%- if DTYPE == "half" %}
#extension GL_EXT_shader_16bit_storage : require
{%- endif %}
#include "../common/chain_extensions.glslh"
{%- set scalar = "float16_t" if DTYPE == "half" else "float" %}
{%- set bits = "uint16_t" if DTYPE == "half" else "uint" %}

#define ELEMENT_BITS {{ 16 if DTYPE == "half" else 32 }}
#include "pooling.glslh"

// A power of two that divides THREADS.
layout(constant_id = 20) const uint LANES = 1;

#define VALUE_TYPE {{ scalar }}
#define BITS_TYPE {{ bits }}
#define VALUE_BYTES {{ (2 if DTYPE == "half" else 4) }}
#include "tensors.glslh"

const uint OUTPUTS = PLANES * OUT_PLANE * CHANNELS;
// Neighbouring threads take neighbouring elements: the taps of one output, or else its channels.
const uint SHARERS = THREADS / LANES;
const uint LANE_STEP = CHANNELS == 1 ? 1 : SHARERS;
// Taps that a thread loads before it uses the first.
const uint BURST = CEIL_DIV(TAPS, LANES) < 16 ? CEIL_DIV(TAPS, LANES) : 16;

shared int partials[THREADS];
const uint SHARED_BYTES = 4 * THREADS;
#include "../common/chain.glslh"

void pool() {
  const uint thread = thread_index();
  const uint lane = thread / LANE_STEP % LANES;
  const uint index =
      workgroup_index() * SHARERS + (CHANNELS == 1 ? thread / LANES : thread % SHARERS);
  const uint pixel = index / CHANNELS;
  const uint plane = min(pixel / OUT_PLANE, PLANES - 1);
  const uint row = pixel / OUT_W % OUT_H;
  const uint column = pixel % OUT_W;
  const bool global = all(equal(uvec4(KERNEL_H, KERNEL_W, PAD_H, PAD_W), uvec4(IN_H, IN_W, 0, 0)));

  int total = NOTHING;
  for (uint first = 0; first < TAPS; first += BURST * LANES) {
    int burst = NOTHING;
    [[unroll]] for (uint turn = 0; turn < BURST; ++turn) {
      const uint tap = first + turn * LANES + lane;
      const uint i = row * STRIDE_H + tap / KERNEL_W * DILATION_H - PAD_H;
      const uint j = column * STRIDE_W + tap % KERNEL_W * DILATION_W - PAD_W;
      const bool inside = tap < TAPS && (global || i < IN_H && j < IN_W);
      const uint offset = !inside ? 0 : global ? tap : i * IN_W + j;
      const uint at = (plane * IN_PLANE + offset) * CHANNELS + index % CHANNELS;
      const int partial = AVERAGE ? floatBitsToInt(float(x.at[at])) : rank_of(uint(x_bits.at[at]));
      burst = combine(burst, inside ? partial : NOTHING);
    }
    total = combine(total, burst);
  }

  [[unroll]] for (uint apart = LANES / 2; apart > 0; apart /= 2) {
    if (lane >= apart && lane < 2 * apart) partials[thread] = total;
    barrier();
    if (lane < apart) total = combine(total, partials[thread + apart * LANE_STEP]);
  }
  if (lane != 0 || index >= OUTPUTS) return;
  if (AVERAGE) {
    y.at[index] = {{ scalar }}(average_of(total, row, column));
  } else {
    y_bits.at[index] = {{ bits }}(bits_of(total));
  }
}

void main() {
  await_previous();
  pool();
  signal_next();
}
