// A convolution, a pad and a max pool on the device, checked against float64 on the host.
#include <fmt/format.h>

#include <limits>
#include <shadergen/ops.hpp>

#include "reference.hpp"

namespace {

using namespace shadergen;

template <typename Element>
std::vector<float> on_host(const ops::Nchw& shape, const Element& element) {
  std::vector<float> values(shape.elements());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(element(i));
  return values;
}

bool run_demo() {
  constexpr float kMargin = -std::numeric_limits<float>::infinity();
  const ops::Conv2dShape conv{
      .input = {1, 16, 32, 32}, .out_channels = 32, .window = {.size = {3, 3}, .padding = {1, 1}}};
  const ops::PadShape pad{.input = conv.output(), .h = {0, 1}, .w = {0, 1}};
  const ops::Pool2dShape pool{.input = pad.output(), .window = {.size = {3, 3}, .stride = {2, 2}}};
  const std::vector<float> input = reference::random_values(conv.input.elements(), 1);
  const std::vector<float> weights = reference::random_values(conv.weights().elements(), 2);
  const std::vector<float> bias = reference::random_values(conv.out_channels, 3);

  Device device;
  const auto x = device.upload(input);
  const auto convolved = device.buffer<float>(conv.output().elements());
  const auto padded = device.buffer<float>(pad.output().elements());
  const auto y = device.buffer<float>(pool.output().elements());

  Commands commands = device.record();
  const ops::Conv2d convolve(device, commands, conv, device.upload(weights), device.upload(bias));
  const Timestamp start = commands.timestamp();
  convolve(commands, x, convolved);
  ops::pad(device, commands, pad, kMargin, convolved, padded);
  ops::pool2d(device, commands, pool, padded, y);
  const Timestamp end = commands.timestamp();
  // Some drivers finish compiling during the first run.
  commands.submit().wait();
  const double seconds = commands.submit().seconds(start, end);

  const auto host_convolved = on_host(
      conv.output(), [&](auto i) { return reference::conv2d(conv, input, weights, bias, {}, i); });
  const auto host_padded = on_host(
      pad.output(), [&](auto i) { return reference::pad(pad, kMargin, host_convolved, i); });
  const double error = reference::relative_error(
      device.download(y), [&](auto i) { return reference::pool2d(pool, host_padded, i); });

  fmt::print("device   {}\n", device.info().name);
  fmt::print("chain    conv2d 3x3 of 1x16x32x32 to 32 channels, pad, max pool 3x3\n");
  fmt::print("kernel   {}\n", convolve.choice().kernel);
  fmt::print("time     {:.1f} us on the device\n", seconds * 1e6);
  fmt::print("error    {:.1e} (relative L2, against the host)\n", error);
  return error <= 1e-5;
}

}  // namespace

int main() {
  try {
    return run_demo() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
