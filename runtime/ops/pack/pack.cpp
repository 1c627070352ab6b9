#include "common/checks.hpp"

namespace shadergen::ops {
namespace {

class PackPlanner : public Planner {
 public:
  PackPlanner(const Device& device, const PackShape& shape, Scalar type)
      : Planner(device, "pack", type,
                {{"BATCH", shape.input.n},
                 {"SLICES", ceil_div(shape.input.c, 4)},
                 {"PLANE", static_cast<double>(shape.input.h) * shape.input.w},
                 {"TALL", shape.layout == PackLayout::tall},
                 {"TRANSPOSED", shape.transposed}}),
        kernel_(typed("pack") + (shape.transposed ? "_transposed" : "")),
        tall_(shape.layout == PackLayout::tall),
        extent_(shape.extent()) {}

 private:
  void propose(const Visit& visit, bool /*portable*/) const override {
    constexpr double kWide[][2] = {{16, 8}, {32, 8}, {8, 16}, {32, 4}, {64, 2}, {8, 8}, {128, 1}};
    constexpr double kTall[][2] = {{4, 32}, {8, 16}, {8, 32}, {4, 64}, {16, 8}, {16, 16}, {8, 8}};
    for (const auto& [x, y] : tall_ ? kTall : kWide) {
      for (const double items : {1, 2, 4, 8}) {
        if (!visit({kernel_, {{"THREADS_X", x}, {"THREADS_Y", y}, {"ITEMS", items}}})) return;
      }
    }
  }

  std::optional<Groups> grid(const KernelChoice& choice) const override {
    const std::uint64_t x = knob(choice, "THREADS_X");
    const std::uint64_t y = knob(choice, "THREADS_Y");
    const std::uint64_t items = knob(choice, "ITEMS", kMostItems);
    if (choice.kernel != kernel_ || x * y * items == 0) return {};
    return Groups(ceil_div(extent_.width, tall_ ? x : x * items),
                  ceil_div(extent_.height, tall_ ? y * items : y));
  }

  std::string kernel_;
  bool tall_;
  Extent extent_;
};

}  // namespace

std::uint64_t PackShape::elements() const {
  return Nchw{input.n, checked_size(ceil_div(input.c, 4) * 4, "pack: the input"), input.h, input.w}
      .elements();
}

Extent PackShape::extent() const {
  const std::uint64_t plane = Nchw{1, 1, input.h, input.w}.elements();
  const bool tall = layout == PackLayout::tall;
  return {checked_size(ceil_div(input.c, 4) * 4 * (tall ? 1 : plane), "pack: the image"),
          checked_size(ceil_div(input.n, 4) * (tall ? plane : 1), "pack: the image")};
}

void pack(Device& device, Commands& commands, const PackShape& shape, const BufferRange& x,
          const ImageView& y, const Options& options) {
  const Scalar type = check_image(y, ImageShape::d2, shape.extent(), "pack: y");
  check_buffer(x, type, shape.elements(), "pack: x");
  const Launch launch = PackPlanner(device, shape, type).plan(options);
  commands.dispatch(launch.arguments().bind("x", x).bind("y", y), launch.groups);
}

std::vector<KernelChoice> choices(const Device& device, const PackShape& shape, Scalar type,
                                  std::size_t most) {
  return PackPlanner(device, shape, type).choices(most);
}

}  // namespace shadergen::ops
