// The bundled kernels, one call an op. Each checks its arguments, chooses a kernel for the device
// and records it. Tensors are buffers of float or Half, and an output may not overlap an
// input. Shapes become specialisation constants, so the first call with a shape makes a pipeline.
#pragma once

#include <optional>
#include <variant>

#include "shadergen/device.hpp"
#include "shadergen/tuning.hpp"

namespace shadergen::ops {

struct Nchw {
  std::uint32_t n = 1, c = 1, h = 1, w = 1;

  // Throws past the limit of 2^31 - 1.
  std::uint64_t elements() const;
  friend bool operator==(const Nchw&, const Nchw&) = default;
};

// The order of a tensor's elements. Its sizes are an Nchw either way.
enum class Layout {
  nchw,
  nhwc,  // channels-last
};

struct Hw {
  std::uint32_t h = 0, w = 0;
};

struct Window {
  Hw size{1, 1};
  Hw stride{1, 1};
  Hw padding{0, 0};  // on each side
  Hw dilation{1, 1};
};

struct Options {
  // Where it has an entry for this device and problem, that is the choice.
  const Tuning* tuning = nullptr;
  // Overrides the tuning and the built-in choice; see `choices`.
  std::optional<KernelChoice> choice;
  // Keeps off the tensor cores and the chained kernels, which need buffers with device addresses.
  bool portable = false;
  // Lets a short convolution or pooling start before the one before it has ended, and wait for it
  // on a counter in place of a barrier. The buffers then need device addresses.
  bool chained = false;
};

enum class Padding { zeros, circular };

struct Activation {
  enum class Kind { none, relu, clamp, silu, hard_swish, gelu };

  Kind kind = Kind::none;
  float low = 0, high = 0;  // of a clamp

  static constexpr Activation relu() { return {Kind::relu}; }
  static constexpr Activation clamp(float low, float high) { return {Kind::clamp, low, high}; }
  static constexpr Activation silu() { return {Kind::silu}; }
  static constexpr Activation hard_swish() { return {Kind::hard_swish}; }
  static constexpr Activation gelu() { return {Kind::gelu}; }  // with erf, and not tanh
};

// y = activation(convolution + bias + residual)
struct Conv2dShape {
  Nchw input;
  std::uint32_t out_channels = 1;
  Window window;
  std::uint32_t groups = 1;
  Padding padding = Padding::zeros;
  Layout layout = Layout::nchw;  // of x, y and the residual
  bool residual = false;
  Activation activation{};
  // A promise that x has no infinity or NaN. Narrow groups can then share the tensor cores' tiles,
  // in which such a value would spread from one group to the next.
  bool finite_input = false;

  Nchw weights() const;  // OIHW
  Nchw output() const;
};

// A convolution with its own copy of the weights, laid out for the kernel that it chose.
class Conv2d {
 public:
  // Records the copying into `commands`. Until they are submitted, `submit` throws for any other
  // recording that calls the convolution. `bias` may be `{}`.
  Conv2d(Device& device, Commands& commands, const Conv2dShape& shape, const BufferRange& weights,
         const BufferRange& bias, const Options& options = {});

  void operator()(Commands& commands, const BufferRange& x, const BufferRange& y) const;
  // For a shape with a residual, which has y's sizes.
  void operator()(Commands& commands, const BufferRange& x, const BufferRange& residual,
                  const BufferRange& y) const;
  const KernelChoice& choice() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

// For weights that are used once, and a shape without a residual.
void conv2d(Device& device, Commands& commands, const Conv2dShape& shape, const BufferRange& x,
            const BufferRange& weights, const BufferRange& bias, const BufferRange& y,
            const Options& options = {});

enum class Pooling { max, average };

struct Pool2dShape {
  Nchw input;
  Pooling pooling = Pooling::max;
  Window window;
  bool count_include_pad = true;
  Layout layout = Layout::nchw;

  static Pool2dShape global(const Nchw& input, Pooling pooling, Layout layout = Layout::nchw) {
    return {input, pooling, {.size = {input.h, input.w}}, true, layout};
  }
  Nchw output() const;
};

void pool2d(Device& device, Commands& commands, const Pool2dShape& shape, const BufferRange& x,
            const BufferRange& y, const Options& options = {});

using Layer = std::variant<Conv2dShape, Pool2dShape>;

// Chooses the layers' kernels and makes their pipelines, on all the processor's cores. Returns
// `options.tuning` with those choices added. Pass that to the ops, and they need not choose again.
// With `chained`, the layers should be in the order in which they run.
Tuning prepare(Device& device, std::span<const Layer> layers, Scalar type,
               const Options& options = {});

struct Margins {
  std::uint32_t before = 0, after = 0;
};

struct PadShape {
  Nchw input;
  Margins c, h, w;

  Nchw output() const;
};

// Of the rgba32f or rgba16f 3D texture that holds a tensor: a texel has four channels, and the
// images of the batch are stacked along z.
Extent texture_extent(const Nchw& tensor);

void pad(Device& device, Commands& commands, const PadShape& shape, float value,
         const BufferRange& x, const BufferRange& y, const Options& options = {});
void pad(Device& device, Commands& commands, const PadShape& shape, float value, const ImageView& x,
         const ImageView& y, const Options& options = {});

// A block is four texels side by side, which hold four channels of four images at one pixel.
enum class PackLayout {
  wide,  // a row for each four images; along it the channels, and within them the pixels
  tall,  // a row for each pixel of each four images; along it the channels
};

struct PackShape {
  Nchw input;  // stored as NC4HW4
  PackLayout layout = PackLayout::wide;
  bool transposed = false;  // a texel is one channel of four images, and not the reverse

  std::uint64_t elements() const;  // with the channels rounded up to fours
  Extent extent() const;
};

void pack(Device& device, Commands& commands, const PackShape& shape, const BufferRange& x,
          const ImageView& y, const Options& options = {});

enum class Medium { buffer, texture };

// Up to `most` ways in which the device can run an op, the built-in choice first.
std::vector<KernelChoice> choices(const Device& device, const Conv2dShape& shape, Scalar type,
                                  std::size_t most = SIZE_MAX, const Options& options = {});
std::vector<KernelChoice> choices(const Device& device, const Pool2dShape& shape, Scalar type,
                                  std::size_t most = SIZE_MAX, const Options& options = {});
std::vector<KernelChoice> choices(const Device& device, const PadShape& shape, Medium medium,
                                  Scalar type, std::size_t most = SIZE_MAX);
std::vector<KernelChoice> choices(const Device& device, const PackShape& shape, Scalar type,
                                  std::size_t most = SIZE_MAX);

// Null for a kernel that is not bundled, or that the shader compiler could not build.
const KernelInfo* find_kernel(std::string_view name);

}  // namespace shadergen::ops
