#version 450
// conv2d where each output channel reads one input channel. A thread keeps the sums of a tile of
// outputs in registers, and loads each pixel of the patch under them once. With the channels last,
// it takes ${WIDTH} of them at a time. Those may also be one group, whose outputs each read them all.
#extension GL_EXT_control_flow_attributes : require
$ONE_HALF = DTYPE == "half" and WIDTH == 1
$if DTYPE == "half":
  #extension GL_EXT_shader_16bit_storage : require
#include "../common/chain_extensions.glslh"

#include "../common/grid.glslh"
#include "../common/tensors.glslh"
#include "shape.glslh"
const uint WIDTH = ${WIDTH};
const uint BYTES = ${4 if DTYPE == "float" else 2};
#include "geometry/depthwise.glslh"
#include "activation.glslh"

// Pairs of f16 stay packed in words until they are used, which halves their registers.
#define vector_t ${"float" if WIDTH == 1 else f"vec{WIDTH}"}
$if DTYPE == "float" or ONE_HALF:
  #define stored_t ${"float16_t" if ONE_HALF else "vector_t"}
  #define held_t vector_t
  #define unpacked(held) (held)
$elif WIDTH == 2:
  #define stored_t uint
  #define held_t uint
  #define unpacked unpackHalf2x16
$else:
  #define stored_t uvec2
  #define held_t uvec2
  vec4 unpacked(uvec2 words) { return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)); }
// Not packed by packHalf2x16, which Mesa's driver for AMD rounds toward zero.
#define output_t ${"vector_t" if DTYPE == "float" else "float16_t" if ONE_HALF else f"f16vec{WIDTH}"}

$STORED_BYTES = WIDTH * (4 if DTYPE == "float" else 2)
TENSOR(0, ${STORED_BYTES}, readonly, Input, stored_t, x);
WEIGHTS(1, ${WIDTH * 4}, Prepared, vector_t, prepared);
WEIGHTS(2, ${STORED_BYTES}, Bias, stored_t, bias);
TENSOR(3, ${STORED_BYTES}, writeonly, Output, output_t, y);
TENSOR(4, ${STORED_BYTES}, readonly, Residual, stored_t, residual);
$if CHAINED:
  layout(push_constant) uniform Addresses {
    Input x;
    Prepared prepared;
    Bias bias;
    Residual residual;
    Output y;
    CHAIN_LINK
  };

const uint SHARED_BYTES = 0;
#include "../common/chain.glslh"

uint image, vector, top, left;
held_t pixels[PATCH_H][PATCH_W];
vector_t weights[TAPS][IN_C];
vector_t sums[ROWS][COLUMNS];

// Whether line `line` of every thread's patch is in the input. Its loads then need no test.
bool always_inside(uint line, uint last_start, uint pad, uint size) {
  return CIRCULAR || line >= pad && last_start + line - pad < size;
}

void load_row(uint p) {
  const uint first = input_at(image, vector * WIDTH / OUT_C * IN_C, 0) / WIDTH;
  const uint row = top * STRIDE_H + p;
  const bool has_row =
      always_inside(p, (BANDS - 1) * ROWS * STRIDE_H, PAD_H, IN_H) || row - PAD_H < IN_H;
  [[unroll]] for (uint q = 0; q < PATCH_W; ++q) {
    const uint column = left * STRIDE_W + q;
    const bool has_column =
        always_inside(q, (STRIPS - 1) * COLUMNS * STRIDE_W, PAD_W, IN_W) || column - PAD_W < IN_W;
    uint offset;
    locate(row, column, offset);
    const uint index = first + offset * (IN_PIXEL_STEP / WIDTH);
    const bool inside = has_row && has_column;
    $if ONE_HALF:
      // Behind a branch, the conversion would wait for each load in turn.
      const float value = float(x.at[inside ? index : 0]);
      pixels[p][q] = inside ? value : 0.0;
    $else:
      pixels[p][q] = held_t(0);
      if (inside) pixels[p][q] = x.at[index];
  }
}

void add_row(uint p) {
  [[unroll]] for (uint r = 0; r < ROWS; ++r) {
    // Above the window this wraps round to a huge value.
    const uint down = p - r * STRIDE_H;
    if (down > REACH_H || down % DILATION_H != 0) continue;
    [[unroll]] for (uint i = 0; i < KERNEL_W * COLUMNS; ++i) {
      const uint j = i / COLUMNS;
      const uint c = i % COLUMNS;
      const uint tap = down / DILATION_H * KERNEL_W + j;
      const vector_t pixel = unpacked(pixels[p][c * STRIDE_W + j * DILATION_W]);
      $if WIDTH == 1:
        sums[r][c] += weights[tap][0] * pixel;
      $else:
        [[unroll]] for (uint k = 0; k < IN_C; ++k) {
          sums[r][c] += weights[tap][k] * (IN_C == 1 ? pixel : vector_t(pixel[k]));
        }
    }
  }
}

void store(uint r, uint c) {
  if (OUT_H % ROWS != 0 && top + r >= OUT_H) return;
  if (OUT_W % COLUMNS != 0 && left + c >= OUT_W) return;
  const uint index = output_at(image, vector * WIDTH, top * OUT_W + left) / WIDTH +
                     (r * OUT_W + c) * (OUT_PIXEL_STEP / WIDTH);
  vector_t total = sums[r][c];
  if (RESIDUAL) total += unpacked(held_t(residual.at[index]));
  $for e in "xyzw"[:WIDTH]:
    total.${e} = activated(total.${e});
  y.at[index] = output_t(total);
}

void main() {
  uint index = workgroup_index() * THREADS + thread_index();
  const bool is_spare = index >= INVOCATIONS;
  $if CHAINED:
    if (workgroup_index() >= WORKGROUPS) {
      await_previous();
      signal_next();
      return;
    }
    // A spare thread must reach the barriers, so it repeats the last one's loads.
    index = min(index, INVOCATIONS - 1);
  $else:
    if (is_spare) return;
  const uint slab = index / (SLAB * STRIPS * BANDS);
  left = index / SLAB % STRIPS * COLUMNS;
  top = index / (SLAB * STRIPS) % BANDS * ROWS;
  vector = slab % (VECTORS / SLAB) * SLAB + index % SLAB;
  image = slab / (VECTORS / SLAB);

  // The pixels are needed first, but a chained kernel can load the rest while it waits for them.
  $if not CHAINED:
    [[unroll]] for (uint p = 0; p < AHEAD; ++p) load_row(p);
  [[unroll]] for (uint i = 0; i < TAPS * IN_C; ++i) {
    const uint row = i / IN_C * 4 + i % IN_C;
    weights[i / IN_C][i % IN_C] =
        prepared.at[row * (ROW_FLOATS / WIDTH) + vector];  // sanitize: allow incoherent read
  }
  const vector_t offsets = unpacked(held_t(bias.at[vector]));  // sanitize: allow incoherent read
  [[unroll]] for (uint i = 0; i < ROWS * COLUMNS; ++i) sums[i / COLUMNS][i % COLUMNS] = offsets;
  $if CHAINED:
    await_previous();
    [[unroll]] for (uint p = 0; p < AHEAD; ++p) load_row(p);
  [[unroll]] for (uint p = 0; p < PATCH_H; ++p) {
    add_row(p);
    if (p + AHEAD < PATCH_H) load_row(p + AHEAD);
  }
  if (!is_spare) {
    [[unroll]] for (uint i = 0; i < ROWS * COLUMNS; ++i) store(i / COLUMNS, i % COLUMNS);
  }
  signal_next();
}
