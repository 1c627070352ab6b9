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
const uint STAGE_TAPS = ${"TAPS" if STAGING == "patch" else 1};
#include "fragments.glslh"

// A subgroup owns FRAGS_N fragments across the output.
// THREADS is LANES * SUBGROUPS_M * SUBGROUPS_N * SUBGROUPS_K.
layout(constant_id = 21) const uint FRAGS_N = 1;
layout(constant_id = 23) const uint SUBGROUPS_N = 1;
// How many steps early weights are loaded. It divides the steps of a stage.
layout(constant_id = 26) const uint AHEAD = 1;
// The most stages to unroll. A dense sum then knows each element's channel and tap at compile time.
layout(constant_id = 27) const uint UNROLL = 1;
// Fragments along N that leave through shared memory at a time.
layout(constant_id = 28) const uint DRAIN = 1;
// Neighbouring pixels in one load, of up to 4 bytes, and in one store, of up to 16. Wider loads are
// slower, as they must spread a subgroup over more channels to keep clear of bank conflicts.
layout(constant_id = 30) const uint LOAD = 1;
layout(constant_id = 31) const uint STORE = 1;

const uint COLUMNS = SUBGROUPS_N * FRAGS_N * FRAG;
const uint STAGE_K = SUBGROUPS_K * DEPTH * FRAG;

// Whether value `e` of the eight from `channel` on is in the input.
bool has_channel(uint channel, uint e) { return channel + (IN_C % 8 == 0 ? 0 : e) < IN_C; }

// The staging header maps the tile to memory:
//   a slot is one pixel's place in shared memory, and holds STAGE_K values of each part;
//   a run is LOAD neighbouring pixels, the unit of loading;
//   run_source finds value k + e of a run at element first + further of the input, where `further`
//   is known at compile time wherever that is possible.
$if STAGING == "patch":
  #include "stage_patch.glslh"
$else:
  #include "stage_gather.glslh"

// Tensor cores round their sums toward zero, a bias that grows with the sum's length. A long f32
// sum starts again with each stage, and takes the stages with ordinary additions.
const bool ROUND_SUMS = (PARTS - 1) * STAGES * STEPS > 40;

// Sums that are complete in one subgroup pass through shared memory already rounded to f16.
const bool PACKED = PARTS * SUBGROUPS_K == 1;

// Sizes in 16-byte words. The pitches spread neighbouring slots, and rows, over all banks.
const uint OCTETS = STAGE_K / 8;
const uint PITCH = PARTS * OCTETS + 1;
const uint STAGE_WORDS = SLOTS * PITCH;
const uint FRAG_WORDS = PACKED ? FRAG / 8 : FRAG / 4;
const uint DRAIN_PITCH = DRAIN * FRAG_WORDS + (PACKED ? 1 : 2);
const uint DRAIN_WORDS = SUBGROUPS_M * SUBGROUPS_N * SUBGROUPS_K * FRAG * DRAIN_PITCH;

shared uvec4 scratch[STAGE_WORDS > DRAIN_WORDS ? STAGE_WORDS : DRAIN_WORDS];
shared float row_bias[ROWS];

$SCALAR = "float" if DTYPE == "float" else "float16_t"
const uint BYTES = ${4 if DTYPE == "float" else 2};

// Tensors go by address. That lets a specialisation constant choose the width of an access, and
// spares the bounds check that NVIDIA's driver puts on every access to a binding.
$for SIZE, TYPE in [(2, "uint16_t"), (4, "uint"), (16, "uvec4")]:
  layout(buffer_reference, buffer_reference_align = ${SIZE}) readonly restrict buffer In${SIZE} {
    ${TYPE} at[];
  };
$for SIZE, TYPE in [(2, "uint16_t"), (4, "uint"), (8, "uvec2"), (16, "uvec4")]:
  layout(buffer_reference, buffer_reference_align = ${SIZE}) writeonly restrict buffer Out${SIZE} {
    ${TYPE} at[];
  };
layout(push_constant) uniform Addresses {
  uint64_t x;
  uint64_t prepared;
  uint64_t y;
};
layout(binding = 0) readonly buffer Bias { ${SCALAR} bias[]; };

// A single f16 comes in the aligned word that holds it. Widening 16 bits would take an instruction
// after the load, and that would wait for it. But an input of odd length ends in half a word.
uint load_run(int first, uint further) {
  if (LOAD * BYTES == 2 && BATCH * GROUPS * IN_C * IN_PLANE % 2 != 0) {
    return uint(In2(x + uint64_t(int64_t(first) * 2)).at[further]) * 0x10001u;
  }
  if (LOAD * BYTES == 2) first = (first + int(further % 2)) & ~1;
  return In4(x + uint64_t(int64_t(first) * int64_t(BYTES))).at[further / (4 / BYTES)];
}

void store_run(uint first, uint further, uvec4 words) {
  const uint64_t address = y + uint64_t(first) * BYTES;
  const uint index = further / STORE;
  if (STORE * BYTES == 16) Out16(address).at[index] = words;
  if (STORE * BYTES == 8) Out8(address).at[index] = words.xy;
  if (STORE * BYTES == 4) Out4(address).at[index] = words.x;
  if (STORE * BYTES == 2) Out2(address).at[index] = uint16_t(words.x);
}

#define PixelFragment coopmat<part_t, gl_ScopeSubgroup, FRAG, FRAG, gl_MatrixUseB>
#define SumFragment coopmat<float, gl_ScopeSubgroup, FRAG, FRAG, gl_MatrixUseAccumulator>

// A thread carries eight channels of one run on each turn. With runs of two, neighbouring threads
// take neighbouring octets, which keeps their stores to shared memory in different banks.
const uint NEAR = OCTETS % 2 == 0 ? LOAD : 1;
const uint TURNS = CEIL_DIV(RUNS * OCTETS, THREADS);

uint tile, group, first_row;
uvec3 subgroup;  // (n, m, k)
SumFragment sums[FRAGS_M][FRAGS_N];
SumFragment stage_sums[FRAGS_M][FRAGS_N];

uint64_t stream;
uvec4 coming[AHEAD][FRAGS_M][PARTS];
uint held[TURNS][8];

bool turn_item(uint turn, out uint run, out uint octet) {
  const uvec2 at = walk(turn, RUNS * NEAR);
  run = at.x / NEAR;
  octet = at.y * NEAR + at.x % NEAR;
  return (turn + 1) * THREADS <= RUNS * OCTETS || octet < OCTETS;
}

void fetch_pixels(uint stage) {
  // Also after the last stage, so that no registers are kept for the old values.
  [[unroll]] for (uint i = 0; i < TURNS * 8; ++i) held[i / 8][i % 8] = 0;
  if (stage >= STAGES) return;
  [[unroll]] for (uint turn = 0; turn < TURNS; ++turn) {
    uint run, octet;
    const bool wanted = turn_item(turn, run, octet);
    [[unroll]] for (uint e = 0; e < 8; ++e) {
      int first;
      uint further;
      const bool inside =
          run_source(tile, group, run, stage * STAGE_K + octet * 8, e, first, further);
      if (wanted && inside) held[turn][e] = load_run(first, further);
    }
  }
}

// Two channels of a pixel of a run, as a word of each part.
uvec2 parts_of(uint even, uint odd, uint pixel) {
  $if DTYPE == "float":
    return split(uintBitsToFloat(uvec2(even, odd)));
  $else:
    return uvec2(halves(uvec2(even, odd), pixel));
}

void stash_pixels(uint stage) {
  [[unroll]] for (uint turn = 0; turn < TURNS; ++turn) {
    uint run, octet;
    if (!turn_item(turn, run, octet)) continue;
    uint words[8];
    [[unroll]] for (uint e = 0; e < 8; ++e) {
      int first;
      uint further;
      run_source(tile, group, run, stage * STAGE_K + octet * 8, e, first, further);
      words[e] = held[turn][e] >> (LOAD * BYTES == 2 ? ((first ^ further) & 1) * 16 : 0);
    }
    [[unroll]] for (uint pixel = 0; pixel < LOAD; ++pixel) {
      uint slot;
      if (!run_slot(run, pixel, slot)) continue;
      [[unroll]] for (uint part = 0; part < PARTS; ++part) {
        scratch[slot * PITCH + part * OCTETS + octet] = uvec4(
            parts_of(words[0], words[1], pixel)[part], parts_of(words[2], words[3], pixel)[part],
            parts_of(words[4], words[5], pixel)[part], parts_of(words[6], words[7], pixel)[part]);
      }
    }
  }
}

// `step` may run past this stage's last, and in the last stage past the end of the stream.
void fetch_weights(uint step) {
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint part = 0; part < PARTS; ++part) {
      coming[step % AHEAD][m][part] =
          In16(stream).at[((step * FRAGS_M + m) * PARTS + part) * LANES];
    }
  }
}

// Where in a stage this subgroup's fragment `n` starts. The special cases show the compiler that
// the fragments are a constant distance apart.
uint fragment_word(uint n) {
  const uint first = subgroup.x * FRAGS_N * FRAG;
  const bool in_step = FRAGS_N * FRAG % LINE == 0 || LINE % (FRAGS_N * FRAG) == 0;
  const uint slot =
      in_step ? column_slot(first) + column_slot(n * FRAG) : column_slot(first + n * FRAG);
  return slot * PITCH + subgroup.z * DEPTH * (FRAG / 8);
}

void multiply(uint step) {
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
    PixelFragment b[PARTS];
    [[unroll]] for (uint part = 0; part < PARTS; ++part) {
      coopMatLoad(b[part], scratch, fragment_word(n) + (offset + part * OCTETS), PITCH,
                  gl_CooperativeMatrixLayoutColumnMajor);
    }
    [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
      SumFragment sum = stage_sums[m][n];
      $if DTYPE == "float":
        sum = coopMatMulAdd(a[m][1], b[0], sum);
        sum = coopMatMulAdd(a[m][0], b[1], sum);
      stage_sums[m][n] = coopMatMulAdd(a[m][0], b[0], sum);
    }
  }
}

void run_stage(uint stage) {
  stash_pixels(stage);
  barrier();
  fetch_pixels(stage + 1);
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint n = 0; n < FRAGS_N; ++n) {
      stage_sums[m][n] = sums[m][n];
      if (ROUND_SUMS) stage_sums[m][n] = SumFragment(0.0);
    }
  }
  [[unroll]] for (uint step = 0; step < STEPS; ++step) {
    multiply(step);
    if (STAGES > 1 || step + AHEAD < STEPS) fetch_weights(step + AHEAD);
  }
  uint steps = STEPS;  // a variable, as SPIR-V 1.3 cannot widen a specialisation constant
  stream += uint64_t(FRAGS_M * PARTS * LANES * 16 * steps);
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint n = 0; n < FRAGS_N; ++n) {
      if (ROUND_SUMS) stage_sums[m][n] += sums[m][n];
      sums[m][n] = stage_sums[m][n];
    }
  }
  barrier();
}

#include "drain.glslh"

void main() {
  const uint index = workgroup_index();
  if (index >= ROW_TILES * PIXEL_TILES * GROUPS) return;
  first_row = index % ROW_TILES * ROWS;
  tile = index / ROW_TILES % PIXEL_TILES;
  group = index / (ROW_TILES * PIXEL_TILES) % GROUPS;
  subgroup = uvec3(gl_SubgroupID % SUBGROUPS_N, gl_SubgroupID / SUBGROUPS_N % SUBGROUPS_M,
                   gl_SubgroupID / (SUBGROUPS_N * SUBGROUPS_M) % SUBGROUPS_K);

  const uint band = (group * ROW_TILES + index % ROW_TILES) * SUBGROUPS_M + subgroup.y;
  const uint first_fragment = (band * SUBGROUPS_K + subgroup.z) * STREAM_FRAGS;
  stream = prepared + uint64_t(first_fragment * PARTS * LANES + gl_SubgroupInvocationID) * 16;

  fetch_pixels(0);
  [[unroll]] for (uint step = 0; step < AHEAD; ++step) fetch_weights(step);
  [[unroll]] for (uint turn = 0; turn < CEIL_DIV(ROWS, THREADS); ++turn) {
    const uint row = turn * THREADS + thread_index();
    if (row < ROWS) row_bias[row] = float(bias[group * OUT_C + min(first_row + row, OUT_C - 1)]);
  }
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint n = 0; n < FRAGS_N; ++n) sums[m][n] = SumFragment(0.0);
  }

  if (STAGES <= UNROLL) {
    [[unroll]] for (uint stage = 0; stage < STAGES; ++stage) run_stage(stage);
  } else {
    [[dont_unroll]] for (uint stage = 0; stage < STAGES; ++stage) run_stage(stage);
  }

  drain();
}
