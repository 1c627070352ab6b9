#version 450
// conv2d on tensor cores, as a product of weights (rows: output channels) and activations
// (columns: pixels). Activations are channels-last in shared memory, whatever their layout. Weights
// go from conv2d_tensor_weights' layout straight into registers, some steps ahead of their use.
// f32 runs as three bfloat16 products: high x high, high x low and low x high.
#include "tensor_extensions.glslh"
#include "../common/chain_extensions.glslh"
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#include "../common/grid.glslh"
#include "../common/tensors.glslh"
#include "shape.glslh"
const bool PATCH = ${"true" if STAGING == "patch" else "false"};
const uint PARTS = ${2 if DTYPE == "float" else 1};
#include "geometry/tensor.glslh"
#include "activation.glslh"
#include "fragments.glslh"
#include "tensor_memory.glslh"
#include "../common/chain.glslh"

// Whether value `e` of the eight from `channel` on is in the input.
bool has_channel(uint channel, uint e) {
  return channel + (BUNDLE_IN % 8 == 0 ? 0 : e) < BUNDLE_IN;
}

// The staging header maps the tile to memory:
//   a slot is one pixel's place in shared memory, and holds STAGE_K values of each part;
//   a run is LOAD neighbouring pixels, the unit of loading;
//   step_word finds a step's fragment, from the slot of its column;
//   run_source finds value k + e of a run at element first + further of the input, where `further`
//   is known at compile time wherever that is possible.
$if STAGING == "patch":
  #include "stage_patch.glslh"
$else:
  #include "stage_gather.glslh"

shared uvec4 scratch[SCRATCH_WORDS];
shared float row_bias[ROWS];

#define PixelFragment coopmat<part_t, gl_ScopeSubgroup, FRAG, FRAG, gl_MatrixUseB>
#define SumFragment coopmat<float, gl_ScopeSubgroup, FRAG, FRAG, gl_MatrixUseAccumulator>

// With runs of two, neighbouring threads take neighbouring octets, which keeps their stores to
// shared memory in different banks.
const uint NEAR = OCTETS % 2 == 0 ? LOAD : 1;

uint tile, bundle, first_row;
uvec3 subgroup;  // (n, m, k)
SumFragment sums[FRAGS_M][FRAGS_N];
SumFragment stage_sums[FRAGS_M][FRAGS_N];

// Registers are rings. A stage's `phase` gives its place in them, and is known at compile time even
// where the stage is not.
uint64_t stream;
uvec4 coming[AHEAD][FRAGS_M][PARTS];
uint held[FLIGHT * TURNS][8];

bool turn_item(uint turn, out uint run, out uint octet) {
  const uvec2 at = VECTORS ? walk(turn, OCTETS).yx : walk(turn, RUNS * NEAR);
  run = at.x / NEAR;
  octet = at.y * NEAR + at.x % NEAR;
  return (turn + 1) * THREADS <= RUNS * OCTETS || (VECTORS ? run < RUNS : octet < OCTETS);
}

void fetch_pixels(uint stage, uint phase) {
  // Also after the last stage, so that no registers are kept for the old values.
  [[unroll]] for (uint i = 0; i < TURNS * 8; ++i) held[phase * TURNS + i / 8][i % 8] = 0;
  if (stage >= STAGES) return;
  [[unroll]] for (uint turn = 0; turn < TURNS; ++turn) {
    uint run, octet;
    const bool wanted = turn_item(turn, run, octet);
    [[unroll]] for (uint e = 0; e < (VECTORS ? PARTS : 8); ++e) {
      int first;
      uint further;
      const bool inside =
          run_source(tile, bundle, run, stage * STAGE_K + octet * 8, e, first, further);
      if (!(wanted && inside)) continue;
      if (VECTORS) {
        const uvec4 words = load_octet(first, e);
        [[unroll]] for (uint i = 0; i < 4; ++i) held[phase * TURNS + turn][e * 4 + i] = words[i];
      } else {
        held[phase * TURNS + turn][e] = load_run(first, further);
      }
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

void stash_pixels(uint stage, uint phase) {
  [[unroll]] for (uint turn = 0; turn < TURNS; ++turn) {
    uint run, octet;
    if (!turn_item(turn, run, octet)) continue;
    uint words[8] = held[phase * TURNS + turn];
    [[unroll]] for (uint e = 0; e < (LOAD * BYTES == 2 && !VECTORS ? 8 : 0); ++e) {
      int first;
      uint further;
      run_source(tile, bundle, run, stage * STAGE_K + octet * 8, e, first, further);
      words[e] >>= ((first ^ further) & 1) * 16;
    }
    [[unroll]] for (uint pixel = 0; pixel < LOAD; ++pixel) {
      uint slot;
      if (!run_slot(run, pixel, slot)) continue;
      [[unroll]] for (uint part = 0; part < PARTS; ++part) {
        uvec4 pairs;
        [[unroll]] for (uint i = 0; i < 4; ++i) {
          pairs[i] = VECTORS && PARTS == 1 ? words[i]
                                           : parts_of(words[2 * i], words[2 * i + 1], pixel)[part];
        }
        scratch[slot * PITCH + part * PART_WORDS + octet] = pairs;
      }
    }
  }
}

// `step` may run past this stage's last, and in the last stage past the end of the stream.
void fetch_weights(uint phase, uint step) {
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint part = 0; part < PARTS; ++part) {
      coming[(phase * STEPS + step) % AHEAD][m][part] =
          Fixed16(stream).at[((step * FRAGS_M + m) * PARTS + part) * LANES];  // sanitize: allow incoherent read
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

#include "tail_mask.glslh"

void multiply(uint phase, uint step) {
  WeightFragment a[FRAGS_M][PARTS];
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint part = 0; part < PARTS; ++part) {
      [[unroll]] for (uint e = 0; e < 8; ++e) {
        const uint word = coming[(phase * STEPS + step) % AHEAD][m][part][word_of(e)];
        a[m][part][e] = part_from_bits(unpackUint2x16(word)[e % 2]);
      }
    }
  }
  // NVIDIA's compiler unrolls the steps only while their code is short, so this is found once.
  const uint offset = step_word(step);
  [[unroll]] for (uint n = 0; n < FRAGS_N; ++n) {
    PixelFragment b[PARTS];
    [[unroll]] for (uint part = 0; part < PARTS; ++part) {
      coopMatLoad(b[part], scratch, fragment_word(n) + (offset + part * PART_WORDS), PITCH,
                  gl_CooperativeMatrixLayoutColumnMajor);
      if (TAIL != 0) b[part] = masked(b[part], step);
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

void run_stage(uint stage, uint phase) {
  stash_pixels(stage, phase % FLIGHT);
  barrier();
  fetch_pixels(stage + FLIGHT, phase % FLIGHT);
  if (TAIL != 0) load_mask();
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint n = 0; n < FRAGS_N; ++n) {
      stage_sums[m][n] = sums[m][n];
      if (ROUND_SUMS) stage_sums[m][n] = SumFragment(0.0);
    }
  }
  [[unroll]] for (uint step = 0; step < STEPS; ++step) {
    multiply(phase, step);
    if (STAGES > 1 || step + AHEAD < STEPS) fetch_weights(phase, step + AHEAD);
  }
  uint steps = STEPS;  // a variable, as SPIR-V 1.3 cannot widen a specialisation constant
  stream += uint64_t(FRAGS_M * PARTS * LANES * 16 * steps);
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint n = 0; n < FRAGS_N; ++n) {
      if (ROUND_SUMS) stage_sums[m][n] += sums[m][n];
      sums[m][n] = stage_sums[m][n];
    }
  }
  // A second buffer would spare this barrier, but NVIDIA's code is then up to three times slower.
  barrier();
}

#include "drain.glslh"
#include "drain_pixels.glslh"
#include "drain_planes.glslh"

void fetch_first_stages() {
  [[unroll]] for (uint stage = 0; stage < FLIGHT; ++stage) fetch_pixels(stage, stage);
}

void main() {
  const uint index = workgroup_index();
  if (index >= WORKGROUPS) {
    await_previous();
    signal_next();
    return;
  }
  // Workgroups that run together should touch neighbouring memory.
  const uint place = index / ROW_TILES;
  first_row = index % ROW_TILES * ROWS;
  tile = (CHANNELS_LAST ? place / BUNDLES : place) % PIXEL_TILES;
  bundle = (CHANNELS_LAST ? place : place / PIXEL_TILES) % BUNDLES;
  subgroup = uvec3(gl_SubgroupID % SUBGROUPS_N, gl_SubgroupID / SUBGROUPS_N % SUBGROUPS_M,
                   gl_SubgroupID / (SUBGROUPS_N * SUBGROUPS_M) % SUBGROUPS_K);

  const uint band = (bundle * ROW_TILES + index % ROW_TILES) * SUBGROUPS_M + subgroup.y;
  const uint first_fragment = (band * SUBGROUPS_K + subgroup.z) * STREAM_FRAGS;
  stream = prepared + uint64_t(first_fragment * PARTS * LANES + gl_SubgroupInvocationID) * 16;

  // The pixels are needed first, but a chained kernel can load the rest while it waits for them.
  $if not CHAINED:
    fetch_first_stages();
  [[unroll]] for (uint step = 0; step < AHEAD; ++step) fetch_weights(0, step);
  $if not CHAINED:
    if (EARLY_RESIDUAL) fetch_residual(0);
  [[unroll]] for (uint turn = 0; turn < CEIL_DIV(ROWS, THREADS); ++turn) {
    const uint row = turn * THREADS + thread_index();
    if (row < ROWS) {
      row_bias[row] = load_bias(bundle * BUNDLE_OUT + min(first_row + row, BUNDLE_OUT - 1));
    }
  }
  if (TAIL != 0) write_mask();
  [[unroll]] for (uint m = 0; m < FRAGS_M; ++m) {
    [[unroll]] for (uint n = 0; n < FRAGS_N; ++n) sums[m][n] = SumFragment(0.0);
  }
  $if CHAINED:
    await_previous();
    fetch_first_stages();
    if (EARLY_RESIDUAL) fetch_residual(0);

  if (UNROLLED) {
    // NVIDIA's compiler leaves a long body rolled, where a phase that varies would spill the rings.
    [[unroll]] for (uint stage = 0; stage < STAGES; ++stage) {
      run_stage(stage, RING_REPEATS ? stage % FLIGHT : stage);
    }
  } else {
    const uint whole = STAGES / FLIGHT * FLIGHT;
    [[dont_unroll]] for (uint stage = 0; stage < whole; stage += FLIGHT) {
      [[unroll]] for (uint phase = 0; phase < FLIGHT; ++phase) run_stage(stage + phase, phase);
    }
    [[unroll]] for (uint phase = 0; phase < STAGES % FLIGHT; ++phase) {
      run_stage(whole + phase, phase);
    }
  }

  if (CHANNELS_LAST) {
    drain_pixels();
  } else {
    drain_planes();
  }
  signal_next();
}
