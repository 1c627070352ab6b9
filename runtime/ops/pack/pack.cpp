#include "bundled/pack.hpp"
#include "common/checks.hpp"

namespace shadergen::ops {
namespace {

namespace packing = bundled::pack;

class PackPlanner : public Planner {
 public:
  PackPlanner(const Device& device, const PackShape& shape, Scalar type)
      : Planner(device, "pack", type),
        shape_(shape),
        kernel_(packing::find({dtype_of<packing::Dtype>(type), shape.transposed})),
        extent_(shape.extent()) {}

 private:
  bool is_tall() const { return shape_.layout == PackLayout::tall; }

  packing::Spec with_sizes(packing::Spec spec) const {
    spec.BATCH = shape_.input.n;
    spec.SLICES = static_cast<std::uint32_t>(ceil_div(shape_.input.c, 4));
    spec.PLANE = shape_.input.h * shape_.input.w;
    spec.TALL = is_tall();
    return spec;
  }

  void propose(const Visit& visit, const Options& /*options*/, Slot /*slot*/) const override {
    using Sizes = std::uint32_t[7][2];
    constexpr Sizes kWide = {{16, 8}, {32, 8}, {8, 16}, {32, 4}, {64, 2}, {8, 8}, {128, 1}};
    constexpr Sizes kTall = {{4, 32}, {8, 16}, {8, 32}, {4, 64}, {16, 8}, {16, 16}, {8, 8}};
    for (const auto& [x, y] : is_tall() ? kTall : kWide) {
      for (const std::uint32_t items : {1, 2, 4, 8}) {
        if (!visit({kernel_, {.THREADS_X = x, .THREADS_Y = y, .ITEMS = items}})) return;
      }
    }
  }

  std::optional<Launch> fit(const Specialization& knobs) const override {
    if (!knobs.is(kernel_)) return {};
    const auto spec = knobs.spec<packing::Spec>();
    const std::uint64_t x = knob(spec.THREADS_X);
    const std::uint64_t y = knob(spec.THREADS_Y);
    const std::uint64_t items = knob(spec.ITEMS, kMostItems);
    if (x * y * items == 0) return {};
    return Launch{{kernel_, with_sizes(spec)},
                  Groups(ceil_div(extent_.width, is_tall() ? x : x * items),
                         ceil_div(extent_.height, is_tall() ? y * items : y))};
  }

  KernelChoice sizes() const override {
    KernelChoice named = Specialization(kernel_, with_sizes({})).choice();
    named.constants["TRANSPOSED"] = shape_.transposed ? 1 : 0;
    return named;
  }

  PackShape shape_;
  TypedKernel<packing::Arguments> kernel_;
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
  const Plan plan = PackPlanner(device, shape, type).plan(options);
  plan.launch.record<packing::Arguments>(commands, {.x = x, .y = y});
}

std::vector<KernelChoice> choices(const Device& device, const PackShape& shape, Scalar type,
                                  std::size_t most) {
  return PackPlanner(device, shape, type).choices(most);
}

}  // namespace shadergen::ops
