#include <algorithm>
#include <bit>

#include "bundled/pool2d_reduce.hpp"
#include "bundled/pool2d_tiled.hpp"
#include "common/chain.hpp"
#include "common/checks.hpp"
#include "common/planners.hpp"

namespace shadergen::ops {
namespace {

namespace patches = bundled::pool2d_tiled;
namespace reduce = bundled::pool2d_reduce;

class PoolPlanner : public Planner {
 public:
  PoolPlanner(const Device& device, const Pool2dShape& shape, Scalar type)
      : Planner(device, "pool2d", type),
        shape_(shape),
        output_(shape.output()),
        channels_(shape.layout == Layout::nhwc ? std::max(shape.input.c, 1U) : 1),
        planes_(
            static_cast<std::uint32_t>(Nchw{shape.input.n, shape.input.c}.elements() / channels_)) {
  }

 private:
  // The most values that a thread of the tiled kernel keeps in registers.
  static constexpr std::uint64_t kMostPatch = 160;

  TypedKernel<patches::Arguments> tiled(int width, bool chained) const {
    return patches::find({dtype_of<patches::Dtype>(type()), width, chained});
  }
  TypedKernel<reduce::Arguments> reducing(bool chained) const {
    return reduce::find({dtype_of<reduce::Dtype>(type()), chained});
  }

  template <typename Spec>
  Spec with_sizes(Spec spec) const {
    spec.PLANES = planes_;
    spec.CHANNELS = channels_;
    spec.AVERAGE = shape_.pooling == Pooling::average;
    spec.COUNT_PAD = shape_.count_include_pad;
    return with_window(spec, shape_.input, shape_.window);
  }

  void propose(const Visit& visit, const Options& options, Slot /*slot*/) const override {
    const auto visit_in_slots = [&](const Specialization& knobs) {
      const std::optional<Launch> launch = fit(knobs);
      return !launch || launch->groups.x != units_of(device().info()) || visit(knobs);
    };
    if (may_chain(device(), options) &&
        !(offer_chained_tiles(visit_in_slots) && offer_reductions(visit_in_slots, true)))
      return;
    if (offer_tiles(visit)) offer_reductions(visit, false);
  }

  // These return whether to go on.
  bool offer_tiles(const Visit& visit) const {
    if (is_global()) return true;
    // Vectors take threads from a small problem.
    const bool large = output_.elements() >= kLargeOutput / (channels_ > 1 ? 8 : 1);
    for (const int width : {large ? 4 : 1, large ? 1 : 4}) {
      for (const std::uint32_t rows : {2, 1, 4}) {
        for (const std::uint32_t threads : {128, 256, 64}) {
          if (!visit({tiled(width, false), {.THREADS = threads, .ROWS = rows}})) return false;
        }
      }
    }
    return true;
  }

  // The least work for each thread first.
  bool offer_chained_tiles(const Visit& visit) const {
    if (is_global()) return true;
    for (const int width : {1, 4}) {
      for (const std::uint32_t threads : {128, 256, 512}) {
        if (!visit({tiled(width, true), {.THREADS = threads, .ROWS = 1}})) return false;
      }
    }
    return true;
  }

  bool offer_reductions(const Visit& visit, bool chained) const {
    // With more outputs, threads that each take a tile are faster.
    if (chained && !is_global()) return true;
    constexpr std::uint64_t kTapsForEachLane = 8;
    const std::uint64_t taps = std::uint64_t{shape_.window.size.h} * shape_.window.size.w;
    const std::uint64_t lanes = std::bit_ceil(ceil_div(taps, kTapsForEachLane));
    for (const std::uint32_t threads : {256, 128}) {
      // With the channels last, enough neighbouring threads to fill a sector take one tap.
      const auto best = static_cast<std::uint32_t>(
          std::min<std::uint64_t>(lanes, threads / std::bit_floor(std::min(channels_, 16U))));
      for (const std::uint32_t count : {best, best / 2, best * 2, best / 4}) {
        if (!visit({reducing(chained), {.THREADS = threads, .LANES = count}})) return false;
        // Fewer lanes might fit a chain, and lose more than it saves.
        if (chained) break;
      }
    }
    return true;
  }

  bool is_global() const { return output_.h * output_.w == 1; }

  std::optional<Launch> fit_reducing(const reduce::Spec& spec, bool chained) const {
    const std::uint64_t threads = knob(spec.THREADS);
    const std::uint64_t lanes = knob(spec.LANES);
    if (threads == 0 || !std::has_single_bit(lanes) || threads % lanes != 0) return {};
    return launch_of({reducing(chained), with_sizes(spec)},
                     ceil_div(output_.elements(), threads / lanes), chained);
  }

  std::optional<Launch> fit_tiled(const patches::Spec& spec, int vector, bool chained) const {
    const std::uint64_t threads = knob(spec.THREADS);
    const std::uint64_t rows = knob(spec.ROWS);
    if (threads * rows == 0) return {};
    // A vector lies along the channels, or along the row if there is one channel in a pixel.
    const auto width = static_cast<std::uint64_t>(vector);
    const std::uint64_t columns = channels_ > 1 ? 1 : width;
    const std::uint64_t row_length = std::uint64_t{output_.w} * channels_;
    if (channels_ > 1 ? channels_ % width != 0 : (shape_.input.w | output_.w) % width != 0)
      return {};
    const Window& window = shape_.window;
    const auto patch = [&](std::uint64_t outputs, std::uint32_t Hw::* axis) {
      return (outputs - 1) * window.stride.*axis +
             std::uint64_t{window.size.*axis - 1} * window.dilation.*axis + 1;
    };
    if (patch(rows, &Hw::h) > kMostPatch / (patch(columns, &Hw::w) * (width / columns))) return {};
    return launch_of({tiled(vector, chained), with_sizes(spec)},
                     ceil_div(planes_ * ceil_div(output_.h, rows) * row_length / width, threads),
                     chained);
  }

  std::optional<Launch> fit(const Specialization& knobs) const override {
    for (const bool chained : {false, true}) {
      if (knobs.is(reducing(chained))) return fit_reducing(knobs.spec<reduce::Spec>(), chained);
      for (const int width : {1, 4}) {
        if (knobs.is(tiled(width, chained)))
          return fit_tiled(knobs.spec<patches::Spec>(), width, chained);
      }
    }
    return {};
  }

  KernelChoice sizes() const override {
    return Specialization(reducing(false), with_sizes(reduce::Spec{})).choice();
  }

  Pool2dShape shape_;
  Nchw output_;
  // The tensors are [planes][h][w][channels] in either layout.
  std::uint32_t channels_;
  std::uint32_t planes_;
};

template <typename Arguments>
void record(Commands& commands, const Launch& launch, const BufferRange& x, const BufferRange& y) {
  if (!launch.chained) return launch.record<Arguments>(commands, {.x = x, .y = y});
  launch.record<Arguments>(
      commands,
      {.push = {.x = aligned_address(x, "pool2d: x"), .y = aligned_address(y, "pool2d: y")}},
      Addressed{.reads = {x}, .writes = {y}, .chained = true});
}

}  // namespace

std::unique_ptr<Planner> planner_for(const Device& device, const Pool2dShape& shape, Scalar type) {
  return std::make_unique<PoolPlanner>(device, shape, type);
}

Nchw Pool2dShape::output() const {
  const Nchw result = slide(input, window, "pool2d");
  if (window.padding.h > window.size.h / 2 || window.padding.w > window.size.w / 2) {
    throw Error("pool2d: the padding may be at most half the window's size");
  }
  return result;
}

void pool2d(Device& device, Commands& commands, const Pool2dShape& shape, const BufferRange& x,
            const BufferRange& y, const Options& options) {
  const PoolPlanner planner(device, shape, x.scalar());
  check_buffer(x, x.scalar(), shape.input.elements(), "pool2d: x");
  check_buffer(y, x.scalar(), shape.output().elements(), "pool2d: y");
  if (y.size_bytes() == 0) return;
  check_apart(x, y, "pool2d");
  const Launch launch = planner.plan(options).launch;
  if (launch.pipeline.is_of(reduce::info())) {
    record<reduce::Arguments>(commands, launch, x, y);
  } else {
    record<patches::Arguments>(commands, launch, x, y);
  }
}

std::vector<KernelChoice> choices(const Device& device, const Pool2dShape& shape, Scalar type,
                                  std::size_t most, const Options& options) {
  return PoolPlanner(device, shape, type).choices(most, options);
}

}  // namespace shadergen::ops
