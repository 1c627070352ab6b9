// The host's side of templates/conv2d/depthwise.glsl.
#include <algorithm>
#include <numeric>
#include <utility>

#include "bundled/conv2d_depthwise.hpp"
#include "conv2d/geometry.hpp"

namespace shadergen::ops {
namespace {

namespace depthwise = bundled::conv2d_depthwise;

const depthwise::Choice& variant_of(const Specialization& knobs) {
  return choice_of(depthwise::kVariants, depthwise::info(), knobs);
}

struct DepthwiseVariant {
  std::uint64_t WIDTH, BYTES;
  bool CHAINED;
};

struct DepthwiseGeometry : Geometry<depthwise::Spec>, DepthwiseVariant {
  DepthwiseGeometry(const ConvProblem& problem, const Specialization& knobs)
      : Geometry(problem.with_sizes(knobs.spec<depthwise::Spec>())),
        DepthwiseVariant{static_cast<uint>(variant_of(knobs).width), facts(problem.type).bytes,
                         variant_of(knobs).chained} {}

#include "conv2d/geometry/depthwise.glslh"
};

// The widths of slab that are worth rating: a cache line, two, and all the channels.
std::vector<std::uint32_t> slabs_of(const ConvProblem& problem, std::uint32_t width) {
  if (!problem.channels_last()) return {1};
  const std::uint32_t vectors = problem.shape.out_channels / width;
  const std::uint32_t in_line = kLineBytes / (width * facts(problem.type).bytes);
  std::vector<std::uint32_t> slabs;
  for (std::uint32_t slab : {in_line, 2 * in_line, std::min(vectors, kMostKnob)}) {
    while (slab > 1 && vectors % slab != 0) --slab;
    if (std::ranges::count(slabs, slab) == 0) slabs.push_back(slab);
  }
  return slabs;
}

WorkEstimate depthwise_work(const DepthwiseGeometry& g) {
  constexpr std::uint64_t kLoadInstructions = 4;  // besides unpacking
  constexpr std::uint64_t kStoreInstructions = 5;
  constexpr std::uint64_t kSetUpInstructions = 40;
  const std::uint64_t subgroups = ceil_div(g.THREADS, kSubgroupLanes);
  const std::uint64_t loads = g.PATCH_H * g.PATCH_W;
  const std::uint64_t stores = g.ROWS * g.COLUMNS * (g.RESIDUAL ? 2 : 1);
  const std::uint64_t weights = g.TAPS * g.IN_C;  // vectors
  const std::uint64_t products = g.ROWS * g.COLUMNS * weights * g.WIDTH;
  const std::uint64_t unpacking = g.BYTES == 2 ? g.WIDTH : 0;
  const std::uint64_t instructions = loads * (kLoadInstructions + unpacking) +
                                     stores * (kStoreInstructions + 2 * g.WIDTH) + 2 * weights +
                                     kSetUpInstructions;
  // That one access of a subgroup touches, when its threads are `step` pixels apart.
  const std::uint64_t vector_bytes = g.WIDTH * g.BYTES;
  const auto lines = [&](std::uint64_t step) {
    const std::uint64_t side_by_side =
        std::min<std::uint64_t>(g.CHANNELS_LAST ? g.SLAB : g.STRIPS, kSubgroupLanes);
    const std::uint64_t bytes = side_by_side * vector_bytes * (g.CHANNELS_LAST ? 1 : step);
    return count(kSubgroupLanes) / count(side_by_side) * count(ceil_div(bytes, kLineBytes));
  };
  // The workgroup's tiles share their halos.
  const std::uint64_t slab = std::min(g.SLAB, g.THREADS);
  const std::uint64_t across = std::min(g.THREADS / slab, g.STRIPS);
  const double down = count(g.THREADS) / count(slab * across);
  const double halos = std::max(down / count(g.BANDS), 1.0);
  const double patch = (down * count(g.ROWS * g.STRIDE_H) + halos * count(g.REACH_H)) *
                       count((across * g.COLUMNS - 1) * g.STRIDE_W + g.REACH_W + 1);
  const std::uint64_t slab_bytes = slab * vector_bytes;
  return {.chained = g.CHAINED,
          .workgroups = g.WORKGROUPS,
          .tensor_bytes = g.tensor_bytes(g.BYTES),
          .threads = count(g.THREADS),
          .registers = count(g.REGISTERS),
          .code = count(products + instructions),
          .products = count(subgroups * products),
          .instructions = count(subgroups * instructions),
          .weight_lines = count(subgroups * weights * g.WIDTH),
          .pixel_lines = count(subgroups * loads) * lines(g.COLUMNS * g.STRIDE_W),
          .weight_bytes = count(weights * slab * g.WIDTH * sizeof(float)),
          .pixel_bytes =
              patch * count(g.CHANNELS_LAST ? round_up(slab_bytes, kSectorBytes) : slab_bytes),
          .stored_lines = count(subgroups * stores) * lines(g.COLUMNS),
          .stages = count(g.PATCH_H),
          .pixel_waits = count(g.PATCH_H) / count(g.AHEAD)};
}

class DepthwiseMethod : public ConvMethod {
 public:
  const OpInfo& op() const override { return depthwise::info(); }

  std::vector<Specialization> space(const ConvProblem& problem) const override {
    return tiles(problem, false);
  }

  std::vector<Specialization> chained_space(const ConvProblem& problem) const override {
    return tiles(problem, true);
  }

  std::optional<WorkEstimate> work(const ConvProblem& problem,
                                   const Specialization& knobs) const override {
    const DepthwiseGeometry geometry(problem, knobs);
    if (variant_of(knobs).dtype != dtype_of<depthwise::Dtype>(problem.type)) return {};
    if (!geometry.in_range || !geometry.FITS) return {};
    return depthwise_work(geometry);
  }

  const CostRates* rates(const ConvProblem& /*problem*/, bool chained) const override {
    return chained ? &kChainedDepthwiseRates : &kDepthwiseRates;
  }

  Specialization pipeline(const ConvProblem& problem, const Specialization& knobs) const override {
    return knobs.with(problem.with_all(knobs.spec<depthwise::Spec>()));
  }

  WeightLayout weights(const ConvProblem& problem, const Specialization& knobs) const override {
    ConvProblem one_group = problem;
    one_group.shape.input.c = problem.shape.weights().c;
    one_group.shape.groups = 1;
    return tiled_weights(one_group, DepthwiseGeometry(problem, knobs).PREPARED);
  }

  void record(Commands& commands, const Launch& launch, const ConvTensors& tensors) const override {
    if (launch.chained) return tensors.record_addresses<depthwise::Arguments>(commands, launch);
    // As bytes, since f16 is read in words.
    launch.record<depthwise::Arguments>(commands, {.x = tensors.x.as<std::byte>(),
                                                   .prepared = tensors.weights,
                                                   .bias = tensors.bias,
                                                   .y = tensors.y.as<std::byte>(),
                                                   .residual = tensors.residual.as<std::byte>()});
  }

 private:
  static std::vector<Specialization> tiles(const ConvProblem& problem, bool chained) {
    std::vector<Specialization> all;
    const std::uint32_t channels = problem.shape.weights().c;
    // A chained kernel holds all its weights while it waits, and a group has too many.
    if (chained && channels != 1) return all;
    for (const auto& variant : depthwise::kVariants) {
      if (variant.choice.dtype == dtype_of<depthwise::Dtype>(problem.type) &&
          variant.choice.chained == chained &&
          (channels == 1 || std::cmp_equal(channels, variant.choice.width))) {
        add_tiles(problem, variant.choice, all);
      }
    }
    return all;
  }

  static void add_tiles(const ConvProblem& problem, const depthwise::Choice& variant,
                        std::vector<Specialization>& all) {
    const auto kernel = depthwise::find(variant);
    const Nchw output = problem.shape.output();
    for (const std::uint32_t slab : slabs_of(problem, static_cast<std::uint32_t>(variant.width))) {
      for (const std::uint32_t rows : {1, 2, 4, 7, 8}) {
        for (const std::uint32_t columns : {1, 2, 4, 7, 8}) {
          if (oversized(rows, output.h, 1) || oversized(columns, output.w, 1)) continue;
          for (const std::uint32_t threads : {64, 128, 256, 512}) {
            // A chained kernel has only so many workgroups.
            if (threads > 256 && !variant.chained) continue;
            all.push_back(
                {kernel, {.THREADS = threads, .ROWS = rows, .COLUMNS = columns, .SLAB = slab}});
          }
        }
      }
    }
  }
};

}  // namespace

const ConvMethod& depthwise_method() {
  static const DepthwiseMethod method;
  return method;
}

}  // namespace shadergen::ops
