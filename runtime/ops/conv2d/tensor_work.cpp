// Counts what conv2d_tensor does, for the cost model.
#include <algorithm>

#include "conv2d/tensor.hpp"

#ifdef SHADERGEN_HAS_TENSOR_KERNELS
namespace shadergen::ops {
namespace {

// Estimates for the compiled kernel. "Split" is f32, which runs as two bfloat16 parts.
// Instructions in each turn of staging, to find the address and then to convert:
constexpr std::uint32_t kVectorAddressing = 8;
constexpr std::uint32_t kPlainAddressing = 24;
constexpr std::uint32_t kGatherAddressing = 26;  // on top of those two
constexpr std::uint32_t kKnownDenseAddressing = 30;
constexpr std::uint32_t kDenseAddressing = 140;
constexpr std::uint32_t kDensePatchAddressing = 40;
constexpr std::uint32_t kHalfConversion = 14;
constexpr std::uint32_t kSplitConversion = 56;
constexpr std::uint32_t kMasking = 4;  // of a fragment's part
// Instructions outside the main loop:
constexpr std::uint32_t kTurnSetUp = 30;
constexpr std::uint32_t kPackedStore = 3;
constexpr std::uint32_t kUnpackedStore = 5;  // besides adding up partial sums
constexpr std::uint32_t kPackedDrain = 16;   // for each fragment
constexpr std::uint32_t kUnpackedDrain = 4;
constexpr std::uint32_t kTransposedDrain = 8;
constexpr std::uint32_t kDrainRound = 10;
constexpr std::uint32_t kPixelAddressing = 10;  // of a store with the channels last
// Lines that one part of a fragment takes:
constexpr std::uint32_t kFragmentLines = 4;

std::uint64_t staging_instructions(const TensorGeometry& g) {
  const std::uint64_t conversion = g.PARTS > 1 ? kSplitConversion : g.VECTORS ? 0 : kHalfConversion;
  if (g.DENSE_PATCH) return conversion + kDensePatchAddressing;
  if (g.DENSE) {
    // A gathered tap is cheap to find only where it is known at compile time.
    const bool known_taps = g.RUNS % g.THREADS == 0 && g.UNROLLED;
    return conversion + (known_taps ? kKnownDenseAddressing : kDenseAddressing);
  }
  return conversion + (g.VECTORS ? kVectorAddressing : kPlainAddressing) +
         (g.PATCH || g.TAPS == 1 ? 0 : kGatherAddressing);
}

std::uint64_t drain_instructions(const TensorGeometry& g) {
  const std::uint64_t fragments = g.FRAGS_M * g.FRAGS_N;
  const std::uint64_t stores = g.ROWS * g.COLUMNS / g.STORE;
  const std::uint64_t adding = kUnpackedStore + g.SUBGROUPS_K * (1 + g.STORE);
  if (g.CHANNELS_LAST) {
    const std::uint64_t turn = kPixelAddressing + (g.PACKED ? kPackedStore : adding + 2 * g.STORE);
    return g.ROUNDS * (kDrainRound + g.DRAIN_TURNS * turn) +
           fragments * (kTransposedDrain + (g.PACKED ? kPackedDrain : 0));
  }
  return stores * (g.PACKED ? kPackedStore : adding) / g.THREADS +
         fragments * (g.PACKED ? kPackedDrain : kUnpackedDrain) +
         g.FRAGS_M * g.ROUNDS * kDrainRound;
}

// What a workgroup moves of the input and the output.
struct Traffic {
  std::uint64_t pixel_lines, pixel_bytes, stored_lines;
};

std::uint64_t channels_staged(const TensorGeometry& g) {
  return std::min(g.STAGES * g.STAGE_K, g.BUNDLE_IN * g.TAPS);
}

std::uint64_t pixels_stored(const TensorGeometry& g) {
  return g.PATCH ? g.TILE_H * g.TILE_W : g.COLUMNS;
}

// Of a dense patch, whose every load of a subgroup takes one value from each of its slots.
Traffic dense_patch_traffic(const TensorGeometry& g, std::uint64_t stored_lines) {
  const std::uint64_t values = g.SLOTS * g.STRIDE_W * g.BUNDLE_IN;
  const std::uint64_t spread = g.STRIDE_W * (g.CHANNELS_LAST ? g.IN_CHANNELS : 1) * g.BYTES;
  return {values * std::min<std::uint64_t>(spread, kLineBytes) / kLineBytes + values / g.ROW_SLOTS,
          values * g.BYTES, stored_lines};
}

Traffic planar_traffic(const TensorGeometry& g) {
  // Of input that are not contiguous, for each channel.
  const std::uint64_t rows = g.PATCH ? (g.TILES_X == 1 ? 1 : g.PATCH_H)
                                     : ceil_div(g.COLUMNS, g.POINTWISE ? g.OUT_PLANE : g.OUT_W);
  const std::uint64_t loaded = g.RUNS * g.LOAD * g.BYTES * (g.PATCH ? 1 : g.STRIDE_W);
  return {g.STAGES * (g.RUNS * g.STAGE_K / kSubgroupLanes * g.LOAD) +
              channels_staged(g) * (rows + loaded / kLineBytes),
          channels_staged(g) * (loaded + kSectorBytes * rows) / (g.PATCH ? 1 : g.TAPS),
          g.ROWS * g.COLUMNS / g.STORE / kSubgroupLanes +
              g.ROWS * (rows + pixels_stored(g) * g.BYTES / kLineBytes)};
}

Traffic channels_last_traffic(const TensorGeometry& g) {
  // A gathered stage takes each block of channels at all its taps.
  const std::uint64_t together =
      g.BYTES * std::min(g.STAGE_TAPS == g.TAPS ? g.STAGE_K : g.FRAG, g.BUNDLE_IN);
  const std::uint64_t staged = g.RUNS * channels_staged(g) * g.BYTES;
  const std::uint64_t apart =
      std::min<std::uint64_t>(g.IN_CHANNELS * g.STRIDE_W * g.BYTES, kLineBytes);
  const std::uint64_t row_bytes = std::min(g.ROWS, g.BUNDLE_OUT) * g.BYTES;
  return {g.VECTORS ? staged / together * ceil_div(together, kLineBytes)
                    : g.RUNS * channels_staged(g) * apart / kLineBytes,
          g.PATCH ? staged : staged / g.KERNEL_W,
          (g.RESIDUAL ? 2 : 1) * pixels_stored(g) * ceil_div(row_bytes, kLineBytes)};
}

}  // namespace

std::uint64_t products_of(const TensorGeometry& g) {
  return g.STAGES * g.STEPS * g.FRAGS_M * g.FRAGS_N * (g.PARTS == 1 ? 1 : 3);
}

WorkEstimate tensor_work(const TensorGeometry& g) {
  const std::uint64_t steps = g.STAGES * g.STEPS;
  const std::uint64_t products = products_of(g);
  const std::uint64_t masking = g.TAIL != 0 ? g.KERNEL_H * g.FRAGS_N * g.PARTS * kMasking : 0;
  const std::uint64_t instructions =
      masking + g.TURNS * (g.STAGES * staging_instructions(g) + kTurnSetUp) +
      steps * (g.FRAGS_M + g.FRAGS_N) * g.PARTS + drain_instructions(g);
  const std::uint64_t passes = g.UNROLLED ? 1 : g.STAGES / g.FLIGHT;
  const std::uint64_t sums = g.ROWS * g.COLUMNS * g.SUBGROUPS_K;
  const std::uint64_t sums_in_line = g.PACKED ? 32 : 16;  // each is written and read again
  Traffic traffic = g.CHANNELS_LAST ? channels_last_traffic(g) : planar_traffic(g);
  if (g.DENSE_PATCH) traffic = dense_patch_traffic(g, traffic.stored_lines);
  // A chained kernel loads the weights of its first steps while it waits. A loop makes up for that,
  // by loading as many past the end.
  const std::uint64_t early = g.CHAINED ? std::min(g.AHEAD, steps) : 0;
  const std::uint64_t loading = steps - (passes == 1 ? early : 0);
  const std::uint64_t step_bytes = g.SUBGROUPS_K * g.ROWS * g.FRAG * g.BYTES;
  return {.chained = g.CHAINED,
          .workgroups = g.WORKGROUPS,
          .tensor_bytes = g.tensor_bytes(g.BYTES),
          .threads = count(g.THREADS),
          .registers = count(g.REGISTERS),
          .shared_bytes = count(g.SHARED_BYTES),
          .code = count((2 * products + instructions) / passes),
          .products = count(g.SUBGROUPS * products),
          .instructions = count(g.SUBGROUPS * instructions),
          .shared_lines =
              count(g.SUBGROUPS * steps * g.FRAGS_N * g.PARTS * kFragmentLines +
                    g.STAGES * g.STAGE_WORDS * kVectorBytes / kLineBytes + sums / sums_in_line),
          .weight_lines = count(g.SUBGROUPS * loading * g.FRAGS_M * g.PARTS * kFragmentLines),
          .pixel_lines = count(traffic.pixel_lines),
          .weight_bytes = count(loading * step_bytes),
          .early_bytes = count(early * step_bytes),
          .pixel_bytes = count(traffic.pixel_bytes),
          .stored_lines = count(traffic.stored_lines),
          .stages = count(g.STAGES),
          .rounds = count(g.CHANNELS_LAST     ? g.ROUNDS
                          : g.SUBGROUPS_K > 1 ? g.FRAGS_M * g.ROUNDS
                                              : 0),
          .pixel_waits = count(ceil_div(g.STAGES, g.FLIGHT)),
          .weight_waits = count(ceil_div(steps - early, g.AHEAD))};
}

}  // namespace shadergen::ops
#endif
