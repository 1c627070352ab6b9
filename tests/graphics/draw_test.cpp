#include <gmock/gmock.h>

#include <algorithm>
#include <shadergen/compiler.hpp>

#include "graphics/canvas.hpp"
#include "graphics_shaders.hpp"

namespace shadergen {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

std::vector<Pixel> painted(const auto& pixel_at) {
  std::vector<Pixel> pixels;
  for (int y = 0; y < int{kSide}; ++y) {
    for (int x = 0; x < int{kSide}; ++x) pixels.push_back(pixel_at(x, y));
  }
  return pixels;
}

Pixel pixel(int red, int green = 0, int blue = 0) {
  return {static_cast<std::uint8_t>(red), static_cast<std::uint8_t>(green),
          static_cast<std::uint8_t>(blue), 255};
}

// The corners land on (2, 4), (10, 4) and (2, 14) if y runs down, and no edge meets a pixel's
// centre.
template <typename Vertex, typename Placing>
std::vector<Pixel> draw_triangle(Kernel vertex_shader, Kernel fragment_shader, bool y_up) {
  const std::array<Vertex, 3> corners{{{.position = {0, 0}, .blue = 77, .uv = {0, 0}},
                                       {.position = {2, 0}, .blue = 1, .uv = {2, 0}},
                                       {.position = {0, 2.5}, .blue = 2, .uv = {0, 2.5}}}};
  const Placing placing{.scale = 0.5, .shift = {-0.75, -0.5}};
  return draw({vertex_shader, fragment_shader, bytes_of(corners), bytes_of(placing), y_up});
}

// A texel is two pixels wide, and the texture repeats.
Pixel triangle_at(int x, int y) {
  x -= 2;
  y -= 4;
  if (x < 0 || y < 0 || (x + 0.5) / 8 + (y + 0.5) / 10 > 1) return kBackground;
  const Pixel texel = kTexels[y / 2 % 2 * 2 + x / 2 % 2];
  return pixel(texel[0], texel[1], 77);
}

TEST(Draw, ATexturedTriangleFromGlsl) {
  namespace vert = drawn::textured_vert;
  EXPECT_EQ(
      (draw_triangle<vert::Vertex, vert::Placing>(vert::get(), drawn::textured_frag::get(), false)),
      painted(triangle_at));
}

TEST(Draw, ATexturedTriangleFromWgslWithYRunningUp) {
  namespace vert = drawn::web_place;
  EXPECT_EQ(
      (draw_triangle<vert::Vertex, vert::Placing>(vert::get(), drawn::web_shade::get(), true)),
      painted([](int x, int y) { return triangle_at(x, int{kSide} - 1 - y); }));
}

// Covers the canvas, anticlockwise. `body` is the fragment shader's, and sees `in`, `x` and `y`.
std::vector<Pixel> shade(const std::string& body,
                         const std::string& start = "alias Pair = vec2f;") {
  const std::string text = start + R"(
      struct Varyings {
        @builtin(position) position: vec4f,
        @location(0) @interpolate(linear) across: f32,
        @location(1) pair: Pair,
      }
      @vertex fn cover(@builtin(vertex_index) i: u32) -> Varyings {
        let corner = vec2f(vec2(i & 1, i >> 1)) * 2 - 1;
        // Each corner has another w, which `linear` must ignore.
        return Varyings(vec4(corner, 0.5, 1) * f32(i + 1), corner.x * 8 + 8, vec2(5, 9));
      }
      fn pixel(red: f32, green: f32, blue: f32) -> vec4f { return vec4(red, green, blue, 255) / 255; }
      @fragment fn paint(in: Varyings, @builtin(front_facing) front: bool,
                         @builtin(sample_mask) mask: u32) -> @location(0) vec4f {
        let x = u32(in.position.x);
        let y = u32(in.position.y);)" +
                           body + "}";
  const CompiledLibrary library = compile({.inputs = {"s.wgsl"}, .files = {{"s.wgsl", text}}});
  return draw({library.kernel("s_cover"), library.kernel("s_paint"), {}, bytes_of(kSide), true, 4});
}

TEST(Draw, WgslsBuiltInValuesMeanWhatTheyDoInWebGpu) {
  EXPECT_EQ(
      shade("return pixel(f32(x), f32(y), in.position.z * 100 + f32(front) * 2 + f32(mask));"),
      painted([](int x, int y) { return pixel(x, y, 53); }));
}

TEST(Draw, WgslInterpolatesAndDifferentiates) {
  EXPECT_EQ(shade("return pixel(in.across * 2, f32(in.pair.y), "
                  "dpdxFine(in.across) * 10 + dpdy(in.position.y) * 3 + fwidth(in.across));"),
            painted([](int x, int /*y*/) { return pixel(2 * x + 1, 9, 14); }));
}

TEST(Draw, WgslPassesHalvesBetweenStages) {
  if (skips_without(checked_device(), {"shaderFloat16"})) return;
  EXPECT_EQ(
      shade("return pixel(f32(in.pair.x), f32(in.pair.y), 0);", "enable f16; alias Pair = vec2h;"),
      painted([](int /*x*/, int /*y*/) { return pixel(5, 9); }));
}

TEST(Draw, ADiscardedFragmentStillServesItsNeighboursDerivatives) {
  EXPECT_EQ(shade("if x % 2 == 0 { discard; } return pixel(dpdx(in.across * 40), 0, 0);"),
            painted([](int x, int /*y*/) { return x % 2 == 0 ? kBackground : pixel(40); }));
}

TEST(Draw, DiscardWorksInAContinuingBlock) {
  EXPECT_EQ(
      shade("var i = 0u; loop { if i == 3 { break; } continuing { i++; if i == y { discard; } } }"
            "return pixel(f32(i), 0, 0);"),
      painted([](int /*x*/, int y) { return y >= 1 && y <= 3 ? kBackground : pixel(3); }));
}

TEST(Vertices, EachLocationHasAnAttributeThatPointsIntoTheStruct) {
  using drawn::layouts_vert::Vertex;
  constexpr auto kDescribed = describe_attributes<VkVertexInputAttributeDescription>(
      drawn::layouts_vert::kVertexAttributes, 2);
  EXPECT_THAT(kDescribed,
              ElementsAre(FieldsAre(0, 2, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Vertex, first)),
                          FieldsAre(1, 2, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, frame)),
                          FieldsAre(2, 2, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, frame) + 12),
                          FieldsAre(3, 2, VK_FORMAT_R64G64B64_SFLOAT, offsetof(Vertex, exact)),
                          FieldsAre(5, 2, VK_FORMAT_R32G32_SINT, offsetof(Vertex, pairs)),
                          FieldsAre(6, 2, VK_FORMAT_R32G32_SINT, offsetof(Vertex, pairs) + 8)));
  EXPECT_EQ(offsetof(Vertex, last), offsetof(Vertex, first) + 8);
  const Kernel shader = drawn::layouts_vert::get();
  EXPECT_EQ(shader->vertex_stride, sizeof(Vertex));
  EXPECT_TRUE(
      std::ranges::equal(shader->vertex_attributes.span(), drawn::layouts_vert::kVertexAttributes));
}

template <typename Typed>
constexpr bool kDispatches =
    requires(Commands commands, Typed kernel) { commands.dispatch(kernel, {}, Threads{1}); };
struct NoArguments {};
static_assert(kDispatches<TypedKernel<NoArguments>>);
static_assert(!kDispatches<decltype(drawn::textured_vert::get())>);
static_assert(!kDispatches<decltype(drawn::web_shade::get())>);

TEST(Dispatch, RefusesAnotherStageByName) {
  Device& device = checked_device();
  const Kernel shader = drawn::library().kernel("textured_frag");
  const auto refusal = HasSubstr("textured_frag is a shader of the fragment stage");
  EXPECT_THAT(device.why_unsupported(shader), refusal);
  EXPECT_THAT(refusal_of([&] { NamedArguments{shader}; }), refusal);
  EXPECT_THAT(refusal_of([&] { device.record().dispatch_call(shader, {}, Threads{1}); }), refusal);
}

}  // namespace
}  // namespace shadergen
