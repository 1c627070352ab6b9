#include "conv2d/tiled.hpp"

#include <algorithm>

namespace shadergen::ops {
namespace {

// Estimates for the compiled kernel. A turn is one vec4 that each thread stages.
// Registers of a thread:
constexpr std::uint32_t kPixelTurnRegisters = 6;
constexpr std::uint32_t kWeightTurnRegisters = 4;
constexpr std::uint32_t kTiledOtherRegisters = 20;
// Instructions:
constexpr std::uint32_t kPixelTurnCode = 40;       // in the unrolled loop
constexpr std::uint32_t kFixedTapsPixelTurn = 20;  // where each turn always has the same tap
constexpr std::uint32_t kPixelTurn = 36;
constexpr std::uint32_t kWeightTurn = 8;
constexpr std::uint32_t kSumStore = 6;
constexpr std::uint32_t kPixelSetUp = 30;

constexpr std::uint32_t kVectorsInLine = kLineBytes / kVectorBytes;

std::uint64_t quads_of(const ConvProblem& problem) {
  return ceil_div(problem.in_c, 4) * problem.taps();
}

void add_tiled_depths(const ConvProblem& problem, const DeviceTraits& traits, TiledKnobs knobs,
                      std::vector<TiledKnobs>& space) {
  constexpr std::uint32_t kLeastThreads = 64;
  constexpr std::uint64_t kMostThreads = 512;
  for (knobs.threads_k = 1; knobs.threads_k <= 16; knobs.threads_k *= 2) {
    knobs.threads = knobs.threads_m * knobs.threads_n * knobs.threads_k;
    if (knobs.threads < kLeastThreads || knobs.threads > std::min(traits.threads, kMostThreads))
      continue;
    for (const std::uint32_t depth : {1, 2, 3, 4, 7, 8, 9}) {
      knobs.depth = depth;
      const bool odd = depth > 1 && depth % 2 == 1;
      if (odd && problem.taps() % depth != 0) continue;
      if (!oversized(depth * knobs.threads_k, quads_of(problem), 1)) space.push_back(knobs);
    }
  }
}

}  // namespace

std::uint64_t tiled_weight_count(const ConvProblem& problem) {
  return problem.groups * quads_of(problem) * 4 * ceil_div(problem.out_c, 4) * 4;
}

std::optional<WorkEstimate> work_of(const ConvProblem& problem, const DeviceTraits& traits,
                                    const TiledKnobs& knobs) {
  const std::uint64_t threads = std::uint64_t{knobs.threads_m} * knobs.threads_n * knobs.threads_k;
  if (threads * knobs.vecs_m * knobs.pixels_n * knobs.depth == 0 || threads != knobs.threads) {
    return {};
  }
  const std::uint64_t row_vecs = knobs.threads_m * knobs.vecs_m;
  const std::uint64_t columns = knobs.threads_n * knobs.pixels_n;
  const std::uint64_t stage_quads = knobs.threads_k * knobs.depth;
  const std::uint64_t stages = ceil_div(quads_of(problem), stage_quads);
  const std::uint64_t pixel_vecs = stage_quads * columns;
  const std::uint64_t weight_vecs = stage_quads * 4 * row_vecs;
  const std::uint64_t split_vecs = knobs.threads_k > 1 ? threads * knobs.pixels_n : 0;
  const std::uint64_t shared_bytes = kVectorBytes * std::max(pixel_vecs + weight_vecs, split_vecs);
  const std::uint64_t pixel_turns = ceil_div(pixel_vecs, threads);
  const std::uint64_t weight_turns = ceil_div(weight_vecs, threads);
  const std::uint64_t sums = 4 * knobs.vecs_m * knobs.pixels_n;
  const std::uint64_t registers = sums + 4 * (knobs.pixels_n + knobs.vecs_m) +
                                  kPixelTurnRegisters * pixel_turns +
                                  kWeightTurnRegisters * weight_turns + kTiledOtherRegisters;
  if (shared_bytes > traits.shared_bytes) return {};

  const std::uint64_t subgroups = ceil_div(threads, kSubgroupLanes);
  const std::uint64_t steps = stages * knobs.depth;
  const bool fixed_taps = stage_quads % problem.taps() == 0;
  const std::uint64_t outputs = 4 * row_vecs * columns;
  const auto count = [](std::uint64_t value) { return static_cast<double>(value); };
  return WorkEstimate{
      .workgroups = problem.groups * ceil_div(ceil_div(problem.out_c, 4), row_vecs) *
                    ceil_div(problem.pixels(), columns),
      .threads = count(threads),
      .registers = count(registers),
      .shared_bytes = count(shared_bytes),
      .code = count(knobs.depth * 4 * sums + pixel_turns * kPixelTurnCode),
      .products = count(subgroups * steps * 4 * sums),
      .instructions = count(
          subgroups * (steps * (knobs.pixels_n + 4 * knobs.vecs_m) +
                       stages * (pixel_turns * (fixed_taps ? kFixedTapsPixelTurn : kPixelTurn) +
                                 weight_turns * kWeightTurn) +
                       sums * kSumStore / knobs.threads_k + kPixelSetUp * knobs.pixels_n)),
      .shared_lines = count(
          subgroups * steps *
              (knobs.pixels_n * (knobs.threads_n > kSubgroupLanes / 2 ? 4 : 2) + 8 * knobs.vecs_m) +
          (stages * (pixel_vecs + weight_vecs) + 2 * knobs.vecs_m * split_vecs) / kVectorsInLine),
      .weight_lines =
          count(stages * weight_vecs / std::min<std::uint64_t>(row_vecs, kVectorsInLine)),
      .pixel_lines = count(stages * pixel_vecs * 4 * (problem.w.stride + 1) /
                           std::min<std::uint64_t>(columns, kSubgroupLanes)),
      .weight_bytes = count(stages * weight_vecs * kVectorBytes),
      .pixel_bytes =
          count(stages * pixel_vecs * 4 * problem.bytes * problem.w.stride / problem.w.kernel),
      .stored_lines = count(outputs / std::min(knobs.threads_n, kSubgroupLanes)),
      .stages = count(stages),
      .rounds = count(knobs.threads_k > 1 ? knobs.vecs_m : 0)};
}

std::vector<TiledKnobs> tiled_space(const ConvProblem& problem, const DeviceTraits& traits) {
  std::vector<TiledKnobs> space;
  TiledKnobs knobs{};
  for (knobs.vecs_m = 1; knobs.vecs_m <= 4; knobs.vecs_m *= 2) {
    for (knobs.threads_m = 1; knobs.threads_m <= 16; knobs.threads_m *= 2) {
      if (oversized(4 * knobs.vecs_m * knobs.threads_m, problem.out_c, 4)) continue;
      for (const std::uint32_t pixels : {1, 2, 4, 7, 8}) {
        knobs.pixels_n = pixels;
        for (knobs.threads_n = 8; knobs.threads_n <= 128; knobs.threads_n *= 2) {
          if (oversized(pixels * knobs.threads_n, problem.pixels(), 64)) continue;
          add_tiled_depths(problem, traits, knobs, space);
        }
      }
    }
  }
  return space;
}

}  // namespace shadergen::ops
