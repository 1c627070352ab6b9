#include <algorithm>
#include <bit>

#include "common/checks.hpp"

namespace shadergen::ops {
namespace {

class PoolPlanner : public Planner {
 public:
  PoolPlanner(const Device& device, const Pool2dShape& shape, Scalar type)
      : Planner(device, "pool2d", type,
                window_constants(shape.input, shape.window,
                                 {{"PLANES", static_cast<double>(shape.input.n) * shape.input.c},
                                  {"AVERAGE", shape.pooling == Pooling::average},
                                  {"COUNT_PAD", shape.count_include_pad}})),
        input_(shape.input),
        output_(shape.output()),
        window_(shape.window) {}

 private:
  // The most values that a thread of the tiled kernel keeps in registers.
  static constexpr std::uint64_t kMostPatch = 160;

  std::uint64_t taps() const { return std::uint64_t{window_.size.h} * window_.size.w; }

  std::string tiled(std::uint32_t width) const {
    return typed("pool2d_tiled") + "_x" + std::to_string(width);
  }

  void propose(const Visit& visit, bool /*portable*/) const override {
    // Vectors take threads from a small problem.
    const bool large = output_.elements() >= kLargeOutput;
    const bool global = output_.h * output_.w == 1;
    for (const std::uint32_t width : {large ? 4 : 1, large ? 1 : 4}) {
      for (const std::uint32_t rows : {2, 1, 4}) {
        for (const double threads : {128, 256, 64}) {
          if (!global && !visit({tiled(width), {{"THREADS", threads}, {"ROWS", rows}}})) return;
        }
      }
    }
    constexpr std::uint64_t kTapsForEachLane = 8;
    const auto lanes =
        static_cast<std::uint32_t>(std::bit_ceil(ceil_div(taps(), kTapsForEachLane)));
    for (const std::uint32_t threads : {256, 128}) {
      const std::uint32_t best = std::min(lanes, threads);
      for (const std::uint32_t count : {best, best / 2, best * 2, best / 4}) {
        if (!visit({typed("pool2d_reduce"), {{"THREADS", threads}, {"LANES", count}}})) return;
      }
    }
  }

  std::optional<Groups> grid(const KernelChoice& choice) const override {
    const std::uint32_t threads = knob(choice, "THREADS");
    if (threads == 0) return {};
    if (choice.kernel == typed("pool2d_reduce")) {
      const std::uint32_t lanes = knob(choice, "LANES");
      if (!std::has_single_bit(lanes) || threads % lanes != 0) return {};
      return row_of(ceil_div(output_.elements(), threads / lanes));
    }
    const std::uint64_t width = choice.kernel == tiled(4) ? 4 : 1;
    const std::uint64_t rows = knob(choice, "ROWS");
    if (choice.kernel != tiled(width) || rows == 0) return {};
    if (input_.w % width != 0 || output_.w % width != 0) return {};
    const auto patch = [&](std::uint64_t outputs, std::uint32_t Hw::* axis) {
      return (outputs - 1) * window_.stride.*axis +
             std::uint64_t{window_.size.*axis - 1} * window_.dilation.*axis + 1;
    };
    if (patch(rows, &Hw::h) > kMostPatch / patch(width, &Hw::w)) return {};
    const std::uint64_t planes = std::uint64_t{input_.n} * input_.c;
    return row_of(ceil_div(planes * ceil_div(output_.h, rows) * (output_.w / width), threads));
  }

  Nchw input_;
  Nchw output_;
  Window window_;
};

}  // namespace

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
  const Launch launch = planner.plan(options);
  commands.dispatch(launch.arguments().bind("x", x).bind("y", y), launch.groups);
}

std::vector<KernelChoice> choices(const Device& device, const Pool2dShape& shape, Scalar type,
                                  std::size_t most) {
  return PoolPlanner(device, shape, type).choices(most);
}

}  // namespace shadergen::ops
