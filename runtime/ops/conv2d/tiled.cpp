// The host's side of templates/conv2d/tiled.glsl.
#include <algorithm>

#include "bundled/conv2d_tiled.hpp"
#include "bundled/conv2d_tiled_weights.hpp"
#include "conv2d/geometry.hpp"

namespace shadergen::ops {
namespace {

namespace tiled = bundled::conv2d_tiled;

struct TiledGeometry : Geometry<tiled::Spec> {
  TiledGeometry(const ConvProblem& problem, const tiled::Spec& knobs)
      : Geometry(problem.with_sizes(knobs)) {}

#include "conv2d/geometry/tiled.glslh"
};

WorkEstimate tiled_work(const TiledGeometry& g, std::uint64_t bytes) {
  // Estimates of the compiled kernel's instructions.
  constexpr std::uint32_t kPixelTurnCode = 40;       // in the unrolled loop
  constexpr std::uint32_t kFixedTapsPixelTurn = 20;  // where each turn always has the same tap
  constexpr std::uint32_t kPixelTurn = 36;
  constexpr std::uint32_t kWeightTurn = 8;
  constexpr std::uint32_t kSumStore = 6;
  constexpr std::uint32_t kPixelSetUp = 30;
  constexpr std::uint64_t kVectorsInLine = kLineBytes / kVectorBytes;

  const std::uint64_t subgroups = ceil_div(g.THREADS, kSubgroupLanes);
  const std::uint64_t steps = g.STAGES * g.DEPTH;
  const std::uint64_t staging = g.PIXEL_TURNS * (g.FIXED_TAPS ? kFixedTapsPixelTurn : kPixelTurn) +
                                g.WEIGHT_TURNS * kWeightTurn;
  const std::uint64_t operand_lines =
      g.PIXELS_N * (g.THREADS_N > kSubgroupLanes / 2 ? 4 : 2) + 8 * g.VECS_M;
  const std::uint64_t staged = g.STAGES * (g.PIXEL_VECS + g.WEIGHT_VECS);
  const std::uint64_t writers = g.CHANNELS_LAST ? g.THREADS_M : g.THREADS_N;
  return {.workgroups = g.WORKGROUPS,
          .tensor_bytes = g.tensor_bytes(bytes),
          .threads = count(g.THREADS),
          .registers = count(g.REGISTERS),
          .shared_bytes = count(g.SHARED_BYTES),
          .code = count(g.DEPTH * 4 * g.SUMS + g.PIXEL_TURNS * kPixelTurnCode),
          .products = count(subgroups * steps * 4 * g.SUMS),
          .instructions =
              count(subgroups * (steps * (g.PIXELS_N + 4 * g.VECS_M) + g.STAGES * staging +
                                 g.SUMS * kSumStore / g.THREADS_K + kPixelSetUp * g.PIXELS_N)),
          .shared_lines = count(subgroups * steps * operand_lines +
                                (staged + 2 * g.VECS_M * g.SPLIT_VECS) / kVectorsInLine),
          .weight_lines = count(g.STAGES * g.WEIGHT_VECS / std::min(g.ROW_VECS, kVectorsInLine)),
          .pixel_lines = count(g.STAGES * g.PIXEL_VECS * 4 * (g.STRIDE_W + 1) /
                               std::min<std::uint64_t>(g.COLUMNS, kSubgroupLanes)),
          .weight_bytes = count(g.STAGES * g.WEIGHT_VECS * kVectorBytes),
          .pixel_bytes = count(g.STAGES * g.PIXEL_VECS * 4 * bytes * g.STRIDE_W / g.KERNEL_W),
          .stored_lines =
              count(4 * g.ROW_VECS * g.COLUMNS / std::min<std::uint64_t>(writers, kSubgroupLanes)),
          .stages = count(g.STAGES),
          .rounds = count(g.THREADS_K > 1 ? g.VECS_M : 0),
          .pixel_waits = count(g.STAGES)};
}

class TiledMethod : public ConvMethod {
 public:
  const OpInfo& op() const override { return tiled::info(); }

  std::vector<Specialization> space(const ConvProblem& problem) const override {
    const TiledGeometry sizes(problem, {});
    std::vector<Specialization> all;
    for (const std::uint32_t vecs : {1, 2, 4}) {
      for (const std::uint32_t threads_m : {1, 2, 4, 8, 16}) {
        if (oversized(4 * vecs * threads_m, sizes.OUT_C, 4)) continue;
        for (const std::uint32_t pixels : {1, 2, 4, 7, 8}) {
          for (const std::uint32_t threads_n : {8, 16, 32, 64, 128}) {
            if (oversized(pixels * threads_n, sizes.PIXELS, 64)) continue;
            add_depths(problem, sizes,
                       {.VECS_M = vecs,
                        .PIXELS_N = pixels,
                        .THREADS_M = threads_m,
                        .THREADS_N = threads_n},
                       all);
          }
        }
      }
    }
    return all;
  }

  std::optional<WorkEstimate> work(const ConvProblem& problem,
                                   const Specialization& knobs) const override {
    if (!knobs.is(kernel(problem))) return {};
    const TiledGeometry g(problem, knobs.spec<tiled::Spec>());
    if (!g.in_range || !g.FITS || g.SHARED_BYTES > problem.traits.shared_bytes) return {};
    return tiled_work(g, facts(problem.type).bytes);
  }

  const CostRates* rates(const ConvProblem& /*problem*/, bool /*chained*/) const override {
    return &kTiledRates;
  }

  Specialization pipeline(const ConvProblem& problem, const Specialization& knobs) const override {
    return knobs.with(problem.with_all(knobs.spec<tiled::Spec>()));
  }

  WeightLayout weights(const ConvProblem& problem, const Specialization& /*knobs*/) const override {
    return tiled_weights(problem, TiledGeometry(problem, {}).PREPARED);
  }

  void record(Commands& commands, const Launch& launch, const ConvTensors& tensors) const override {
    const auto& [x, weights, bias, residual, y] = tensors;
    launch.record<tiled::Arguments>(
        commands, {.x = x, .prepared = weights, .bias = bias, .y = y, .residual = residual});
  }

 private:
  static TypedKernel<tiled::Arguments> kernel(const ConvProblem& problem) {
    return tiled::find({dtype_of<tiled::Dtype>(problem.type), problem.shape.residual});
  }

  static void add_depths(const ConvProblem& problem, const TiledGeometry& sizes, tiled::Spec spec,
                         std::vector<Specialization>& all) {
    constexpr std::uint64_t kLeastThreads = 64;
    constexpr std::uint64_t kMostThreads = 512;
    for (const std::uint32_t threads_k : {1, 2, 4, 8, 16}) {
      const std::uint64_t threads = knob(spec.THREADS_M) * knob(spec.THREADS_N) * threads_k;
      if (threads < kLeastThreads || threads > std::min(problem.traits.threads, kMostThreads))
        continue;
      spec.THREADS = static_cast<std::uint32_t>(threads);
      spec.THREADS_K = threads_k;
      for (const std::uint32_t depth : {1, 2, 3, 4, 7, 8, 9}) {
        spec.DEPTH = depth;
        const bool odd = depth > 1 && depth % 2 == 1;
        if (odd && sizes.TAPS % depth != 0) continue;
        if (!oversized(depth * threads_k, sizes.QUADS, 1)) all.emplace_back(kernel(problem), spec);
      }
    }
  }
};

}  // namespace

const ConvMethod& tiled_method() {
  static const TiledMethod method;
  return method;
}

WeightLayout tiled_weights(const ConvProblem& problem, std::uint64_t floats) {
  namespace op = bundled::conv2d_tiled_weights;
  constexpr std::uint32_t kWeightThreads = 128;
  return {floats, sizeof(float),
          Specialization(op::find({dtype_of<op::Dtype>(problem.type)}),
                         problem.with_filter(op::Spec{.THREADS = kWeightThreads})),
          ceil_div(floats, kWeightThreads)};
}

void ConvMethod::rearrange(Commands& commands, const Launch& launch, const BufferRange& weights,
                           const BufferRange& prepared) const {
  launch.record<bundled::conv2d_tiled_weights::Arguments>(
      commands, {.weights = weights, .prepared = prepared});
}

}  // namespace shadergen::ops
