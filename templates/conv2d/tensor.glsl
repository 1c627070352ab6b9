#version 450
// conv2d on tensor cores, as a product of weights (rows: output channels) and activations
// (columns: pixels). Activations are turned channel-last on their way into shared memory. Weights
// go from conv2d_tensor_weights' layout straight into registers, some steps ahead of their use.
// f32 runs as three bfloat16 products: high x high, high x low and low x high.
#include "tensor_extensions.glslh"
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#include "../common/grid.glslh"
#include "shape.glslh"
#include "fragments.glslh"

// A subgroup owns FRAGS_M x FRAGS_N fragments of the output. Subgroups along K share a tile and
// split its sum, which keeps a small image from leaving most of the device idle.
// THREADS is LANES * SUBGROUPS_M * SUBGROUPS_N * SUBGROUPS_K.
layout(constant_id = 20) const uint FRAGS_M = 1;
layout(constant_id = 21) const uint FRAGS_N = 1;
layout(constant_id = 22) const uint SUBGROUPS_M = 1;
layout(constant_id = 23) const uint SUBGROUPS_N = 1;
layout(constant_id = 24) const uint SUBGROUPS_K = 1;
// Fragments along K that a subgroup takes from each stage of shared memory.
layout(constant_id = 25) const uint DEPTH = 1;
// How many steps early weights are loaded. It divides the steps of a stage.
layout(constant_id = 26) const uint AHEAD = 1;
// With two stages in shared memory, one barrier a stage is enough.
layout(constant_id = 27) const uint BUFFERS = 1;
// Fragments along N that leave through shared memory at a time.
layout(constant_id = 28) const uint DRAIN = 1;
// Neighbouring pixels in one load, of up to 16 bytes, and in one store, of up to four pixels.
layout(constant_id = 30) const uint LOAD = 1;
layout(constant_id = 31) const uint STORE = 1;

const uint ROWS = SUBGROUPS_M * FRAGS_M * FRAG;
const uint COLUMNS = SUBGROUPS_N * FRAGS_N * FRAG;
const uint STAGE_K = SUBGROUPS_K * DEPTH * FRAG;

// The staging header maps the tile to memory:
//   a slot is one pixel's place in shared memory, and holds STAGE_K values of each part;
//   a run is LOAD neighbouring pixels, the unit of loading;
//   run_source finds value k + e of a run at element first + further of the input, where `further`
//   is known at compile time wherever that is possible.
$if STAGING == "patch":
  #include "stage_patch.glslh"
$else:
  #include "stage_gather.glslh"

const uint ROW_TILES = CEIL_DIV(OUT_C, ROWS);
const uint STAGES = CEIL_DIV(K_FRAGS / STAGE_TAPS, SUBGROUPS_K * DEPTH);
const uint STEPS = DEPTH * STAGE_TAPS;

// Tensor cores round their sums toward zero, a bias that grows with the sum's length. A long f32
// sum takes each step's product with an ordinary addition instead.
const bool ROUND_SUMS = PARTS > 1 && STAGES * STEPS > 40;

// Sizes in 16-byte words. An odd pitch spreads neighbouring slots over all banks.
const uint OCTETS = STAGE_K / 8;
const uint PITCH = PARTS * OCTETS + 1;
const uint STAGE_WORDS = SLOTS * PITCH;
const uint DRAIN_PITCH = DRAIN * FRAG / 4 + 2;
const uint DRAIN_WORDS = SUBGROUPS_M * SUBGROUPS_N * SUBGROUPS_K * FRAG * DRAIN_PITCH;

shared uvec4 scratch[BUFFERS * STAGE_WORDS > DRAIN_WORDS ? BUFFERS * STAGE_WORDS : DRAIN_WORDS];
shared float row_bias[ROWS];

$SCALAR = "float" if DTYPE == "float" else "float16_t"
$VECTOR = "vec" if DTYPE == "float" else "f16vec"
const uint BYTES = ${4 if DTYPE == "float" else 2};

// Tensors go by address, which lets a specialisation constant choose the width of an access.
$for SIZE, TYPE in [(2, "uint16_t"), (4, "uint"), (8, "uvec2"), (16, "uvec4")]:
  layout(buffer_reference, buffer_reference_align = ${SIZE}) readonly restrict buffer In${SIZE} {
    ${TYPE} at[];
  };
$for COUNT, TYPE in [(1, SCALAR), (2, VECTOR + "2"), (4, VECTOR + "4")]:
  layout(buffer_reference, buffer_reference_align = ${COUNT * (4 if DTYPE == "float" else 2)})
  writeonly restrict buffer Out${COUNT} { ${TYPE} at[]; };
layout(push_constant) uniform Addresses {
  uint64_t x;
  uint64_t prepared;
  uint64_t y;
};
layout(binding = 0) readonly buffer Bias { ${SCALAR} bias[]; };

uvec4 load_run(int first, uint further) {
  const uint64_t address = x + uint64_t(int64_t(first) * int64_t(BYTES));
  const uint index = further / LOAD;
  if (LOAD * BYTES == 16) return In16(address).at[index];
  if (LOAD * BYTES == 8) return uvec4(In8(address).at[index], 0, 0);
  if (LOAD * BYTES == 4) return uvec4(In4(address).at[index], 0, 0, 0);
  return uvec4(In2(address).at[index], 0, 0, 0);
}

void store_run(uint first, uint further, vec4 values) {
  const uint64_t address = y + uint64_t(first) * BYTES;
  if (STORE == 4) Out4(address).at[further / 4] = ${VECTOR}4(values);
  if (STORE == 2) Out2(address).at[further / 2] = ${VECTOR}2(values.xy);
  if (STORE == 1) Out1(address).at[further] = ${SCALAR}(values.x);
}

#define PixelFragment coopmat<part_t, gl_ScopeSubgroup, FRAG, FRAG, gl_MatrixUseB>
#define SumFragment coopmat<float, gl_ScopeSubgroup, FRAG, FRAG, gl_MatrixUseAccumulator>

// A thread carries eight channels of one run on each turn. Neighbouring threads take neighbouring
// octets where that keeps their stores to shared memory in different banks.
const uint NEAR = OCTETS % LOAD == 0 ? LOAD : OCTETS % 4 == 0 ? 4 : OCTETS % 2 == 0 ? 2 : 1;
const uint TURNS = CEIL_DIV(RUNS * OCTETS, THREADS);

uint tile, group, first_row;
uvec3 subgroup;  // (n, m, k)
uvec4 held[TURNS][8];
uvec4 coming[AHEAD][FRAGS_M][PARTS];
SumFragment sums[FRAGS_M][FRAGS_N];

bool turn_item(uint turn, out uint run, out uint octet) {
  const uvec2 at = walk(turn, RUNS * NEAR);
  run = at.x / NEAR;
  octet = at.y * NEAR + at.x % NEAR;
  return (turn + 1) * THREADS <= RUNS * OCTETS || octet < OCTETS;
}

void fetch_pixels(uint stage) {
  [[unroll]] for (uint turn = 0; turn < TURNS; ++turn) {
    uint run, octet;
    const bool wanted = turn_item(turn, run, octet);
    [[unroll]] for (uint e = 0; e < 8; ++e) {
      int first;
      uint further;
      const bool inside =
          run_source(tile, group, run, stage * STAGE_K + octet * 8, e, first, further);
      held[turn][e] = uvec4(0);
      if (wanted && inside) held[turn][e] = load_run(first, further);
    }
  }
}

// Channels 2 * pair and 2 * pair + 1 of one held pixel, as a word of each part.
uvec2 channel_pair(uint turn, uint pixel, uint pair) {
  const uint even = held[turn][2 * pair][pixel * BYTES / 4];
  const uint odd = held[turn][2 * pair + 1][pixel * BYTES / 4];
  $if DTYPE == "float":
    return split(uintBitsToFloat(uvec2(even, odd)));
  $else:
    return uvec2(pixel % 2 == 0 ? bitfieldInsert(even, odd, 16, 16)
                                : even >> 16 | odd & 0xffff0000u);
}

void stash_pixels(uint base) {
  [[unroll]] for (uint turn = 0; turn < TURNS; ++turn) {
    uint run, octet;
    if (!turn_item(turn, run, octet)) continue;
    [[unroll]] for (uint pixel = 0; pixel < LOAD; ++pixel) {
      uint slot;
      if (!run_slot(run, pixel, slot)) continue;
      [[unroll]] for (uint part = 0; part < PARTS; ++part) {
        scratch[base + slot * PITCH + part * OCTETS + octet] =
            uvec4(channel_pair(turn, pixel, 0)[part], channel_pair(turn, pixel, 1)[part],
                  channel_pair(turn, pixel, 2)[part], channel_pair(turn, pixel, 3)[part]);
      }
    }
  }
}

// `step` may run past this stage's last into the next stage.
void fetch_weights(uint stage, uint step) {
  const uint block = ((stage + step / STEPS) * SUBGROUPS_K + subgroup.z) * DEPTH +
                     step % STEPS / STAGE_TAPS;
  const uint first = min(block * STAGE_TAPS, K_FRAGS);
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    uint row = first_row / FRAG + subgroup.y * FRAGS_M + m;
    if (OUT_C % ROWS != 0) row = min(row, M_FRAGS - 1);
    const uint base =
        ((group * M_FRAGS + row) * ROW_FRAGS + first) * PARTS * LANES + gl_SubgroupInvocationID;
    In16 source = In16(prepared + uint64_t(base) * 16);
    [[unroll]] for (uint part = 0; part < PARTS; ++part) {
      coming[step % AHEAD][m][part] = source.at[(step % STAGE_TAPS * PARTS + part) * LANES];
    }
  }
}

void multiply(uint base, uint step) {
  WeightFragment a[FRAGS_M][PARTS];
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint part = 0; part < PARTS; ++part) {
      [[unroll]] for (uint e = 0; e < 8; ++e) {
        const uint word = coming[step % AHEAD][m][part][word_of(e)];
        a[m][part][e] = part_from_bits(unpackUint2x16(word)[e % 2]);
      }
    }
  }
  const uint offset = tap_slot(step % STAGE_TAPS) * PITCH + step / STAGE_TAPS * (FRAG / 8);
  [[unroll]] for (uint n = 0; n < FRAGS_N; ++n) {
    const uint first = base + column_slot((subgroup.x * FRAGS_N + n) * FRAG) * PITCH +
                       subgroup.z * DEPTH * (FRAG / 8);
    PixelFragment b[PARTS];
    [[unroll]] for (uint part = 0; part < PARTS; ++part) {
      coopMatLoad(b[part], scratch, first + (offset + part * OCTETS), PITCH,
                  gl_CooperativeMatrixLayoutColumnMajor);
    }
    [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
      SumFragment sum = sums[m][n];
      if (ROUND_SUMS) sum = SumFragment(0.0);
      $if DTYPE == "float":
        sum = coopMatMulAdd(a[m][1], b[0], sum);
        sum = coopMatMulAdd(a[m][0], b[1], sum);
      sum = coopMatMulAdd(a[m][0], b[0], sum);
      if (ROUND_SUMS) sum += sums[m][n];
      sums[m][n] = sum;
    }
  }
}

void run_stage(uint stage) {
  const uint base = stage % BUFFERS * STAGE_WORDS;
  stash_pixels(base);
  barrier();
  if (stage + 1 < STAGES) fetch_pixels(stage + 1);
  [[unroll]] for (uint step = 0; step < STEPS; ++step) {
    multiply(base, step);
    if (STAGES > 1 || step + AHEAD < STEPS) fetch_weights(stage, step + AHEAD);
  }
  if (BUFFERS == 1) barrier();
}

// While draining, the threads form a rectangle, pixels across and output channels down. Its
// height divides the rows, since the counts of subgroups are powers of two.
const uint DRAIN_COLUMNS = SUBGROUPS_N * DRAIN * FRAG / STORE;
const uint DRAIN_WIDE = DRAIN_COLUMNS == LANES          ? LANES
                        : DRAIN_COLUMNS > LANES * 3 / 2 ? LANES
                        : DRAIN_COLUMNS > LANES / 4     ? LANES / 2
                                                        : LANES / 4;
const uint DRAIN_HEIGHT = THREADS / DRAIN_WIDE < FRAG * SUBGROUPS_M ? THREADS / DRAIN_WIDE
                                                                    : FRAG * SUBGROUPS_M;
const uint DRAIN_WIDTH = THREADS / DRAIN_HEIGHT;

uint drain_base(uvec3 owner) {
  return ((owner.z * SUBGROUPS_M + owner.y) * SUBGROUPS_N + owner.x) * FRAG * DRAIN_PITCH;
}

// Writes fragments [m][first_n, first_n + DRAIN) of every subgroup. Going through shared memory
// adds up the split sums and lets neighbouring threads write neighbouring pixels.
void drain(uint m, uint first_n) {
  [[unroll]] for (uint n = 0; n < FRAGS_N; ++n) {
    if (n >= first_n && n < first_n + DRAIN) {
      coopMatStore(sums[m][n], scratch, drain_base(subgroup) + (n - first_n) * (FRAG / 4),
                   DRAIN_PITCH, gl_CooperativeMatrixLayoutRowMajor);
    }
  }
  barrier();

  // A thread keeps to one column, so that it finds its place in the output only once.
  const uint own_down = thread_index() / DRAIN_WIDTH;
  const uint own_row = (own_down / FRAG * FRAGS_M + m) * FRAG + own_down % FRAG;
  const uint span = DRAIN * FRAG / STORE;
  [[unroll]] for (uint pass = 0; pass < CEIL_DIV(DRAIN_COLUMNS, DRAIN_WIDTH); ++pass) {
    const uint across = pass * DRAIN_WIDTH + thread_index() % DRAIN_WIDTH;
    const uint column = across % span * STORE;
    uint first;
    bool wanted =
        column_target(tile, group, (across / span * FRAGS_N + first_n) * FRAG + column, first);
    if (DRAIN_COLUMNS % DRAIN_WIDTH != 0) wanted = wanted && across < DRAIN_COLUMNS;
    if (first_n + DRAIN > FRAGS_N) wanted = wanted && first_n * FRAG + column < FRAGS_N * FRAG;
    if (!wanted) continue;

    [[unroll]] for (uint turn = 0; turn < SUBGROUPS_M * FRAG / DRAIN_HEIGHT; ++turn) {
      // The part of the row that is the same for every thread is kept apart, as it is constant.
      const uint turn_row = turn * DRAIN_HEIGHT / FRAG * FRAGS_M * FRAG + turn * DRAIN_HEIGHT % FRAG;
      const uint down = turn * DRAIN_HEIGHT + own_down;
      const uint row = own_row + turn_row;
      vec4 total = vec4(row_bias[row]);
      [[unroll]] for (uint k = 0; k < SUBGROUPS_K; ++k) {
        const uint word = drain_base(uvec3(across / span, down / FRAG, k)) +
                          down % FRAG * DRAIN_PITCH + column / 4;
        if (STORE == 4) total += uintBitsToFloat(scratch[word]);
        [[unroll]] for (uint e = 0; e < STORE % 4; ++e) {
          total[e] += uintBitsToFloat(scratch[word][column % 4 + e]);
        }
      }
      if (OUT_C % ROWS == 0 || first_row + row < OUT_C) {
        store_run(first + (first_row + own_row) * OUT_PLANE, turn_row * OUT_PLANE, total);
      }
    }
  }
}

void main() {
  const uint index = workgroup_index();
  if (index >= ROW_TILES * PIXEL_TILES * GROUPS) return;
  first_row = index % ROW_TILES * ROWS;
  tile = index / ROW_TILES % PIXEL_TILES;
  group = index / (ROW_TILES * PIXEL_TILES) % GROUPS;
  subgroup = uvec3(gl_SubgroupID % SUBGROUPS_N, gl_SubgroupID / SUBGROUPS_N % SUBGROUPS_M,
                   gl_SubgroupID / (SUBGROUPS_N * SUBGROUPS_M) % SUBGROUPS_K);

  fetch_pixels(0);
  [[unroll]] for (uint step = 0; step < AHEAD; ++step) fetch_weights(0, step);
  [[unroll]] for (uint turn = 0; turn < CEIL_DIV(ROWS, THREADS); ++turn) {
    const uint row = turn * THREADS + thread_index();
    if (row < ROWS) row_bias[row] = float(bias[group * OUT_C + min(first_row + row, OUT_C - 1)]);
  }
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint n = 0; n < FRAGS_N; ++n) sums[m][n] = SumFragment(0.0);
  }

  // Unrolled, a dense sum knows each element's channel and tap at compile time.
  if (DENSE && STAGES <= 12) {
    [[unroll]] for (uint stage = 0; stage < STAGES; ++stage) run_stage(stage);
  } else {
    [[dont_unroll]] for (uint stage = 0; stage < STAGES; ++stage) run_stage(stage);
  }

  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint round = 0; round < CEIL_DIV(FRAGS_N, DRAIN); ++round) {
      if (BUFFERS > 1 || m + round > 0) barrier();
      drain(m, round * DRAIN);
    }
  }
}
