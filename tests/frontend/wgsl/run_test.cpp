#include <gmock/gmock.h>

#include <bit>
#include <numeric>
#include <random>

#include "base/text.hpp"
#include "frontend/wgsl/ast/builtins.hpp"
#include "frontend/wgsl/cases.hpp"
#include "frontend/wgsl/loaded.hpp"
#include "support/device.hpp"

namespace shadergen::tool::wgsl {
namespace {

using Output = std::vector<uint32_t>;

// A constant passed through i(), u() or f() is known only on the device.
constexpr std::string_view kPrelude = R"(
struct Io { zero: u32, count: u32, words: array<u32> }
@group(0) @binding(0) var<storage, read_write> io: Io;
fn u(x: u32) -> u32 { return x + io.zero; }
fn i(x: i32) -> i32 { return x + i32(io.zero); }
fn f(x: f32) -> f32 { return bitcast<f32>(u(bitcast<u32>(x))); }
fn put(x: u32) { io.words[io.count] = x; io.count++; }
fn puti(x: i32) { put(u32(x)); }
fn putf(x: f32) { put(bitcast<u32>(x)); }
)";

Output words_of(std::string_view numbers) {
  Output words;
  for (const std::string_view piece : split(numbers, " ")) {
    const std::string number(piece);
    words.push_back(number.find('.') != std::string::npos
                        ? std::bit_cast<uint32_t>(std::stof(number))
                        : static_cast<uint32_t>(std::stoll(number)));
  }
  return words;
}

class WgslRun : public DeviceTest {
 protected:
  // What one workgroup puts out.
  Output run(std::string_view text, const std::function<void(NamedArguments&)>& prepare = {},
             Optimization level = Optimization::tuned) {
    const Loaded loaded(compile_valid(fmt::format("{}{}", text, kPrelude)).entry_points.at(0),
                        level);
    EXPECT_EQ(loaded.optimiser_failure(), "");
    const auto io = device.upload(Output(257));
    NamedArguments arguments(loaded.kernel());
    arguments.bind("io", io.as<std::byte>());
    if (prepare) prepare(arguments);
    device.record().dispatch(arguments, Groups{1}).submit();
    const Output all = device.download(io);
    return {all.begin() + 2, all.begin() + 2 + std::min(all[1], 255U)};
  }
};

TEST_F(WgslRun, EachCaseGivesItsWordsWithAndWithoutTheOptimiser) {
  std::vector<float> counting(256);
  std::iota(counting.begin(), counting.end(), 0.0F);
  for (const Case& example : read_cases("run.cases")) {
    const bool has_f16 = example.text.find("enable f16") != std::string::npos;
    if (has_f16 && skips_without(device, {"shaderFloat16"})) continue;
    for (const Optimization level : {Optimization::none, Optimization::tuned}) {
      const auto floats = device.upload(counting);
      const auto bind = [&](NamedArguments& arguments) {
        if (arguments.kernel()->bindings.size() > 1) arguments.bind(1, floats.as<std::byte>());
      };
      EXPECT_EQ(run(example.text, bind, level), words_of(example.outcome)) << example.where;
    }
  }
}

TEST_F(WgslRun, AnOverrideFollowsThoseThatItDependsOnUnlessItIsSet) {
  constexpr std::string_view kText = R"(
      override n = 2u; override twice = 2 * n; override root = sqrt(f32(twice));
      override large = root > 3; var<private> start = vec2(root, 1);
      var<workgroup> w: array<atomic<u32>, twice + 1>;
      @compute @workgroup_size(twice) fn main(@builtin(local_invocation_index) me: u32) {
        atomicAdd(&w[u(999)], 1);
        workgroupBarrier();
        if me == 0 { put(atomicLoad(&w[twice])); putf(start.x); put(u32(large)); }
      })";
  EXPECT_EQ(run(kText), words_of("4 2.0 0"));
  EXPECT_EQ(run(kText, [](auto& a) { a.set("n", 8); }), words_of("16 4.0 1"));
  EXPECT_EQ(run(kText, [](auto& a) { a.set("n", 8).set("twice", 4); }), words_of("4 2.0 0"));
  EXPECT_EQ(run(kText, [](auto& a) { a.set("root", 5).set("large", 0); }), words_of("4 5.0 0"));
}

TEST_F(WgslRun, ASizeCanComeFromVectorsAndTablesOfOverrides) {
  constexpr std::string_view kText = R"(
      override n = 2; override level = 1u; const tiles = array(3u, 5, 7);
      override width = dot(vec3u(vec3(vec2(n, 1).yx, 3) * -2 / abs(vec3(1, -n / n, 1)) * -1), vec3(1, 2, 0))
                       + u32(all(vec2(n) > vec2(1, 3))) + 2 * u32(any(vec2(n) > vec2(3, 9)));
      var<workgroup> w: buffer<4 * array(tiles[level], 1)[0]>;
      var<workgroup> threads: atomic<u32>;
      @compute @workgroup_size(width, vec2(1u, 2)[n / 4])
      fn main(@builtin(local_invocation_index) me: u32) {
        atomicAdd(&threads, 1);
        workgroupBarrier();
        if me == 0 { put(atomicLoad(&threads)); put(bufferLength(&w) / 4); }
      })";
  EXPECT_EQ(run(kText), words_of("10 5"));
  EXPECT_EQ(run(kText, [](auto& a) { a.set("n", 4).set("level", 0); }), words_of("42 3"));
  EXPECT_EQ(run(kText, [](auto& a) { a.set("level", 9); }), words_of("10 7"));
}

TEST_F(WgslRun, WhatAKernelWouldMisreadIsRefused) {
  constexpr std::string_view kText = "override a = 1u; override b = a + 1; MAIN() { put(b); }";
  const auto refused = [](const char* part) {
    return testing::ThrowsMessage<shadergen::Error>(testing::HasSubstr(part));
  };
  EXPECT_EQ(run(kText), words_of("2"));
  EXPECT_THAT([&] { run(kText, [](auto& a) { a.set("b", 0xFEDCBA98); }); },
              refused("'b' cannot have this one value"));
  const auto no_element = device.upload(Output(2));
  EXPECT_THAT(
      [&] { run(kText, [&](NamedArguments& a) { a.bind("io", no_element.as<std::byte>()); }); },
      refused("needs 12 bytes, and was given 8"));
}

TEST_F(WgslRun, AHalfOverrideFollowsAnotherUnlessItIsSet) {
  if (skips_without(device, {"shaderFloat16"})) return;
  constexpr std::string_view kText =
      "enable f16; override a = 1.5h; override b = a * 2; MAIN() { putf(f32(b)); }";
  EXPECT_EQ(run(kText), words_of("3.0"));
  EXPECT_EQ(run(kText, [](auto& a) { a.set("b", -62752); }), words_of("-62752.0"));
}

TEST_F(WgslRun, TexelsAreReadClampedWrittenOnlyInBoundsAndSampled) {
  constexpr std::string_view kText = R"(
      @group(0) @binding(1) var source: texture_2d<f32>;
      @group(0) @binding(2) var nearest: sampler;
      @group(0) @binding(3) var result: texture_storage_2d_array<r32float, write>;
      MAIN() {
        put(textureDimensions(source, u(7)).x); put(textureNumLayers(result));
        putf(textureLoad(source, vec2(i(1), 9), u(3)).x);
        putf(textureSampleLevel(source, nearest, vec2(f(0.1), 0.9), 0, vec2(2, 0)).x);
        putf(textureGather(0, source, nearest, vec2(f(0.3), 0.5)).z);
        textureStore(result, vec2(u(0)), 1, vec4(8));
        textureStore(result, vec2(u(0)), u(2), vec4(9));
      })";
  const Image source = device.image({Format::r32f, ImageShape::d2, {3, 2}});
  const Image result = device.image({Format::r32f, ImageShape::d2_array, {1, 1, 2}});
  device.upload(std::vector<float>{1, 2, 3, 4, 5, 6}, source);
  device.upload(std::vector<float>{-1, -1}, result);
  const auto bind = [&](NamedArguments& arguments) {
    arguments.bind(1, source).bind(2, device.sampler()).bind(3, result);
  };
  EXPECT_EQ(run(kText, bind), words_of("3 2 5.0 6.0 2.0"));
  EXPECT_THAT(device.download<float>(result), testing::ElementsAre(-1, 8));
}

// A call of an overload on random arguments, each number within "f(...)" or the like.
std::string random_call(const Overload& overload, Scalar scalar, std::mt19937& random) {
  const auto numbers = [&](Scalar of, uint32_t count) {
    std::string text;
    for (uint32_t k = 0; k < count; ++k) {
      const auto n = static_cast<int32_t>(random()) >> (random() % 32);
      text += of == Scalar::f32
                  ? fmt::format("#f({}),", (static_cast<int>(random() % 160) - 60) / 32.0 + 0.01)
              : of == Scalar::i32 ? fmt::format("#i({}),", n)
              : of == Scalar::u32 ? fmt::format("#u({}),", static_cast<uint32_t>(n))
                                  : fmt::format("#u({}) == 0,", random() % 2);
    }
    return text;
  };
  const auto vector = [&](Scalar of, uint32_t width) {
    return width == 1 ? numbers(of, 1) : fmt::format("vec{}({}),", width, numbers(of, width));
  };
  std::string text;
  for (uint32_t k = 0; k < overload.signature.count; ++k) {
    const auto [role, fixed, width] = overload.signature.parameters[k];
    text += role == TypePattern::fixed       ? vector(fixed, width)
            : role == TypePattern::scalar    ? vector(scalar, 1)
            : role == TypePattern::condition ? vector(Scalar::boolean, 3)
            : role == TypePattern::exponent  ? "vec3(#i(-3), 0, 5),"
            : role == TypePattern::matrix || role == TypePattern::square
                ? fmt::format("mat3x3({}),", numbers(scalar, 9))
                : vector(scalar, width != 0 ? width : 3);
  }
  const TypePattern result = overload.signature.result.role;
  return fmt::format("{}({}){}", overload.name, text,
                     result == TypePattern::matrix                                 ? "[1]"
                     : result == TypePattern::frexp || result == TypePattern::modf ? ".fract"
                                                                                   : "");
}

// Statements that put out a call's result twice, as a constant and from the device. Empty if
// WGSL refuses every try as outside the builtin's domain.
std::string both_ways(const Overload& overload, Scalar scalar, std::mt19937& random) {
  const Parameter result = overload.signature.result;
  const bool real = (result.role == TypePattern::fixed ? result.scalar : scalar) == Scalar::f32;
  const std::string_view widen = result.role == TypePattern::fixed && result.width == 2    ? ".xyxy"
                                 : result.role == TypePattern::scalar || result.width == 1 ? ""
                                 : result.width == 4                                       ? ".xyzw"
                                                     : ".xyzx";
  for (int attempt = 0; attempt < 500; ++attempt) {
    const std::string call = random_call(overload, scalar, random) + std::string(widen);
    std::string constant = call;
    for (const auto& [from, to] : {std::pair{"#f", "f32"}, {"#i", "i32"}, {"#u", "u32"}}) {
      constant = replace_all(constant, from, to);
    }
    try {
      compile(program(fmt::format("const c = {};", constant)), {});
      return fmt::format("{0}(vec4({1}))); {0}(vec4({2})));\n",
                         real ? "reals(vec4f" : "words(vec4u", constant,
                         replace_all(call, "#", ""));
    } catch (const Error&) {
      continue;
    }
  }
  return "";
}

TEST_F(WgslRun, EveryBuiltinGivesOnTheDeviceWhatItGivesAsAConstant) {
  std::mt19937 random(1);
  for (const Overload& overload : overloads()) {
    if (!is_const(overload.fn) || overload.fn == Fn::bitcast) continue;
    std::string body;
    size_t calls = 0;
    for (const Scalar scalar : {Scalar::f32, Scalar::i32, Scalar::u32, Scalar::boolean}) {
      const uint32_t allowed = overload.scalars != 0 ? overload.scalars : 1U << 2;
      for (int k = 0; k < 3 && (allowed >> static_cast<int>(scalar) & 1) != 0; ++k, ++calls) {
        body += both_ways(overload, scalar, random);
      }
    }
    const Output out = run(fmt::format(R"(MAIN() {{ {} }}
        fn reals(v: vec4f) {{ put(1); for (var k = 0; k < 4; k++) {{ putf(v[k]); }} }}
        fn words(v: vec4u) {{ put(0); for (var k = 0; k < 4; k++) {{ put(v[k]); }} }})",
                                       body));
    ASSERT_EQ(out.size(), 10 * calls) << overload.name;
    for (size_t at = 0; at < out.size(); at += 10) {
      for (size_t k = at + 1; k < at + 5; ++k) {
        const auto constant = std::bit_cast<float>(out[k]);
        if (out[at] == 0) {
          EXPECT_EQ(out[k + 5], out[k]) << body;
        } else {
          EXPECT_NEAR(std::bit_cast<float>(out[k + 5]), constant, 1e-3 * (1 + std::abs(constant)))
              << body;
        }
      }
    }
  }
}

}  // namespace
}  // namespace shadergen::tool::wgsl
