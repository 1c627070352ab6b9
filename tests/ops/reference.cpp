#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace shadergen::reference {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Place {
  std::int64_t n, c, h, w;
};

Place place_of(const ops::Nchw& shape, std::uint64_t index,
               ops::Layout layout = ops::Layout::nchw) {
  const auto at = static_cast<std::int64_t>(index);
  if (layout == ops::Layout::nhwc) {
    return {at / shape.c / shape.w / shape.h, at % shape.c, at / shape.c / shape.w % shape.h,
            at / shape.c % shape.w};
  }
  return {at / shape.w / shape.h / shape.c, at / shape.w / shape.h % shape.c,
          at / shape.w % shape.h, at % shape.w};
}

bool holds(const ops::Nchw& shape, const Place& at) {
  return at.c >= 0 && at.c < shape.c && at.h >= 0 && at.h < shape.h && at.w >= 0 && at.w < shape.w;
}

double element(Values values, const ops::Nchw& shape, const Place& at,
               ops::Layout layout = ops::Layout::nchw) {
  if (layout == ops::Layout::nhwc) {
    return values[((at.n * shape.h + at.h) * shape.w + at.w) * shape.c + at.c];
  }
  return values[((at.n * shape.c + at.c) * shape.h + at.h) * shape.w + at.w];
}

Place tap_of(const ops::Window& window, const Place& out, std::int64_t i, std::int64_t j) {
  return {out.n, out.c, out.h * window.stride.h + i * window.dilation.h - window.padding.h,
          out.w * window.stride.w + j * window.dilation.w - window.padding.w};
}

Place unpadded(const ops::PadShape& shape, const Place& out) {
  return {out.n, out.c - shape.c.before, out.h - shape.h.before, out.w - shape.w.before};
}

double channel_packed(Values values, const ops::Nchw& shape, const Place& at) {
  const std::int64_t slice = at.n * ((shape.c + 3) / 4) + at.c / 4;
  return values[((slice * shape.h + at.h) * shape.w + at.w) * 4 + at.c % 4];
}

double activated(const ops::Activation& activation, double value) {
  using Kind = ops::Activation::Kind;
  switch (activation.kind) {
    case Kind::relu:
      return std::max(value, 0.0);
    case Kind::clamp:
      return std::clamp<double>(value, activation.low, activation.high);
    case Kind::silu:
      return value / (1 + std::exp(-value));
    case Kind::hard_swish:
      return value * std::clamp(value + 3, 0.0, 6.0) / 6;
    case Kind::gelu:
      return value * (1 + std::erf(value / std::sqrt(2.0))) / 2;
    case Kind::none:
      break;
  }
  return value;
}

}  // namespace

double conv2d(const ops::Conv2dShape& shape, Values x, Values weights, Values bias, Values residual,
              std::uint64_t index) {
  const Place out = place_of(shape.output(), index, shape.layout);
  const ops::Nchw filter = shape.weights();
  const std::int64_t group = out.c / (shape.out_channels / shape.groups);
  double sum = bias.empty() ? 0 : bias[out.c];
  for (std::int64_t i = 0; i < filter.h; ++i) {
    for (std::int64_t j = 0; j < filter.w; ++j) {
      Place in = tap_of(shape.window, out, i, j);
      if (shape.padding == ops::Padding::circular) {
        in.h = (in.h + shape.input.h) % shape.input.h;
        in.w = (in.w + shape.input.w) % shape.input.w;
      }
      for (std::int64_t c = 0; c < filter.c; ++c) {
        in.c = group * filter.c + c;
        if (!holds(shape.input, in)) break;
        sum +=
            element(x, shape.input, in, shape.layout) * element(weights, filter, {out.c, c, i, j});
      }
    }
  }
  return activated(shape.activation, sum + (shape.residual ? residual[index] : 0));
}

double pool2d(const ops::Pool2dShape& shape, Values x, std::uint64_t index) {
  const Place out = place_of(shape.output(), index, shape.layout);
  double largest = -kInfinity;
  double sum = 0;
  double count = 0;
  for (std::int64_t i = 0; i < shape.window.size.h; ++i) {
    for (std::int64_t j = 0; j < shape.window.size.w; ++j) {
      const Place in = tap_of(shape.window, out, i, j);
      if (holds(shape.input, in) || shape.count_include_pad) ++count;
      if (!holds(shape.input, in)) continue;
      const double value = element(x, shape.input, in, shape.layout);
      if (value > largest || std::isnan(value)) largest = value;
      sum += value;
    }
  }
  return shape.pooling == ops::Pooling::max ? largest : sum / count;
}

double pad(const ops::PadShape& shape, float value, Values x, std::uint64_t index) {
  const Place in = unpadded(shape, place_of(shape.output(), index));
  return holds(shape.input, in) ? element(x, shape.input, in) : value;
}

double pad_texture(const ops::PadShape& shape, float value, Values x, std::uint64_t index) {
  const ops::Nchw output = shape.output();
  Place out = place_of({output.n, (output.c + 3) / 4, output.h, output.w}, index / 4);
  out.c = out.c * 4 + static_cast<std::int64_t>(index % 4);
  if (!holds(output, out)) return 0;
  const Place in = unpadded(shape, out);
  return holds(shape.input, in) ? channel_packed(x, shape.input, in) : value;
}

double pack(const ops::PackShape& shape, Values x, std::uint64_t index) {
  const ops::Nchw& input = shape.input;
  const std::uint32_t slices = (input.c + 3) / 4;
  const std::uint32_t plane = input.h * input.w;
  // Either way the blocks are in the order of a tensor of (four images, slice, pixel).
  Place block = place_of({1, 1, slices, plane}, index / 16);
  if (shape.layout == ops::PackLayout::tall) {
    block = place_of({1, 1, plane, slices}, index / 16);
    std::swap(block.h, block.w);
  }
  auto image = static_cast<std::int64_t>(index / 4 % 4);
  auto channel = static_cast<std::int64_t>(index % 4);
  if (shape.transposed) std::swap(image, channel);
  const Place in{block.n * 4 + image, block.h * 4 + channel, block.w / input.w, block.w % input.w};
  return in.n < input.n ? channel_packed(x, input, in) : 0;
}

double relative_error(Values got, const std::function<double(std::uint64_t)>& expected,
                      std::uint64_t step) {
  double difference = 0;
  double size = 0;
  for (std::uint64_t index = 0; index < got.size(); index += step) {
    const double want = expected(index);
    const double have = got[index];
    if (std::isfinite(want) && std::isfinite(have)) {
      difference += (have - want) * (have - want);
      size += want * want;
    } else if (have != want && !(std::isnan(have) && std::isnan(want))) {
      return kInfinity;
    }
  }
  return difference == 0 ? 0 : std::sqrt(difference / size);
}

std::vector<float> random_values(std::uint64_t count, unsigned seed, float low) {
  std::mt19937 engine(seed);
  std::vector<float> values(count);
  for (float& value : values) {
    value = low + (1 - low) * (static_cast<float>(engine() >> 8) * 0x1p-24F);
  }
  return values;
}

}  // namespace shadergen::reference
