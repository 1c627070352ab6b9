// The knobs of conv2d_tensor that are worth rating.
#include <algorithm>
#include <bit>
#include <utility>

#include "conv2d/tensor.hpp"

#ifdef SHADERGEN_HAS_TENSOR_KERNELS
namespace shadergen::ops {
namespace {

constexpr std::uint32_t kMostFragsM = 5;
constexpr std::uint32_t kMostFragsN = 8;
constexpr std::uint32_t kMostFrags = 20;  // of sums, in one subgroup
constexpr std::uint32_t kSubgroupsAlongAxis[] = {1, 2, 4, 8};
constexpr std::uint64_t kMostAhead = 9;
constexpr std::uint32_t kMostLoadBytes = 4;
constexpr std::uint32_t kBriefUnroll = 4;

constexpr std::uint32_t narrow(std::uint64_t value) { return static_cast<std::uint32_t>(value); }

// The largest power of two up to `most` that divides `size`.
std::uint32_t widest(std::uint64_t most, std::uint64_t size) {
  return narrow(std::min(most, size & (~size + 1)));
}

// Each function sets some of the knobs in every way, and calls the next for each.
class TensorSpace {
 public:
  TensorSpace(const ConvProblem& problem, bool chained) : problem_(problem), chained_(chained) {}

  std::vector<Specialization> all() && {
    knobs_.FRAG = problem_.traits.fragment;
    const TensorGeometry g = geometry();
    std::uint64_t bundle = problem_.may_bundle() ? std::max<std::uint64_t>(g.FRAG / g.IN_C, 1) : 1;
    while (g.GROUPS % bundle != 0) --bundle;
    if (bundle > 1) knobs_.BUNDLE = narrow(bundle);
    add_rows();
    if (problem_.may_bundle() && bundle * g.IN_C <= g.FRAG && g.GROUPS % (2 * bundle) == 0) {
      knobs_.BUNDLE = narrow(2 * bundle);
      add_rows();
    }
    return std::move(space_);
  }

 private:
  TensorGeometry geometry() const { return {problem_, patch_, chained_, knobs_}; }
  std::uint32_t most_subgroups() const { return problem_.channels_last() ? 8 : 16; }
  std::uint64_t most_shared_bytes() const {
    const DeviceTraits& traits = problem_.traits;
    return chained_ ? slot_bytes(traits.slot, traits.shared_bytes) : traits.shared_bytes;
  }

  void add_rows() {
    const TensorGeometry g = geometry();
    for (std::uint32_t frags_m = 1; frags_m <= kMostFragsM; ++frags_m) {
      for (const std::uint32_t subgroups_m : kSubgroupsAlongAxis) {
        const std::uint64_t rows = g.FRAG * frags_m * subgroups_m;
        if (oversized(rows, g.BUNDLE_OUT, g.FRAG)) continue;
        // An odd height is worth having only where it fits exactly.
        if (!std::has_single_bit(rows) && round_up(g.BUNDLE_OUT, g.FRAG) % rows != 0) continue;
        knobs_.FRAGS_M = frags_m;
        knobs_.SUBGROUPS_M = subgroups_m;
        for (std::uint32_t frags_n = 1; frags_n <= std::min(kMostFragsN, kMostFrags / frags_m);
             ++frags_n) {
          for (const std::uint32_t subgroups_n : kSubgroupsAlongAxis) {
            knobs_.FRAGS_N = frags_n;
            knobs_.SUBGROUPS_N = subgroups_n;
            if (subgroups_m * subgroups_n <= most_subgroups()) add_tiles();
          }
        }
      }
    }
  }

  void add_tiles() {
    patch_ = false;
    knobs_.TILE_H = knobs_.TILE_W = {};
    const TensorGeometry g = geometry();
    const auto load = [&](std::uint64_t size) {
      return g.CHANNELS_LAST ? 1 : widest(kMostLoadBytes / g.BYTES, size);
    };
    if (!oversized(g.COLUMNS, g.PIXELS, g.FRAG)) {
      knobs_.LOAD = g.POINTWISE ? load(g.OUT_PLANE) : 1;
      add_sums(widest(4, g.OUT_PLANE));
    }
    // From planes, few channels under a small filter are gathered faster.
    if (g.TAPS == 1 || (g.DENSE && !g.CHANNELS_LAST && g.TAPS <= 9)) return;

    // Rows of whole fragments waste no columns, and the full width loads no halo twice.
    patch_ = true;
    knobs_.LOAD = g.DENSE ? 1 : load(g.IN_W);
    for (const std::uint64_t width : {g.FRAG, 2 * g.FRAG, 4 * g.FRAG, g.OUT_W}) {
      if (width > g.COLUMNS || oversized(width, g.OUT_W, 1)) continue;
      knobs_.TILE_W = narrow(width);
      const std::uint32_t store = widest(4, g.OUT_W);
      add_heights(store);
      // A narrower store pads the rows less.
      if (store == 4 && width % g.FRAG != 0 && !g.CHANNELS_LAST) add_heights(2);
      if (width == g.OUT_W) break;
    }
  }

  void add_heights(std::uint32_t store) {
    knobs_.STORE = store;
    const TensorGeometry g = geometry();
    const std::uint64_t height = ceil_div(g.OUT_H, ceil_div(g.OUT_H, g.MOST_TILE_H));
    knobs_.TILE_H = narrow(height);
    if (!oversized(g.MOST_TILE_H, height, 1)) add_sums(store);
  }

  void add_sums(std::uint32_t planar_store) {
    const TensorGeometry g = geometry();
    if (chained_ && g.WORKGROUPS > problem_.traits.units) return;
    const std::uint64_t blocks = g.K_FRAGS / g.STAGE_TAPS;
    for (const std::uint32_t subgroups_k : kSubgroupsAlongAxis) {
      const std::uint64_t subgroups = g.SUBGROUPS_M * g.SUBGROUPS_N * subgroups_k;
      const std::uint64_t threads = subgroups * g.LANES;
      if (subgroups < 2 || subgroups > most_subgroups() || threads > problem_.traits.threads)
        continue;
      knobs_.THREADS = narrow(threads);
      knobs_.SUBGROUPS_K = subgroups_k;
      const bool wide_rows =
          (!patch_ || g.WHOLE_FRAGS) && (patch_ ? g.OUT_W : g.OUT_PLANE) % 8 == 0;
      // Split sums are added up by as many threads as have a store to make.
      const std::uint64_t most_store = subgroups_k > 2 ? 4 : kVectorBytes / g.BYTES;
      knobs_.STORE = g.CHANNELS_LAST                  ? widest(most_store, g.BUNDLE_OUT)
                     : wide_rows && geometry().PACKED ? 8
                                                      : planar_store;
      const std::uint32_t most_depth = g.STAGE_TAPS == 1 ? 8 : g.STAGE_TAPS <= 9 ? 4 : 1;
      for (std::uint32_t depth = 1; depth <= most_depth; ++depth) {
        // Any depth is worth having that takes a short sum in one stage.
        const bool exact = g.VECTORS && depth == ceil_div(blocks, subgroups_k);
        if (!std::has_single_bit(depth) && !exact) continue;
        if (oversized(depth * subgroups_k, blocks, 1)) continue;
        knobs_.DEPTH = depth;
        add_pipelines();
      }
    }
  }

  void add_pipelines() {
    knobs_.FLIGHT = {};
    const TensorGeometry g = geometry();
    if (g.STAGE_WORDS * kVectorBytes > most_shared_bytes()) return;
    const std::uint32_t usual = unroll(g);
    add_rings(usual);
    if (!chained_ || g.DENSE || problem_.traits.is_cpu || g.STAGES == 1 || g.STAGES > kBriefUnroll)
      return;
    if (usual != 1) {
      add_rings(1);  // a chained kernel is short, so that the fetching of its code counts
    } else if (always_unrolls(g)) {
      add_rings(kBriefUnroll);  // it can then hold any share of its weights while it waits
    }
  }

  void add_rings(std::uint32_t unrolled_stages) {
    knobs_.UNROLL = unrolled_stages;
    const TensorGeometry g = geometry();
    for (const std::uint32_t flight : {1, 2, 4}) {
      if (flight > (g.VECTORS ? g.STAGES : 1)) continue;
      knobs_.FLIGHT = {};
      if (flight > 1) knobs_.FLIGHT = flight;
      // A chained kernel loads that many while it waits.
      std::uint32_t last = 0;
      for (std::uint32_t shares = 1; shares <= (chained_ ? 3 : 1); ++shares) {
        const std::uint32_t early = ahead(g, flight, shares);
        knobs_.AHEAD = early;
        if (std::exchange(last, early) != early) add_drains();
      }
    }
  }

  // Unrolling a short sum saves copies between registers. With no padding to test for, though,
  // the compiler would then put off the loads.
  std::uint32_t unroll(const TensorGeometry& g) const {
    constexpr std::uint32_t kMostBriefProductBytes = 640;
    constexpr std::uint32_t kDenseUnroll = 12;
    if (problem_.traits.is_cpu) return 1;
    if (g.DENSE) return kDenseUnroll;
    const std::uint64_t products = g.STAGES * g.STEPS * g.FRAGS_M * g.FRAGS_N;
    const bool tests = g.PATCH || (g.LOAD * g.BYTES == 2 && !g.VECTORS);
    return tests && products * g.BYTES <= kMostBriefProductBytes ? kBriefUnroll : 1;
  }

  // NVIDIA's compiler may leave the stages of a longer sum in a loop, whatever it is asked.
  static bool always_unrolls(const TensorGeometry& g) {
    constexpr std::uint64_t kMostProducts = 192;
    return g.STAGES == 1 || products_of(g) <= kMostProducts;
  }

  // Weights are loaded as early as `shares` of a few dozen registers allow.
  static std::uint32_t ahead(const TensorGeometry& g, std::uint64_t flight, std::uint64_t shares) {
    const bool is_free = g.UNROLLED && always_unrolls(g) && (g.CHAINED || g.DENSE_PATCH);
    const std::uint64_t steps = (is_free ? g.STAGES : flight) * g.STEPS;
    const bool large_tile = g.FRAGS_M * g.FRAGS_N * g.BYTES >= 20;
    const std::uint64_t most = shares * (large_tile ? 48 : 72) / (2 * g.BYTES * g.FRAGS_M);
    std::uint64_t early =
        std::clamp<std::uint64_t>(most, 1, g.CHANNELS_LAST ? steps : std::min(steps, kMostAhead));
    while (!is_free && steps % early != 0) --early;
    return narrow(early);
  }

  // As much at a time as shared memory holds; and as much as a stage's room holds, which lets
  // more workgroups run side by side.
  void add_drains() {
    const std::uint64_t frags = knob(knobs_.FRAGS_N);
    bool offered = false;
    for (std::uint64_t rounds = 1, drain = 0; drain != 1; ++rounds) {
      if (drain == ceil_div(frags, rounds)) continue;
      drain = ceil_div(frags, rounds);
      knobs_.DRAIN = narrow(drain);
      const TensorGeometry g = geometry();
      const bool is_least = drain == 1 || g.DRAIN_WORDS <= g.STAGE_WORDS;
      if (g.SHARED_BYTES <= most_shared_bytes() && (is_least || !offered)) {
        space_.push_back(
            Specialization(*tensor_kernel(problem_.type, patch_, chained_)).with(knobs_));
        offered = true;
      }
      if (is_least) return;
    }
  }

  const ConvProblem& problem_;
  bool chained_;
  bool patch_ = false;
  tensor::Spec knobs_;
  std::vector<Specialization> space_;
};

}  // namespace

std::vector<Specialization> tensor_space(const ConvProblem& problem, bool chained) {
  if (problem.traits.fragment == 0 || !tensor_kernel(problem.type, false, chained)) return {};
  return TensorSpace(problem, chained).all();
}

}  // namespace shadergen::ops
#endif
