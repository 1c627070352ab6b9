#include "trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace shadergen::reference {
namespace {

// Finite and far from any result, as a float and as two halves.
constexpr std::uint32_t kPoison = 0x7bcd7bcd;
// NaN both ways, so that a read past the end spoils the result even if it is multiplied by zero.
constexpr std::byte kGuard{0xff};
constexpr std::uint64_t kGuardBytes = 4096;

template <typename... Handlers>
struct Cases : Handlers... {
  using Handlers::operator()...;
};
template <typename... Handlers>
Cases(Handlers...) -> Cases<Handlers...>;

std::string text_of(const ops::Nchw& shape) {
  return fmt::format("{}×{}×{}×{}", shape.n, shape.c, shape.h, shape.w);
}

std::string text_of(const ops::Hw& pair) {
  return pair.h == pair.w ? fmt::to_string(pair.h) : fmt::format("{}×{}", pair.h, pair.w);
}

std::string text_of(const ops::Window& window) {
  const std::string dilation = text_of(window.dilation);
  return fmt::format("{}/{}/{}{}", text_of(window.size), text_of(window.stride),
                     text_of(window.padding), dilation == "1" ? "" : " dilated " + dilation);
}

std::string text_of(ops::Layout layout) { return layout == ops::Layout::nhwc ? ", NHWC" : ""; }

}  // namespace

std::string describe(const Task& task) {
  return std::visit(
      Cases{[](const ops::Conv2dShape& shape) {
              return fmt::format("{}→{}, {}{}{}{}{}", text_of(shape.input), shape.out_channels,
                                 text_of(shape.window),
                                 shape.groups > 1 ? fmt::format(", {} groups", shape.groups) : "",
                                 shape.padding == ops::Padding::circular ? " circular" : "",
                                 shape.residual ? ", residual" : "", text_of(shape.layout));
            },
            [](const ops::Pool2dShape& shape) {
              return fmt::format("{}, {} pool {}{}", text_of(shape.input),
                                 shape.pooling == ops::Pooling::max ? "max" : "average",
                                 text_of(shape.window), text_of(shape.layout));
            },
            [](const Pad& pad) {
              return fmt::format("{}, {} pad to {}", text_of(pad.shape.input),
                                 pad.medium == ops::Medium::buffer ? "buffer" : "texture",
                                 text_of(pad.shape.output()));
            },
            [](const ops::PackShape& shape) {
              return fmt::format("{}, pack {}{}", text_of(shape.input),
                                 shape.layout == ops::PackLayout::tall ? "tall" : "wide",
                                 shape.transposed ? " transposed" : "");
            }},
      task);
}

Tensor::Tensor(Device& device, Scalar type, std::uint64_t count,
               const std::optional<ImageOptions>& image)
    : device_(&device), type_(type), count_(count) {
  const std::uint64_t bytes = count * facts(type).bytes;
  buffer_ = device.buffer(bytes + kGuardBytes);
  if (image) image_ = device.image(*image);
  device.write(std::vector(kGuardBytes, kGuard), buffer_.slice(bytes, kGuardBytes));
}

BufferRange Tensor::buffer() const {
  const BufferView<std::byte> bytes = buffer_.slice(0, count_ * facts(type_).bytes);
  return type_ == Scalar::f16 ? BufferRange(bytes.as<Half>()) : BufferRange(bytes.as<float>());
}

std::vector<float> Tensor::write(std::vector<float> values) {
  if (type_ == Scalar::f16) {
    const std::vector<Half> halves(values.begin(), values.end());
    values.assign(halves.begin(), halves.end());
    device_->upload(halves, buffer());
  } else {
    device_->upload(values, buffer());
  }
  if (image_) device_->record().copy(buffer(), image_).submit().wait();
  return values;
}

void Tensor::poison() {
  const std::uint64_t bytes = count_ * facts(type_).bytes;
  if (bytes % 4 != 0)
    device_->upload(std::array{std::uint16_t{kPoison & 0xffff}}, buffer_.slice(bytes - 2, 2));
  Commands commands = device_->record();
  commands.fill(buffer_.slice(0, bytes / 4 * 4), kPoison);
  if (image_) commands.copy(buffer(), image_);
  commands.submit().wait();
}

std::vector<float> Tensor::read() const {
  if (image_) device_->record().copy(image_, buffer()).submit().wait();
  if (device_->download(buffer_.slice(buffer_.size() - kGuardBytes, kGuardBytes)) !=
      std::vector(kGuardBytes, kGuard)) {
    throw Error("the kernel wrote past the end of its output");
  }
  if (type_ == Scalar::f32) return device_->download(buffer().as<float>());
  const std::vector<Half> halves = device_->download(buffer().as<Half>());
  return {halves.begin(), halves.end()};
}

Trial::Trial(Device& device, const Task& wanted, Scalar scalar, const Data& data)
    : task(wanted), type(scalar), device_(device) {
  const auto flat = [&](std::uint64_t count) { return Tensor(device, type, count, {}); };
  const auto image = [&](ImageShape shape, const Extent& extent) {
    const Format format = type == Scalar::f16 ? Format::rgba16f : Format::rgba32f;
    return Tensor(device, type, extent.texels() * 4, ImageOptions{format, shape, extent});
  };
  std::visit(Cases{[&](const ops::Conv2dShape& shape) {
                     x = flat(shape.input.elements());
                     y = flat(shape.output().elements());
                     weights = flat(shape.weights().elements());
                     weights_ = weights.write(random_values(weights.count(), 2));
                     bias = flat(shape.out_channels);
                     if (data.bias) bias_ = bias.write(random_values(bias.count(), 3));
                     if (shape.residual) {
                       residual = flat(y.count());
                       residual_ = residual.write(random_values(y.count(), 4));
                     }
                   },
                   [&](const ops::Pool2dShape& shape) {
                     x = flat(shape.input.elements());
                     y = flat(shape.output().elements());
                   },
                   [&](const Pad& pad) {
                     const auto make = [&](const ops::Nchw& shape) {
                       return pad.medium == ops::Medium::buffer
                                  ? flat(shape.elements())
                                  : image(ImageShape::d3, ops::texture_extent(shape));
                     };
                     x = make(pad.shape.input);
                     y = make(pad.shape.output());
                   },
                   [&](const ops::PackShape& shape) {
                     x = flat(shape.elements());
                     y = image(ImageShape::d2, shape.extent());
                   }},
             task);
  x_ = x.write(random_values(x.count(), 1, data.low));
}

std::vector<KernelChoice> Trial::choices(std::size_t most, const ops::Options& options) const {
  return std::visit(
      Cases{
          [&](const Pad& pad) { return ops::choices(device_, pad.shape, pad.medium, type, most); },
          [&](const ops::PackShape& shape) { return ops::choices(device_, shape, type, most); },
          [&](const auto& shape) { return ops::choices(device_, shape, type, most, options); }},
      task);
}

Recorder Trial::prepare(const ops::Options& options) const {
  if (const auto* shape = std::get_if<ops::Conv2dShape>(&task)) {
    Commands once = device_.record();
    const ops::Conv2d conv(device_, once, *shape, weights.buffer(),
                           bias_.empty() ? BufferRange{} : bias.buffer(), options);
    once.submit().wait();
    const BufferRange added = shape->residual ? residual.buffer() : BufferRange{};
    return
        [this, conv, added](Commands& commands) { conv(commands, x.buffer(), added, y.buffer()); };
  }
  return [this, options](Commands& commands) {
    if (const auto* pool = std::get_if<ops::Pool2dShape>(&task)) {
      ops::pool2d(device_, commands, *pool, x.buffer(), y.buffer(), options);
    } else if (const auto* pack = std::get_if<ops::PackShape>(&task)) {
      ops::pack(device_, commands, *pack, x.buffer(), y.image(), options);
    } else if (const Pad& pad = std::get<Pad>(task); pad.medium == ops::Medium::buffer) {
      ops::pad(device_, commands, pad.shape, pad.value, x.buffer(), y.buffer(), options);
    } else {
      ops::pad(device_, commands, pad.shape, pad.value, x.image(), y.image(), options);
    }
  };
}

double Trial::expected(std::uint64_t index) const {
  return std::visit(Cases{[&](const ops::Conv2dShape& shape) {
                            return conv2d(shape, x_, weights_, bias_, residual_, index);
                          },
                          [&](const ops::Pool2dShape& shape) { return pool2d(shape, x_, index); },
                          [&](const Pad& padding) {
                            return (padding.medium == ops::Medium::buffer ? pad : pad_texture)(
                                padding.shape, padding.value, x_, index);
                          },
                          [&](const ops::PackShape& shape) { return pack(shape, x_, index); }},
                    task);
}

double Trial::error(const Recorder& recorder, std::uint64_t samples) {
  y.poison();
  Commands commands = device_.record();
  recorder(commands);
  commands.submit().wait();
  // A step with no small factor comes to every column, row and channel.
  std::uint64_t step = std::max<std::uint64_t>(y.count() / samples, 1);
  while (std::gcd(step, 2 * 3 * 5 * 7 * 11 * 13) != 1) ++step;
  return relative_error(y.read(), [&](std::uint64_t index) { return expected(index); }, step);
}

double Trial::tolerance() const {
  const auto* pool = std::get_if<ops::Pool2dShape>(&task);
  const bool sums = std::holds_alternative<ops::Conv2dShape>(task) ||
                    (pool != nullptr && pool->pooling == ops::Pooling::average);
  // One rounding of the result to f16, in either direction; f16 sums would be far worse.
  return !sums ? 0 : type == Scalar::f16 ? 6e-4 : 1e-5;
}

}  // namespace shadergen::reference
