// The convolution, pooling and add layers of two image networks, channels-last and with their batch
// normalisation folded into the weights.
#pragma once

#include "kernel_workloads.hpp"

namespace shadergen::reference {

// Tensor 0 is the image, and tensor i + 1 is the output of layer i.
struct Network {
  struct Wiring {
    std::size_t input;
    std::optional<std::size_t> residual;
  };

  std::vector<ops::Nchw> tensors;
  std::vector<ops::Layer> layers;
  std::vector<Wiring> wiring;

  std::size_t last() const { return layers.size(); }

  // Each returns its output.
  std::size_t conv(std::size_t input, std::uint32_t channels, std::uint32_t size,
                   std::uint32_t stride, ops::Activation activation,
                   std::optional<std::size_t> residual = {}, std::uint32_t groups = 1) {
    return add(ops::Conv2dShape{.input = tensors[input],
                                .out_channels = channels,
                                .window = square(size, stride, size / 2),
                                .groups = groups,
                                .layout = ops::Layout::nhwc,
                                .residual = residual.has_value(),
                                .activation = activation},
               {input, residual});
  }
  std::size_t add(const auto& shape, const Wiring& wires) {
    tensors.push_back(shape.output());
    layers.emplace_back(shape);
    wiring.push_back(wires);
    return last();
  }
  void average() {
    add(ops::Pool2dShape::global(tensors.back(), ops::Pooling::average, ops::Layout::nhwc),
        {last()});
  }
};

// With the stride on the 3x3 filters, as torchvision has it.
inline Network resnet50(std::uint32_t batch) {
  constexpr auto kRelu = ops::Activation::relu();
  Network net{{{batch, 3, 224, 224}}};
  net.conv(0, 64, 7, 2, kRelu);
  net.add(
      ops::Pool2dShape{net.tensors[1], ops::Pooling::max, square(3, 2, 1), true, ops::Layout::nhwc},
      {1});
  constexpr std::uint32_t kStages[][3] = {{64, 3, 1}, {128, 4, 2}, {256, 6, 2}, {512, 3, 2}};
  for (const auto& [width, blocks, first_stride] : kStages) {
    for (std::uint32_t block = 0; block < blocks; ++block) {
      const std::uint32_t stride = block == 0 ? first_stride : 1;
      const std::size_t input = net.last();
      const std::size_t shortcut = block == 0 ? net.conv(input, 4 * width, 1, stride, {}) : input;
      net.conv(input, width, 1, 1, kRelu);
      net.conv(net.last(), width, 3, stride, kRelu);
      net.conv(net.last(), 4 * width, 1, 1, kRelu, shortcut);
    }
  }
  net.average();
  return net;
}

inline Network mobilenet_v2(std::uint32_t batch) {
  constexpr auto kRelu6 = ops::Activation::clamp(0, 6);
  Network net{{{batch, 3, 224, 224}}};
  net.conv(0, 32, 3, 2, kRelu6);
  constexpr std::uint32_t kStages[][4] = {{1, 16, 1, 1}, {6, 24, 2, 2}, {6, 32, 3, 2},
                                          {6, 64, 4, 2}, {6, 96, 3, 1}, {6, 160, 3, 2},
                                          {6, 320, 1, 1}};
  for (const auto& [expansion, channels, blocks, first_stride] : kStages) {
    for (std::uint32_t block = 0; block < blocks; ++block) {
      const std::size_t input = net.last();
      const std::uint32_t wide = expansion * net.tensors[input].c;
      if (expansion > 1) net.conv(input, wide, 1, 1, kRelu6);
      net.conv(net.last(), wide, 3, block == 0 ? first_stride : 1, kRelu6, {}, wide);
      net.conv(net.last(), channels, 1, 1, {}, block == 0 ? std::nullopt : std::optional(input));
    }
  }
  net.conv(net.last(), 1280, 1, 1, kRelu6);
  net.average();
  return net;
}

}  // namespace shadergen::reference
