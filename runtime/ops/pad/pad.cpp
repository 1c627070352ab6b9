#include "common/checks.hpp"

namespace shadergen::ops {
namespace {

Constants pad_constants(const PadShape& shape) {
  return {{"BATCH", shape.input.n}, {"IN_C", shape.input.c},   {"IN_H", shape.input.h},
          {"IN_W", shape.input.w},  {"FRONT", shape.c.before}, {"BACK", shape.c.after},
          {"TOP", shape.h.before},  {"BOTTOM", shape.h.after}, {"LEFT", shape.w.before},
          {"RIGHT", shape.w.after}};
}

class BufferPadPlanner : public Planner {
 public:
  BufferPadPlanner(const Device& device, const PadShape& shape, Scalar type)
      : Planner(device, "pad_buffer", type, pad_constants(shape)),
        outputs_(shape.output().elements()) {}

 private:
  void propose(const Visit& visit, bool /*portable*/) const override {
    constexpr double kFew[] = {2, 4, 1, 8};
    constexpr double kMany[] = {8, 4, 16, 2};
    for (const double threads : {256, 128, 512}) {
      // More for each thread keeps more loads in flight, but takes threads from a small problem.
      for (const double items : outputs_ < kLargeOutput ? kFew : kMany) {
        if (!visit({typed("pad_buffer"), {{"THREADS", threads}, {"ITEMS", items}}})) return;
      }
    }
  }

  std::optional<Groups> grid(const KernelChoice& choice) const override {
    const std::uint32_t each = knob(choice, "THREADS") * knob(choice, "ITEMS", kMostItems);
    if (choice.kernel != typed("pad_buffer") || each == 0) return {};
    return row_of(ceil_div(outputs_, each));
  }

  std::uint64_t outputs_;
};

class TexturePadPlanner : public Planner {
 public:
  TexturePadPlanner(const Device& device, const PadShape& shape, Scalar type)
      : Planner(device, "pad_texture", type, pad_constants(shape)), output_(shape.output()) {}

 private:
  void propose(const Visit& visit, bool /*portable*/) const override {
    constexpr double kWorkgroups[][3] = {{8, 16, 1}, {16, 8, 1}, {4, 8, 4},  {8, 8, 2},
                                         {8, 8, 4},  {32, 8, 1}, {32, 4, 1}, {4, 32, 1}};
    for (const auto& [x, y, z] : kWorkgroups) {
      for (const double items : {4, 2, 8, 1}) {
        if (!visit({typed("pad_texture"),
                    {{"THREADS_X", x}, {"THREADS_Y", y}, {"THREADS_Z", z}, {"ITEMS", items}}})) {
          return;
        }
      }
    }
  }

  std::optional<Groups> grid(const KernelChoice& choice) const override {
    const std::uint64_t x = knob(choice, "THREADS_X");
    const std::uint64_t y = knob(choice, "THREADS_Y");
    const std::uint64_t z = knob(choice, "THREADS_Z");
    const std::uint64_t items = knob(choice, "ITEMS", kMostItems);
    if (choice.kernel != typed("pad_texture") || x * y * z * items == 0) return {};
    return Groups(ceil_div(output_.w, x), ceil_div(output_.h, y),
                  ceil_div(output_.n * ceil_div(output_.c, 4 * items), z));
  }

  Nchw output_;
};

// The texture kernel clamps to the input's plane, which therefore cannot be empty. An input with no
// channels gives the same output.
PadShape with_a_plane(const PadShape& shape) {
  const Nchw output = shape.output();
  if ((shape.input.h != 0 && shape.input.w != 0) || output.h == 0 || output.w == 0) return shape;
  return {{output.n, 0, output.h, output.w}, {output.c, 0}};
}

void record_pad(Commands& commands, const Launch& launch, float value, const Resource& x,
                const Resource& y) {
  commands.dispatch(launch.arguments().bind("x", x).bind("y", y).push(bytes_of(value)),
                    launch.groups);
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
  // The kernel takes the elements as integers.
  const auto y_bits = y.as<std::byte>();
  if (x.size_bytes() == 0) {
    // The kernel loads element 0 for the margins, and so needs one to be there.
    record_pad(commands, planner.plan(options), value, device.buffer(sizeof(float)), y_bits);
    return;
  }
  check_apart(x, y, "pad");
  record_pad(commands, planner.plan(options), value, x.as<std::byte>(), y_bits);
}

void pad(Device& device, Commands& commands, const PadShape& shape, float value, const ImageView& x,
         const ImageView& y, const Options& options) {
  const Scalar type = check_image(x, ImageShape::d3, texture_extent(shape.input), "pad: x");
  if (check_image(y, ImageShape::d3, texture_extent(shape.output()), "pad: y") != type) {
    throw Error("pad: x and y differ in format");
  }
  if (x.handle() == y.handle()) throw Error("pad: the output is the input");
  const TexturePadPlanner planner(device, with_a_plane(shape), type);
  record_pad(commands, planner.plan(options), value, x, y);
}

std::vector<KernelChoice> choices(const Device& device, const PadShape& shape, Medium medium,
                                  Scalar type, std::size_t most) {
  return medium == Medium::buffer ? BufferPadPlanner(device, shape, type).choices(most)
                                  : TexturePadPlanner(device, shape, type).choices(most);
}

}  // namespace shadergen::ops
