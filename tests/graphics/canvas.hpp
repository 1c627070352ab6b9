#pragma once

#include <vector>

#include "support/device.hpp"

// A renderer as a user would write one: it knows of its shaders only what their tables say.
namespace shadergen {

using Pixel = std::array<std::uint8_t, 4>;

inline constexpr std::uint32_t kSide = 16;  // of the canvas
inline constexpr Pixel kBackground{0, 0, 0, 0};
// Every image binding gets these 2 x 2 texels, and every sampler takes the nearest.
inline constexpr std::array<Pixel, 4> kTexels{
    {{10, 20, 0, 0}, {250, 40, 0, 0}, {30, 240, 0, 0}, {200, 210, 0, 0}}};

struct Drawing {
  Kernel vertex_shader;
  Kernel fragment_shader;
  std::span<const std::byte> vertices;
  std::span<const std::byte> uniforms;  // for every uniform buffer
  bool y_up = false;                    // through a viewport of negative height
  std::uint32_t vertex_count = 3;
};

// Draws a strip of triangles under the validation layer, and gives the pixels row by row from the
// top.
std::vector<Pixel> draw(const Drawing& drawing);

}  // namespace shadergen
