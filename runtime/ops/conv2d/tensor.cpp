#include "conv2d/tensor.hpp"

#include <algorithm>
#include <bit>

namespace shadergen::ops {
namespace {

// The bounds of the knobs that are rated.
constexpr std::uint32_t kMostFragsM = 5;
constexpr std::uint32_t kMostFragsN = 8;
constexpr std::uint32_t kMostFrags = 20;  // of sums, in one subgroup
constexpr std::uint32_t kMostSubgroupsAlongAxis = 8;
constexpr std::uint32_t kMostSubgroups = 16;
constexpr std::uint32_t kMostAhead = 9;

// As in tensor.glsl.
constexpr std::uint32_t kMostLoadBytes = 4;
constexpr std::uint32_t kOctet = 8;                // channels that a thread stages at a time
constexpr std::uint32_t kMostUnroundedSteps = 40;  // of an f32 sum; see ROUND_SUMS

// Estimates for the compiled kernel. "Split" is f32, which runs as two bfloat16 parts.
// Registers of a thread:
constexpr std::uint32_t kSumRegisters = 8;  // for each fragment of sums
constexpr std::uint32_t kSplitSumRegisters = 10;
constexpr std::uint32_t kRoundedSumRegisters = 16;
constexpr std::uint32_t kTurnRegisters = 10;   // for each turn of staging
constexpr std::uint32_t kWeightRegisters = 4;  // for each part of a fragment of weights
constexpr std::uint32_t kPixelRegisters = 8;   // for each part
constexpr std::uint32_t kOtherRegisters = 24;
// Instructions in each turn of staging, to find the address and then to convert:
constexpr std::uint32_t kPlainAddressing = 24;
constexpr std::uint32_t kGatherAddressing = 50;
constexpr std::uint32_t kKnownDenseAddressing = 30;
constexpr std::uint32_t kDenseAddressing = 140;
constexpr std::uint32_t kHalfConversion = 14;
constexpr std::uint32_t kSplitConversion = 56;
// Instructions outside the main loop:
constexpr std::uint32_t kTurnSetUp = 30;
constexpr std::uint32_t kPackedStore = 3;
constexpr std::uint32_t kUnpackedStore = 5;  // besides adding up partial sums
constexpr std::uint32_t kPackedDrain = 16;   // for each fragment
constexpr std::uint32_t kUnpackedDrain = 4;
constexpr std::uint32_t kDrainRound = 10;
// Lines that one part of a fragment takes:
constexpr std::uint32_t kFragmentLines = 4;

bool is_dense(const ConvProblem& problem, std::uint64_t fragment) {
  return problem.in_c * 2 <= fragment && problem.taps() > 1;
}

std::uint64_t k_frags_of(const ConvProblem& problem, std::uint64_t fragment) {
  return is_dense(problem, fragment) ? ceil_div(problem.in_c * problem.taps(), fragment)
                                     : ceil_div(problem.in_c, fragment) * problem.taps();
}

// What stage_patch.glslh and stage_gather.glslh derive.
struct Staging {
  std::uint64_t taps, tiles, slots, runs;
  std::uint64_t rows;    // of input that are not contiguous, for each channel
  std::uint64_t pixels;  // of output
};

std::uint64_t columns_of(const TensorKnobs& knobs) {
  return std::uint64_t{knobs.subgroups_n} * knobs.frags_n * knobs.fragment;
}

std::uint64_t row_slots_of(const ConvProblem& problem, const TensorKnobs& knobs) {
  const std::uint64_t align = knobs.tile_w % knobs.fragment == 0 ? 1 : knobs.store;
  return ceil_div(knobs.tile_w + problem.w.reach() / problem.w.stride, align) * align;
}

std::uint64_t row_columns_of(const ConvProblem& problem, const TensorKnobs& knobs) {
  return knobs.tile_w % knobs.fragment == 0 ? knobs.tile_w : row_slots_of(problem, knobs);
}

std::optional<Staging> patch_staging(const ConvProblem& problem, const TensorKnobs& knobs) {
  constexpr std::uint64_t kMostTaps = 49;
  constexpr std::uint64_t kMostReach = 256;
  const ConvAxis& h = problem.h;
  const ConvAxis& w = problem.w;
  const std::uint64_t columns = columns_of(knobs);
  const std::uint64_t row_slots = row_slots_of(problem, knobs);
  const std::uint64_t row_columns = row_columns_of(problem, knobs);
  const std::uint64_t tiles_x = ceil_div(w.out, knobs.tile_w);
  const bool aligned = w.in % knobs.load == 0 && w.out % knobs.store == 0 &&
                       knobs.tile_w % knobs.store == 0 &&
                       (tiles_x == 1 || knobs.tile_w * w.stride % knobs.load == 0);
  if (!aligned || is_dense(problem, knobs.fragment) || problem.taps() > kMostTaps ||
      std::max(h.reach(), w.reach()) > kMostReach || knobs.tile_h == 0 ||
      (knobs.tile_h - 1) * row_columns + knobs.tile_w > columns) {
    return {};
  }
  const std::uint64_t patch_h = (knobs.tile_h - 1) * h.stride + h.reach() + 1;
  const std::uint64_t patch_w = (knobs.tile_w - 1) * w.stride + w.reach() + 1;
  const std::uint64_t lead = (knobs.load - w.pad % knobs.load) % knobs.load;
  const std::uint64_t used = (columns - 1) / row_columns * row_slots + (columns - 1) % row_columns;
  const std::uint64_t tile_slots = knobs.tile_h * row_slots - w.reach() / w.stride;
  return Staging{.taps = problem.taps(),
                 .tiles = problem.batch * ceil_div(h.out, knobs.tile_h) * tiles_x,
                 .slots = h.stride * w.stride * (knobs.tile_h + h.reach() / h.stride) * row_slots +
                          (std::max(used + 1, tile_slots) - tile_slots),
                 .runs = patch_h * ceil_div(lead + patch_w, knobs.load),
                 .rows = tiles_x == 1 ? 1 : patch_h,
                 .pixels = std::uint64_t{knobs.tile_h} * knobs.tile_w};
}

std::optional<Staging> gather_staging(const ConvProblem& problem, const TensorKnobs& knobs) {
  const std::uint64_t plane = problem.h.out * problem.w.out;
  if (plane % knobs.store != 0 || plane % knobs.load != 0 || knobs.tile_h != 0) return {};
  if (knobs.load > 1 && !problem.pointwise()) return {};
  const std::uint64_t columns = columns_of(knobs);
  return Staging{.taps = 1,
                 .tiles = ceil_div(problem.pixels(), columns),
                 .slots = columns,
                 .runs = columns / knobs.load,
                 .rows = ceil_div(columns, problem.pointwise() ? plane : problem.w.out),
                 .pixels = columns};
}

std::optional<Staging> staging_of(const ConvProblem& problem, const TensorKnobs& knobs) {
  return knobs.patch() ? patch_staging(problem, knobs) : gather_staging(problem, knobs);
}

std::uint64_t stage_bytes_of(const Staging& staging, const TensorKnobs& knobs,
                             std::uint64_t bytes) {
  return staging.slots * (bytes * knobs.subgroups_k * knobs.depth * knobs.fragment + kVectorBytes);
}

bool is_packed(const TensorKnobs& knobs, std::uint64_t bytes) {
  return bytes == 2 && knobs.subgroups_k == 1;
}

bool is_well_formed(const TensorKnobs& knobs, const DeviceTraits& traits, std::uint64_t bytes) {
  const std::uint64_t lanes = knobs.fragment * knobs.fragment / kLaneElements;
  const auto powers = {knobs.subgroups_m, knobs.subgroups_n, knobs.subgroups_k, knobs.load,
                       knobs.store};
  return knobs.fragment == traits.fragment &&
         std::ranges::all_of(powers, std::has_single_bit<std::uint32_t>) &&
         knobs.threads == lanes * knobs.subgroups_m * knobs.subgroups_n * knobs.subgroups_k &&
         std::min({knobs.threads, knobs.frags_m, knobs.frags_n, knobs.depth, knobs.ahead,
                   knobs.drain}) > 0 &&
         knobs.drain <= knobs.frags_n && knobs.load * bytes <= kMostLoadBytes &&
         knobs.store <= (is_packed(knobs, bytes) ? 8 : 4);
}

std::uint64_t drain_bytes_of(const TensorKnobs& knobs, std::uint64_t bytes) {
  const std::uint64_t subgroups = knobs.subgroups_m * knobs.subgroups_n * knobs.subgroups_k;
  return subgroups * knobs.fragment * (knobs.drain * knobs.fragment / 8 + 1) *
         (is_packed(knobs, bytes) ? kVectorBytes : 2 * kVectorBytes);
}

std::uint64_t bias_bytes_of(const TensorKnobs& knobs) {
  return std::uint64_t{sizeof(float)} * knobs.subgroups_m * knobs.frags_m * knobs.fragment;
}

std::uint32_t widest(std::uint64_t most, std::uint64_t size) {
  return static_cast<std::uint32_t>(std::min(most, size & (~size + 1)));
}

class TensorSpace {
 public:
  TensorSpace(const ConvProblem& problem, const DeviceTraits& traits)
      : problem_(problem), traits_(traits) {}

  std::vector<TensorKnobs> all() && {
    const std::uint32_t fragment = knobs_.fragment = traits_.fragment;
    for (knobs_.frags_m = 1; knobs_.frags_m <= kMostFragsM; ++knobs_.frags_m) {
      for (knobs_.subgroups_m = 1; knobs_.subgroups_m <= kMostSubgroupsAlongAxis;
           knobs_.subgroups_m *= 2) {
        const std::uint64_t rows = knobs_.frags_m * knobs_.subgroups_m * fragment;
        if (oversized(rows, problem_.out_c, fragment)) continue;
        // An odd height is worth having only where it fits exactly.
        if (!std::has_single_bit(rows) && round_up(problem_.out_c, fragment) % rows != 0) continue;
        for (std::uint32_t frags = 1; frags <= kMostFragsN; ++frags) {
          knobs_.frags_n = frags;
          if (knobs_.frags_m * frags > kMostFrags) continue;
          for (knobs_.subgroups_n = 1; knobs_.subgroups_n <= kMostSubgroupsAlongAxis;
               knobs_.subgroups_n *= 2) {
            add_tiles();
          }
        }
      }
    }
    return std::move(space_);
  }

 private:
  void add_tiles() {
    const ConvAxis& w = problem_.w;
    const std::uint64_t columns = columns_of(knobs_);
    const std::uint64_t plane = problem_.h.out * w.out;
    knobs_.tile_h = knobs_.tile_w = 0;
    knobs_.store = widest(4, plane);
    if (!oversized(columns, problem_.pixels(), knobs_.fragment)) {
      add_sums(problem_.pointwise() ? widest(kMostLoadBytes / problem_.bytes, plane) : 1);
    }
    if (problem_.taps() == 1 || is_dense(problem_, knobs_.fragment)) return;

    // Rows of whole fragments waste no columns, and the full width loads no halo twice.
    const std::uint64_t whole = knobs_.fragment;
    for (const std::uint64_t width : {whole, 2 * whole, 4 * whole, w.out}) {
      if (width > columns || oversized(width, w.out, 1)) continue;
      knobs_.tile_w = static_cast<std::uint32_t>(width);
      for (const std::uint64_t most_store : {4, 2}) {
        const std::uint32_t store = widest(most_store, w.out);
        if (most_store == 2 && (store == knobs_.store || width % whole == 0)) continue;
        knobs_.store = store;
        const std::uint64_t rows = (columns - width) / row_columns_of(problem_, knobs_) + 1;
        knobs_.tile_h =
            static_cast<std::uint32_t>(ceil_div(problem_.h.out, ceil_div(problem_.h.out, rows)));
        if (!oversized(rows, knobs_.tile_h, 1))
          add_sums(widest(kMostLoadBytes / problem_.bytes, w.in));
      }
      if (width == w.out) break;
    }
  }

  void add_sums(std::uint32_t load) {
    knobs_.load = load;
    const std::uint64_t taps = knobs_.patch() ? problem_.taps() : 1;
    const std::uint64_t blocks = k_frags_of(problem_, knobs_.fragment) / taps;
    const std::uint32_t store = knobs_.store;
    for (knobs_.subgroups_k = 1; knobs_.subgroups_k <= kMostSubgroupsAlongAxis;
         knobs_.subgroups_k *= 2) {
      const std::uint32_t subgroups = knobs_.subgroups_m * knobs_.subgroups_n * knobs_.subgroups_k;
      knobs_.threads = subgroups * knobs_.fragment * knobs_.fragment / kLaneElements;
      if (subgroups < 2 || subgroups > kMostSubgroups || knobs_.threads > traits_.threads) continue;
      const bool wide = is_packed(knobs_, problem_.bytes) && knobs_.tile_w % knobs_.fragment == 0 &&
                        problem_.w.out * (knobs_.patch() ? 1 : problem_.h.out) % 8 == 0;
      knobs_.store = wide ? 8 : store;
      const std::uint32_t most_depth = taps == 1 ? 8 : taps <= 9 ? 4 : 1;
      for (knobs_.depth = 1; knobs_.depth <= most_depth; knobs_.depth *= 2) {
        const std::uint64_t stage_blocks = knobs_.depth * knobs_.subgroups_k;
        if (oversized(stage_blocks, blocks, 1)) continue;
        add_pipelines(knobs_.depth * taps, ceil_div(blocks, stage_blocks));
      }
    }
    knobs_.store = store;
  }

  void add_pipelines(std::uint64_t steps, std::uint64_t stages) {
    constexpr std::uint32_t kMostBriefProductBytes = 640;
    constexpr std::uint32_t kBriefUnroll = 4;
    constexpr std::uint32_t kDenseUnroll = 12;
    // Unrolling a short sum saves copies between registers. With no padding to test for, though,
    // the compiler would then put off the loads.
    const std::uint64_t products = stages * steps * knobs_.frags_m * knobs_.frags_n;
    const bool brief = (knobs_.patch() || knobs_.load * problem_.bytes == 2) &&
                       products * problem_.bytes <= kMostBriefProductBytes;
    knobs_.unroll = traits_.is_cpu                        ? 1
                    : is_dense(problem_, knobs_.fragment) ? kDenseUnroll
                    : brief                               ? kBriefUnroll
                                                          : 1;
    // Weights are loaded as early as a few dozen registers allow.
    const bool large_tile = knobs_.frags_m * knobs_.frags_n * problem_.bytes >= 20;
    const std::uint64_t registers = large_tile ? 48 : 72;
    const std::uint64_t most = registers / (2 * problem_.bytes * knobs_.frags_m);
    knobs_.ahead = static_cast<std::uint32_t>(
        std::clamp<std::uint64_t>(most, 1, std::min<std::uint64_t>(steps, kMostAhead)));
    while (steps % knobs_.ahead != 0) --knobs_.ahead;
    add_drains();
  }

  // As much at a time as shared memory holds; and as much as a stage's room holds, which lets more
  // workgroups run side by side.
  void add_drains() {
    const std::optional<Staging> staging = staging_of(problem_, knobs_);
    if (!staging) return;
    std::uint32_t offered = 0;
    for (const std::uint64_t room : {traits_.shared_bytes - bias_bytes_of(knobs_),
                                     stage_bytes_of(*staging, knobs_, problem_.bytes)}) {
      knobs_.drain = knobs_.frags_n;
      for (std::uint32_t rounds = 2;
           knobs_.drain > 1 && drain_bytes_of(knobs_, problem_.bytes) > room; ++rounds) {
        knobs_.drain = static_cast<std::uint32_t>(ceil_div(knobs_.frags_n, rounds));
      }
      if (std::exchange(offered, knobs_.drain) != knobs_.drain) space_.push_back(knobs_);
    }
  }

  const ConvProblem& problem_;
  const DeviceTraits& traits_;
  TensorKnobs knobs_{};
  std::vector<TensorKnobs> space_;
};

}  // namespace

TensorWeights tensor_weights(const ConvProblem& problem, const TensorKnobs& knobs) {
  const std::uint64_t taps = knobs.patch() ? problem.taps() : 1;
  const std::uint64_t area = knobs.fragment * knobs.fragment;
  const std::uint64_t fragments =
      problem.groups *
      round_up(ceil_div(problem.out_c, knobs.fragment), knobs.frags_m * knobs.subgroups_m) *
      round_up(k_frags_of(problem, knobs.fragment), taps * knobs.subgroups_k * knobs.depth);
  return {{{"THREADS", area / kLaneElements},
           {"FRAG", knobs.fragment},
           {"FRAGS_M", knobs.frags_m},
           {"SUBGROUPS_M", knobs.subgroups_m},
           {"SUBGROUPS_K", knobs.subgroups_k},
           {"DEPTH", knobs.depth},
           {"STAGE_TAPS", taps}},
          fragments,
          (fragments + knobs.ahead * knobs.frags_m) * area};
}

std::optional<WorkEstimate> work_of(const ConvProblem& problem, const DeviceTraits& traits,
                                    const TensorKnobs& knobs) {
  if (!is_well_formed(knobs, traits, problem.bytes)) return {};
  const auto staging = staging_of(problem, knobs);
  if (!staging || knobs.depth * staging->taps % knobs.ahead != 0) return {};

  const std::uint64_t parts = problem.bytes / 2;
  const std::uint64_t subgroups = knobs.subgroups_m * knobs.subgroups_n * knobs.subgroups_k;
  const std::uint64_t rows = knobs.subgroups_m * knobs.frags_m * knobs.fragment;
  const std::uint64_t stage_k = knobs.subgroups_k * knobs.depth * knobs.fragment;
  const std::uint64_t octets = stage_k / kOctet;
  const std::uint64_t stages = ceil_div(k_frags_of(problem, knobs.fragment) / staging->taps,
                                        knobs.subgroups_k * knobs.depth);
  const std::uint64_t steps = stages * knobs.depth * staging->taps;
  const std::uint64_t stage_bytes = stage_bytes_of(*staging, knobs, problem.bytes);
  const std::uint64_t shared_bytes =
      std::max(stage_bytes, drain_bytes_of(knobs, problem.bytes)) + bias_bytes_of(knobs);
  if (shared_bytes > traits.shared_bytes) return {};

  const std::uint64_t turns = ceil_div(staging->runs * octets, knobs.threads);
  const std::uint64_t frags = knobs.frags_m * knobs.frags_n;
  const std::uint64_t sum_registers =
      (parts > 1 && steps > kMostUnroundedSteps && stages > 1 ? kRoundedSumRegisters
       : parts > 1                                            ? kSplitSumRegisters
                                                              : kSumRegisters) *
      frags;
  const std::uint64_t registers = (stages > 1 ? sum_registers + kTurnRegisters * turns
                                              : std::max(sum_registers, kTurnRegisters * turns)) +
                                  knobs.ahead * knobs.frags_m * parts * kWeightRegisters +
                                  kPixelRegisters * parts + kOtherRegisters;
  const std::uint64_t products = steps * frags * (parts == 1 ? 1 : 3);
  const bool packed = is_packed(knobs, problem.bytes);
  const std::uint64_t sums = rows * columns_of(knobs) * knobs.subgroups_k;
  const std::uint64_t sums_in_line = packed ? 32 : 16;  // each is written and read again
  const std::uint64_t stores = rows * columns_of(knobs) / knobs.store;
  const std::uint64_t rounds = knobs.frags_m * ceil_div(knobs.frags_n, knobs.drain);
  // A gathered tap is cheap to find only where it is known at compile time.
  const bool known_taps = staging->runs % knobs.threads == 0 && stages <= knobs.unroll;
  std::uint64_t turn_instructions =
      knobs.patch() || problem.taps() == 1 ? kPlainAddressing : kGatherAddressing;
  if (is_dense(problem, knobs.fragment))
    turn_instructions = known_taps ? kKnownDenseAddressing : kDenseAddressing;
  turn_instructions += parts == 1 ? kHalfConversion : kSplitConversion;
  const std::uint64_t instructions =
      stages * turns * turn_instructions + steps * (knobs.frags_m + knobs.frags_n) * parts +
      stores * (packed ? kPackedStore : kUnpackedStore + knobs.subgroups_k * (1 + knobs.store)) /
          knobs.threads +
      frags * (packed ? kPackedDrain : kUnpackedDrain) + turns * kTurnSetUp + rounds * kDrainRound;
  const std::uint64_t loaded =
      staging->runs * knobs.load * problem.bytes * (knobs.patch() ? 1 : problem.w.stride);
  const std::uint64_t channels = std::min(stages * stage_k, problem.in_c * problem.taps());
  const auto count = [](std::uint64_t value) { return static_cast<double>(value); };
  return WorkEstimate{
      .workgroups = problem.groups * ceil_div(problem.out_c, rows) * staging->tiles,
      .threads = count(knobs.threads),
      .registers = count(registers),
      .shared_bytes = count(shared_bytes),
      .code = count((2 * products + instructions) / (stages <= knobs.unroll ? 1 : stages)),
      .products = count(subgroups * products),
      .instructions = count(subgroups * instructions),
      .shared_lines = count(subgroups * steps * knobs.frags_n * parts * kFragmentLines +
                            stages * stage_bytes / kLineBytes + sums / sums_in_line),
      .weight_lines = count(subgroups * steps * knobs.frags_m * parts * kFragmentLines),
      .pixel_lines = count(stages * (staging->runs * stage_k / kSubgroupLanes * knobs.load) +
                           channels * (staging->rows + loaded / kLineBytes)),
      .weight_bytes = count(steps * knobs.subgroups_k * rows * knobs.fragment * problem.bytes),
      .pixel_bytes = count(channels * (loaded + kSectorBytes * staging->rows) /
                           (knobs.patch() ? 1 : problem.taps())),
      .stored_lines = count(stores / kSubgroupLanes +
                            rows * (staging->rows + staging->pixels * problem.bytes / kLineBytes)),
      .stages = count(stages),
      .rounds = count(knobs.subgroups_k > 1 ? rounds : 0),
      .weight_waits = count(steps / knobs.ahead)};
}

std::vector<TensorKnobs> tensor_space(const ConvProblem& problem, const DeviceTraits& traits) {
  return traits.fragment == 0 ? std::vector<TensorKnobs>{} : TensorSpace(problem, traits).all();
}

}  // namespace shadergen::ops
