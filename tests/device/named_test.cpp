// Kernels that are compiled at run time, and dispatched by the names in their interfaces.
#include <future>

#include "device/common.hpp"

namespace shadergen {
namespace {

using Named = DeviceTest;

TEST_F(Named, FieldsAreSetByPath) {
  if (skips_without_features_of(device, kernels::layouts::get())) return;
  const auto lamps = device.upload(std::vector<kernels::layouts::Light>(2));
  const auto narrow = device.upload(std::vector<kernels::layouts::Narrow>(1));
  const auto seen = poisoned<float>(device, 61);
  NamedArguments arguments(kernels::library().kernel("layouts"));
  arguments.bind("lamps", lamps).bind(2, narrow).bind("0.3", seen);
  arguments.set("a", {1, 2, 3, 4, 5, 6}).set("params.b", 7).set("m[1][2]", 13.0);
  arguments.set("scene.lights[1].size", {33, 34})
      .set("rows", {35, 36, 37, 0, 0, 40})
      .set("rows[1][0]", 38);
  device.record().dispatch(arguments.set("push.first", -58), Groups{1}).submit();
  std::vector<float> expected(61);
  for (const int n : {1, 2, 3, 4, 5, 6, 7, 13, 33, 34, 35, 36, 37, 38, 40})
    expected[n - 1] = static_cast<float>(n);
  expected[57] = -58;
  EXPECT_EQ(device.download(seen), expected);
  EXPECT_THAT(arguments.unset_fields(), ElementsAre("second", "m", "f", "flag", "scene"));

  const std::pair<std::function<void()>, std::string> cases[] = {
      {[&] { arguments.set("bb", 1); },
       "layouts has no field 'bb'; there are: first, second, a, b,"},
      {[&] { arguments.set("f[4]", 1); }, "has no field 'f[4]'"},
      {[&] { arguments.set("second", 1); }, "'second' takes 3 values, and was given 1"},
      {[&] { arguments.set("b", -1); }, "'b' is u32, which cannot hold -1"},
      {[&] { arguments.set("first", 1.5); }, "cannot hold 1.5"},
      {[&] { arguments.set("first", 1U << 31); }, "cannot hold 2147483648"},
      {[&] { arguments.set("f[0]", 1e60); }, "'f[0]' is f32, which cannot hold"},
      {[&] { arguments.bind("lamp", lamps); },
       "no binding 'lamp'; there are: params, lamps, narrow, seen"},
  };
  for (const auto& [action, text] : cases) EXPECT_THAT(refusal_of(action), HasSubstr(text));
}

TEST_F(Named, ANameInSeveralBlocksTakesItsBlocksName) {
  const auto library = glsl(R"(
    layout(binding = 0) uniform A { int n; int m; } a;
    layout(binding = 1) buffer Y { ivec3 y; };
    layout(push_constant) uniform P { int n; } p;
    layout(constant_id = 0) const int n = 0;
    void main() { y = ivec3(a.n, p.n, n); })");
  const auto y = poisoned<int32_t>(device, 3);
  NamedArguments arguments(library.kernel());
  EXPECT_EQ(refusal_of([&] { arguments.set("n", 1); }),
            "k has several fields 'n'; there are: spec.n, push.n, a.n");
  EXPECT_THAT(arguments.set("m", 0).unset_fields(), ElementsAre("a.n"));
  arguments.bind("y", y).set("a", {1, 0}).set("push.n", 2).set("spec.n", 3);
  device.record().dispatch(arguments, Groups{1}).submit();
  EXPECT_THAT(device.download(y), ElementsAre(1, 2, 3));
}

TEST_F(Named, D19ABindingNeedsTheLargestBlockThatTheCodeUses) {
  const auto y = poisoned<float>(device, 1);
  const auto small = device.upload(counting<float>(1, 1));
  const auto large = device.upload(counting<float>(16, 1));
  for (const std::string kind : {"#define KIND uniform\n", "#define KIND buffer\n"}) {
    const auto library = glsl(kind +
                              "layout(binding = 0) KIND A { float first; } a;"
                              "layout(binding = 0) KIND B { vec4 rows[4]; } b;"
                              "layout(binding = 0) KIND C { vec4 unused[99]; } c;"
                              "layout(binding = 1) buffer Y { float y; };"
                              "void main() { y = a.first + b.rows[3].w; }");
    NamedArguments arguments(library.kernel());
    arguments.bind("y", y).bind("a", small);
    EXPECT_THAT(refusal_of([&] { device.record().dispatch(arguments, Groups{1}); }),
                HasSubstr("needs 64 bytes, and was given 4"));
    device.record().dispatch(arguments.bind("a", large), Groups{1}).submit();
    EXPECT_THAT(device.download(y), ElementsAre(17));
  }
}

TEST_F(Named, D19AnAliasThatAConstantSizesCountsToo) {
  const auto library = glsl(R"(
    layout(constant_id = 0) const int N = 1;
    layout(binding = 0) buffer A { float a[]; };
    layout(binding = 0) buffer B { float b[N]; };
    void main() { a[0] = b[N - 1]; })");
  NamedArguments arguments(library.kernel());
  arguments.bind("a", poisoned<float>(device, 2)).set("N", 3);
  EXPECT_THAT(refusal_of([&] { device.record().dispatch(arguments, Groups{1}); }),
              HasSubstr("needs 12 bytes, and was given 8"));
}

TEST_F(Named, D20AnArrayLengthThatNoDriverCanTakeIsRefused) {
  const auto refusal = [&](const CompiledLibrary& library, int n) {
    NamedArguments arguments(library.kernel());
    return refusal_of(
        [&] { device.prepare(library.kernel(), arguments.set("N", n).call().constants); });
  };
  const std::string start =
      "layout(constant_id = 0) const int N = 2; const int L = N * (N - 1);"
      "layout(binding = 0) buffer Y { int y; };";
  for (const char* rest :
       {"shared int t[L]; void main() { t[y] = 1; y = t[y + 1]; }",
        "int t[L]; void main() { t[y] = 1; y = t[y + 1]; }",
        "void main() { int t[2][L]; t[1][y] = 1; y = t[1][y + 1]; }",
        "layout(binding = 1) uniform U { int t[L]; }; void main() { y = t[y]; }",
        "layout(binding = 1) buffer B { int t[L]; }; void main() { y = t[y]; }",
        "layout(push_constant) uniform P { int t[L]; }; void main() { y = t[y]; }"}) {
    const auto library = glsl(start + rest);
    EXPECT_TRUE(device.supports(library.kernel())) << rest;
    EXPECT_EQ(refusal(library, 1), "k has an array whose length is 0 with N = 1") << rest;
    EXPECT_THAT(refusal(library, 50'000), HasSubstr("length is negative or overflows")) << rest;
    EXPECT_THAT(refusal(library, 65'537), HasSubstr("length overflows with N = 65537")) << rest;
    EXPECT_THAT(refusal(library, 40'000), HasSubstr(" bytes")) << rest;
  }
  const auto by_default =
      glsl(start + "shared int t[L - 2]; void main() { t[y] = 1; y = t[y + 1]; }");
  EXPECT_THAT(device.why_unsupported(by_default.kernel()), HasSubstr("length is 0 with N = 2"));

  const auto wgsl = compile({.inputs = {"k.wgsl"}, .files = {{"k.wgsl", R"(
    override N: i32;
    var<workgroup> t: array<u32, N>;
    @group(0) @binding(0) var<storage, read_write> y: u32;
    @compute @workgroup_size(1) fn rows() { y = t[y]; })"}}});
  EXPECT_EQ(wgsl.kernel()->source_entry_point.view(), "rows");
  EXPECT_TRUE(device.supports(wgsl.kernel()));
  EXPECT_EQ(refusal(wgsl, 0), "k has an array whose length is 0 with N = 0");
  EXPECT_THAT(refusal(wgsl, -1), HasSubstr("is negative or overflows with N = -1"));
}

TEST_F(Named, ASeparateSamplerMustSuitTheImageThatItReads) {
  const auto library = glsl(R"(
    layout(binding = 0) uniform utexture2D counts;
    layout(binding = 1) uniform texture2D picture;
    layout(binding = 2) uniform sampler soft;
    layout(binding = 3) uniform sampler hard;
    layout(binding = 4) buffer Y { float y; };
    void main() {
      y = textureLod(usampler2D(counts, hard), vec2(0), 0).x + textureLod(sampler2D(picture, soft), vec2(0), 0).x;
    })");
  const Image counts = device.image({Format::r32ui, ImageShape::d2, {1, 1}});
  const Image picture = device.image({Format::r16f, ImageShape::d2, {1, 1}});
  const Sampler linear = device.sampler({VK_FILTER_LINEAR});
  NamedArguments arguments(library.kernel());
  arguments.bind("counts", counts).bind("picture", picture).bind("y", poisoned<float>(device, 1));
  device.record().dispatch(arguments.bind("soft", linear).bind("hard", device.sampler()),
                           Groups{1});
  EXPECT_THAT(
      refusal_of([&] { device.record().dispatch(arguments.bind("hard", linear), Groups{1}); }),
      HasSubstr("through the linear sampler 'hard', and the device cannot filter r32ui"));
}

TEST_F(Named, SetsListsSamplersAndTexelBuffersBind) {
  const auto library = glsl(R"(
    layout(set = 0, binding = 0) uniform texture2D picture;
    layout(set = 0, binding = 1) uniform sampler how;
    layout(set = 2, binding = 0) buffer Part { float value; } parts[2];
    layout(set = 2, binding = 1) uniform samplerBuffer texels;
    layout(set = 2, binding = 2, r32f) uniform imageBuffer y;
    void main() {
      imageStore(y, 0, textureLod(sampler2D(picture, how), vec2(0.5), 0));
      imageStore(y, 1, vec4(parts[0].value - parts[1].value + texelFetch(texels, 1).y));
    })");
  const Image picture = device.image({Format::r16f, ImageShape::d2, {2, 1}});
  device.upload(std::vector<Half>{2.0F, 4.0F}, picture);
  const auto numbers = device.upload(counting<float>(128, 100));
  const Resource parts[] = {numbers.slice(64, 1), numbers.slice(0, 1)};
  const auto y = poisoned<float>(device, 2);
  NamedArguments arguments(library.kernel());
  arguments.bind("picture", picture).bind("how", device.sampler({VK_FILTER_LINEAR})).bind("y", y);
  arguments.bind("texels", numbers.texels(Format::rg32f)).bind("parts", parts[0]);
  EXPECT_THAT(refusal_of([&] { device.record().dispatch(arguments, Groups{1}); }),
              HasSubstr("a list of 2"));
  device.record().dispatch(arguments.bind("parts", list_of(parts)), Groups{1}).submit();
  EXPECT_THAT(device.download(y), ElementsAre(3, 64 + 103));
}

TEST_F(Named, ABufferIsReachedByItsAddress) {
  const auto library = glsl(R"(
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference, buffer_reference_align = 4) buffer Cell { uint value; };
    layout(push_constant) uniform P { Cell cell; };
    void main() { cell.value *= 10; })");
  if (skips_without_features_of(device, library.kernel())) return;
  const auto values = device.upload(std::vector<uint32_t>{1, 2});
  NamedArguments arguments(library.kernel());
  Commands commands = device.record();
  increment(commands, values)
      .dispatch(arguments.set("cell", values.slice(1, 1).address()), Groups{1});
  increment(commands, values).dispatch(arguments, Groups{1}, {});
  increment(commands, values).submit();
  EXPECT_EQ(commands.barrier_count(), 4);
  EXPECT_THAT(device.download(values), ElementsAre(4, 311));
}

TEST(Compiler, TwoThreadsCompileAtOnce) {
  const auto width_of = [](uint32_t width) {
    const auto library =
        glsl("layout(local_size_x = " + std::to_string(width) + ") in; void main() {}");
    return library.kernel()->steps[library.kernel()->workgroup_size[0]].a;
  };
  for (uint32_t width = 1; width < 10; ++width) {
    auto other = std::async(std::launch::async, width_of, width + 10);
    EXPECT_EQ(width_of(width), width);
    EXPECT_EQ(other.get(), width + 10);
  }
}

TEST_F(Named, ATemplateIsSpecialisedToShapesKnownAtRunTime) {
  const auto x = device.upload(counting<float>(6));
  const auto y = poisoned<float>(device, 2);
  Commands commands = device.record();
  {
    const auto library = compile({.inputs = {"sum.wgsl"},
                                  .files = {{"sum.wgsl", R"(
      override gain: f32;
      @group(0) @binding(0) var<storage, read> x: array<f32>;
      @group(0) @binding(1) var<storage, read_write> y: array<f32>;
      @compute @workgroup_size({{ shape[0] }})
      fn main(@builtin(local_invocation_index) row: u32) {
        y[row] = gain * (0 {% for i in range(end=shape[1]) %} + x[row * {{ shape[1] }} + {{ i }}] {% endfor %});
      })"}},
                                  .params = {{"shape", "[2, 3]"}}});
    NamedArguments arguments(library.kernel());
    arguments.bind("x", x).bind("y", y);
    EXPECT_EQ(refusal_of([&] { commands.dispatch(arguments, Groups{1}); }),
              "sum: the constant 'gain' has no default, and was not set");
    commands.dispatch(arguments.set("gain", 2), Groups{1});
  }
  commands.submit();
  EXPECT_THAT(device.download(y), ElementsAre(6, 24));
  EXPECT_THAT(refusal_of([] { glsl("\nvoid main() { oops; }"); }), HasSubstr("k.comp:3"));
}

TEST_F(Named, WhatIsBoundStaysAlive) {
  const auto library = glsl(R"(
    layout(binding = 0) buffer Part { float value; } parts[2];
    layout(binding = 1) uniform sampler2D picture;
    layout(binding = 2) buffer Y { float y; };
    void main() { y = parts[0].value + parts[1].value + texelFetch(picture, ivec2(0), 0).x; })");
  const auto y = poisoned<float>(device, 1);
  NamedArguments arguments(library.kernel());
  {
    const auto ones = device.upload(std::array{1.0F});
    const auto tens = device.upload(std::array{20.0F});
    const Image picture = device.image({Format::r32f});
    device.upload(std::array{300.0F}, picture);
    arguments.bind("parts", list_of(std::vector<Resource>{ones, tens})).bind("picture", picture);
  }
  const auto successor = device.upload(std::array{-1.0F});
  device.record().dispatch(arguments.bind("y", y), Groups{1}).submit();
  EXPECT_THAT(device.download(y), ElementsAre(321));
}

TEST_F(Named, ABlockGrowsAndShrinksWithTheConstantThatSizesIt) {
  const auto library = glsl(R"(
    layout(constant_id = 0) const int N = 2;
    layout(binding = 0) uniform U { float first; vec4 rows[N]; } u;
    layout(binding = 1) buffer Y { float y[N]; };
    layout(push_constant) uniform P { float p[N]; };
    void main() { for (int i = 0; i < N; ++i) y[i] = u.rows[i].x + p[i]; })");
  const auto run = [&](int n, std::size_t rows, std::size_t pushed, std::size_t outputs) {
    const auto y = poisoned<float>(device, outputs);
    NamedArguments arguments(library.kernel());
    arguments.bind("u", device.upload(counting<float>(4 + 4 * rows))).bind("y", y).set("N", n);
    arguments.push(std::as_bytes(std::span<const float>(counting<float>(pushed, 100))));
    device.record().dispatch(arguments, Groups{1}).submit();
    return device.download(y);
  };
  EXPECT_THAT(run(4, 4, 4, 4), ElementsAre(104, 109, 114, 119));
  EXPECT_THAT(run(1, 1, 1, 1), ElementsAre(104));
  EXPECT_THAT(refusal_of([&] { run(4, 3, 4, 4); }), HasSubstr("'u' (uniform buffer) needs 80"));
  EXPECT_THAT(refusal_of([&] { run(4, 4, 3, 4); }), HasSubstr("push constants take 16 bytes"));
  EXPECT_THAT(refusal_of([&] { run(4, 4, 4, 3); }), HasSubstr("'y' (storage buffer) needs 16"));
  EXPECT_THAT(refusal_of([&] { run(2000, 1, 1, 1); }), HasSubstr("8000 bytes of push constants"));
}

TEST_F(Named, AConstantMayNotGrowAnArrayOverWhatFollowsIt) {
  for (const std::string members :
       {"float y[N]; layout(offset = 12) float after;", "float y[3]; Row rows[2];"}) {
    const auto library = glsl(
        "layout(constant_id = 0) const int N = 2; struct Row { vec4 v; float x[N]; };"
        "layout(binding = 0) buffer Y {" +
        members + "}; void main() { y[0] = N; }");
    const auto y = poisoned<float>(device, 64);
    NamedArguments arguments(library.kernel());
    device.record().dispatch(arguments.bind("Y", y).set("N", 3), Groups{1}).submit();
    EXPECT_EQ(device.download(y)[0], 3);
    EXPECT_THAT(refusal_of([&] { device.record().dispatch(arguments.set("N", 5), Groups{1}); }),
                HasSubstr("grows an array over what follows it"));
  }
}

}  // namespace
}  // namespace shadergen
