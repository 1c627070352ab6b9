#include "bundled/pad_buffer.hpp"
#include "bundled/pad_texture.hpp"
#include "common/checks.hpp"

namespace shadergen::ops {
namespace {

namespace on_buffers = bundled::pad_buffer;
namespace on_textures = bundled::pad_texture;

template <typename Spec>
Spec with_margins(Spec spec, const PadShape& shape) {
  spec.BATCH = shape.input.n;
  spec.IN_C = shape.input.c;
  spec.IN_H = shape.input.h;
  spec.IN_W = shape.input.w;
  spec.FRONT = shape.c.before;
  spec.BACK = shape.c.after;
  spec.TOP = shape.h.before;
  spec.BOTTOM = shape.h.after;
  spec.LEFT = shape.w.before;
  spec.RIGHT = shape.w.after;
  return spec;
}

class BufferPadPlanner : public Planner {
 public:
  BufferPadPlanner(const Device& device, const PadShape& shape, Scalar type)
      : Planner(device, "pad_buffer", type),
        shape_(shape),
        kernel_(on_buffers::find({dtype_of<on_buffers::Dtype>(type)})),
        outputs_(shape.output().elements()) {}

 private:
  void propose(const Visit& visit, const Options& /*options*/, Slot /*slot*/) const override {
    constexpr std::uint32_t kFew[] = {2, 4, 1, 8};
    constexpr std::uint32_t kMany[] = {8, 4, 16, 2};
    for (const std::uint32_t threads : {256, 128, 512}) {
      // More for each thread keeps more loads in flight, but takes threads from a small problem.
      for (const std::uint32_t items : outputs_ < kLargeOutput ? kFew : kMany) {
        if (!visit({kernel_, {.THREADS = threads, .ITEMS = items}})) return;
      }
    }
  }

  std::optional<Launch> fit(const Specialization& knobs) const override {
    if (!knobs.is(kernel_)) return {};
    const auto spec = knobs.spec<on_buffers::Spec>();
    const std::uint64_t each = knob(spec.THREADS) * knob(spec.ITEMS, kMostItems);
    if (each == 0) return {};
    return Launch{{kernel_, with_margins(spec, shape_)}, row_of(ceil_div(outputs_, each))};
  }

  KernelChoice sizes() const override {
    return Specialization(kernel_, with_margins(on_buffers::Spec{}, shape_)).choice();
  }

  PadShape shape_;
  TypedKernel<on_buffers::Arguments> kernel_;
  std::uint64_t outputs_;
};

class TexturePadPlanner : public Planner {
 public:
  TexturePadPlanner(const Device& device, const PadShape& shape, Scalar type)
      : Planner(device, "pad_texture", type),
        shape_(shape),
        kernel_(on_textures::find({dtype_of<on_textures::Dtype>(type)})),
        output_(shape.output()) {}

 private:
  void propose(const Visit& visit, const Options& /*options*/, Slot /*slot*/) const override {
    constexpr std::uint32_t kWorkgroups[][3] = {{8, 16, 1}, {16, 8, 1}, {4, 8, 4},  {8, 8, 2},
                                                {8, 8, 4},  {32, 8, 1}, {32, 4, 1}, {4, 32, 1}};
    for (const auto& [x, y, z] : kWorkgroups) {
      for (const std::uint32_t items : {4, 2, 8, 1}) {
        if (!visit({kernel_, {.THREADS_X = x, .THREADS_Y = y, .THREADS_Z = z, .ITEMS = items}})) {
          return;
        }
      }
    }
  }

  std::optional<Launch> fit(const Specialization& knobs) const override {
    if (!knobs.is(kernel_)) return {};
    const auto spec = knobs.spec<on_textures::Spec>();
    const std::uint64_t x = knob(spec.THREADS_X);
    const std::uint64_t y = knob(spec.THREADS_Y);
    const std::uint64_t z = knob(spec.THREADS_Z);
    const std::uint64_t items = knob(spec.ITEMS, kMostItems);
    if (x * y * z * items == 0) return {};
    return Launch{{kernel_, with_margins(spec, shape_)},
                  Groups(ceil_div(output_.w, x), ceil_div(output_.h, y),
                         ceil_div(output_.n * ceil_div(output_.c, 4 * items), z))};
  }

  KernelChoice sizes() const override {
    return Specialization(kernel_, with_margins(on_textures::Spec{}, shape_)).choice();
  }

  PadShape shape_;
  TypedKernel<on_textures::Arguments> kernel_;
  Nchw output_;
};

// The texture kernel clamps to the input's plane, which therefore cannot be empty. An input with no
// channels gives the same output.
PadShape with_a_plane(const PadShape& shape) {
  const Nchw output = shape.output();
  if ((shape.input.h != 0 && shape.input.w != 0) || output.h == 0 || output.w == 0) return shape;
  return {{output.n, 0, output.h, output.w}, {output.c, 0}};
}

}  // namespace

Nchw PadShape::output() const {
  const auto grown = [](std::uint64_t size, const Margins& margins) {
    return checked_size(size + margins.before + margins.after, "pad: the output");
  };
  return {input.n, grown(input.c, c), grown(input.h, h), grown(input.w, w)};
}

Extent texture_extent(const Nchw& tensor) {
  return {tensor.w, tensor.h, checked_size(tensor.n * ceil_div(tensor.c, 4), "a texture")};
}

void pad(Device& device, Commands& commands, const PadShape& shape, float value,
         const BufferRange& x, const BufferRange& y, const Options& options) {
  const BufferPadPlanner planner(device, shape, x.scalar());
  check_buffer(x, x.scalar(), shape.input.elements(), "pad: x");
  check_buffer(y, x.scalar(), shape.output().elements(), "pad: y");
  if (y.size_bytes() == 0) return;
  // The kernel loads element 0 for the margins, and so needs one to be there.
  const Buffer<> stand_in = x.size_bytes() == 0 ? device.buffer(sizeof(float)) : Buffer<>();
  if (!stand_in) check_apart(x, y, "pad");
  // The kernel takes the elements as integers.
  planner.plan(options).launch.record<on_buffers::Arguments>(
      commands, {.x = stand_in ? stand_in.as<std::byte>() : x.as<std::byte>(),
                 .y = y.as<std::byte>(),
                 .push = {value}});
}

void pad(Device& device, Commands& commands, const PadShape& shape, float value, const ImageView& x,
         const ImageView& y, const Options& options) {
  const Scalar type = check_image(x, ImageShape::d3, texture_extent(shape.input), "pad: x");
  if (check_image(y, ImageShape::d3, texture_extent(shape.output()), "pad: y") != type) {
    throw Error("pad: x and y differ in format");
  }
  if (x.handle() == y.handle()) throw Error("pad: the output is the input");
  const TexturePadPlanner planner(device, with_a_plane(shape), type);
  planner.plan(options).launch.record<on_textures::Arguments>(commands,
                                                              {.x = x, .y = y, .push = {value}});
}

std::vector<KernelChoice> choices(const Device& device, const PadShape& shape, Medium medium,
                                  Scalar type, std::size_t most) {
  return medium == Medium::buffer ? BufferPadPlanner(device, shape, type).choices(most)
                                  : TexturePadPlanner(device, shape, type).choices(most);
}

}  // namespace shadergen::ops
