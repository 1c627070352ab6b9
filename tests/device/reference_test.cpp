// Kernels from other code bases, built as they stand, against float64 on the host.
#include <cmath>

#include "device/common.hpp"
#include "reference_kernels.hpp"

namespace shadergen {
namespace {

using Reference = DeviceTest;

auto near_to(const std::vector<double>& expected, double tolerance) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

struct Convolution {
  uint32_t batch, in = 3, out = 5, height = 9, width = 7, kernel_height = 3, kernel_width = 2,
                  stride = 2, pad = 1;
  bool circular = false;
  uint32_t out_height = (height + 2 * pad - kernel_height) / stride + 1;
  uint32_t out_width = (width + 2 * pad - kernel_width) / stride + 1;
  std::vector<float> x = random_floats(batch * in * height * width, 1);
  std::vector<float> weights = random_floats(out * in * kernel_height * kernel_width, 2);
  std::vector<float> bias = random_floats(out, 3);

  double padded(uint32_t plane, uint32_t row, uint32_t column) const {
    const bool inside = row >= pad && row < height + pad && column >= pad && column < width + pad;
    if (!inside && !circular) return 0;
    return x[(plane * height + (row + height - pad) % height) * width +
             (column + width - pad) % width];
  }
  std::vector<double> result() const {
    std::vector<double> y;
    const uint32_t taps = kernel_height * kernel_width;
    for (uint32_t plane = 0; plane < batch * out; ++plane) {
      for (uint32_t at = 0; at < out_height * out_width; ++at) {
        y.push_back(bias[plane % out]);
        for (uint32_t k = 0; k < in * taps; ++k) {
          y.back() +=
              weights[plane % out * in * taps + k] *
              padded(plane / out * in + k / taps, at / out_width * stride + k % taps / kernel_width,
                     at % out_width * stride + k % kernel_width);
        }
      }
    }
    return y;
  }
};

TEST_F(Reference, Conv2dNchw) {
  for (const bool circular : {false, true}) {
    const Convolution c{.batch = 4, .circular = circular};
    const auto y = poisoned<float>(device, c.result().size());
    device.record()
        .dispatch(reference::conv2d_nchw::get(),
                  {device.upload(c.x),
                   device.upload(c.weights),
                   device.upload(c.bias),
                   y,
                   {c.batch, c.in, c.out, c.height, c.width, c.kernel_height, c.kernel_width,
                    c.stride, c.pad, c.out_height, c.out_width, 1, circular}},
                  Groups{1})
        .submit();
    EXPECT_THAT(device.download(y), near_to(c.result(), 1e-5));
  }
}

TEST_F(Reference, Conv2dNaive) {
  namespace op = reference::conv2d_naive;
  const Convolution c{.batch = 1};
  const auto y = poisoned<float>(device, c.result().size());
  const op::Uniforms sizes{c.in,        c.out,           c.height,       c.width,  c.out_height,
                           c.out_width, c.kernel_height, c.kernel_width, c.stride, c.pad};
  device.record()
      .dispatch(op::get(),
                {sizes,
                 device.upload(c.x),
                 device.upload(c.weights),
                 device.upload(c.bias),
                 y,
                 {.WORKGROUP_SIZE = 8}},
                Threads{c.out_height * c.out_width, c.out})
      .submit();
  EXPECT_THAT(device.download(y), near_to(c.result(), 1e-5));
}

// Two 4 x 5 images go from 6 channels to 11, in textures whose texels hold four channels.
template <typename T>
void check_pad_channel(Device& device, std::string_view name, Format format) {
  const auto place = [](int n, int c, int y, int x, int depth, int height, int width) {
    return (((n * depth + c / 4) * height + y) * width + x) * 4 + c % 4;
  };
  std::vector<T> x(2 * 2 * 4 * 5 * 4, 0.0F);
  std::vector<float> expected(2 * 3 * 7 * 6 * 4, 0);
  const std::vector<float> values = random_floats(expected.size(), 4);
  for (int i = 0; i < 2 * 11 * 7 * 6; ++i) {
    const int n = i / 462;
    const int c = i / 42 % 11;
    const int row = i / 6 % 7;
    const int column = i % 6;
    const bool inside = c >= 3 && c < 9 && row >= 2 && row < 6 && column >= 1;
    expected[place(n, c, row, column, 3, 7, 6)] = inside ? static_cast<float>(T(values[i])) : 1.5F;
    if (inside) x[place(n, c - 3, row - 2, column - 1, 2, 4, 5)] = values[i];
  }
  const Image in = device.image({format, ImageShape::d3, {5, 4, 4}});
  const Image out = device.image({format, ImageShape::d3, {6, 7, 6}});
  device.upload(x, in);
  device.upload(std::vector<T>(expected.size(), 99.0F), out);
  device.record()
      .dispatch(reference::pad_channel::named(name),
                {out,
                 in,
                 {{6, 7, 11, 2}},
                 {{5, 4, 6, 2}},
                 {{1, 2, 3}},
                 1.5F,
                 {.local_size_x = 4, .local_size_y = 4}},
                Threads{6, 7, 6})
      .submit();
  const std::vector<T> y = device.download<T>(out);
  EXPECT_EQ(std::vector<float>(y.begin(), y.end()), expected);
}

TEST_F(Reference, PadChannel) {
  check_pad_channel<float>(device, "pad_channel_float", Format::rgba32f);
  check_pad_channel<Half>(device, "pad_channel_half", Format::rgba16f);
}

// Six rows of twelve vectors become two rows of 4 x 4 blocks.
TEST_F(Reference, PackImage4x4) {
  namespace op = reference::pack_image4x4;
  const std::vector<float> x = random_floats(6 * 12 * 4, 5);
  for (const bool transposed : {false, true}) {
    std::vector<float> expected(2 * 48 * 4, 0);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const std::size_t row = i / 48;
      expected[(row / 4 * 12 + i / 4 % 12) * 16 +
               (transposed ? i % 4 * 4 + row % 4 : row % 4 * 4 + i % 4)] = x[i];
    }
    const Image y = device.image({.extent = {48, 2}});
    device.upload(std::vector<float>(expected.size(), 99), y);
    device.record()
        .dispatch(op::find({.transpose = transposed}),
                  {y, device.upload(x), {{.size = {6, 7, 2, 3}}}}, Threads{24})
        .submit();
    EXPECT_EQ(device.download<float>(y), expected);
  }
}

// A 3 x 3 window with stride 2 and padding 1, over planes of 9 x 7.
TEST_F(Reference, Pool) {
  namespace op = reference::pool;
  ASSERT_EQ(std::size(op::kVariants), 4);
  for (const auto& variant : op::kVariants) {
    const int planes = 2 * variant.choice.channels;
    const std::vector<float> x = random_floats(planes * 63, 6);
    std::vector<double> expected;
    for (int i = 0; i < planes * 20; ++i) {
      std::vector<double> window;
      for (int tap = 0; tap < 9; ++tap) {
        const int row = i / 4 % 5 * 2 + tap / 3 - 1;
        const int column = i % 4 * 2 + tap % 3 - 1;
        if (row >= 0 && row < 9 && column >= 0 && column < 7)
          window.push_back(x[i / 20 * 63 + row * 7 + column]);
      }
      expected.push_back(variant.choice.op_type == op::OpType::MaxPool
                             ? std::ranges::max(window)
                             : std::reduce(window.begin(), window.end()) /
                                   static_cast<double>(window.size()));
    }
    const auto y = poisoned<float>(device, expected.size());
    device.record()
        .dispatch(op::find(variant.choice), {device.upload(x), y}, Threads{y.size()})
        .submit();
    EXPECT_THAT(device.download(y), near_to(expected, 1e-6)) << variant.name;
  }
}

}  // namespace
}  // namespace shadergen
