#include <gmock/gmock.h>

#include <random>

#include "base/text.hpp"
#include "compile/optimize/optimize.hpp"
#include "frontend/wgsl/ast/builtins.hpp"
#include "frontend/wgsl/ast/textures.hpp"
#include "frontend/wgsl/cases.hpp"
#include "frontend/wgsl/check/check.hpp"
#include "frontend/wgsl/validation.hpp"

namespace shadergen::tool::wgsl {
namespace {

static_assert(!std::is_constructible_v<CheckedProgram, Program>, "only check() makes one");

constexpr std::string_view kMark = "§";
constexpr std::string_view kRefusals[] = {"refused_syntax.cases", "refused_types.cases",
                                          "refused_behaviour.cases"};

TEST(WgslLanguage, AForbiddenProgramIsRefusedAtTheMarkWithItsMessage) {
  for (const std::string_view file : kRefusals) {
    for (const Case& refusal : read_cases(file)) {
      const Source source = program(replace_all(refusal.text, kMark, ""));
      try {
        compile(source, {});
        ADD_FAILURE() << refusal.where << " is accepted";
      } catch (const Error& error) {
        const Diagnostic& fault = error.diagnostics().front();
        EXPECT_EQ(fault.text, refusal.outcome) << refusal.where;
        EXPECT_EQ(fault.where, source.locate(program(refusal.text).text.find(kMark)))
            << refusal.where << '\n'
            << error.what();
      }
    }
  }
}

TEST(WgslLanguage, AValidProgramGivesAValidModuleUnderEachOption) {
  for (const Case& valid : read_cases("accepted.cases")) {
    for (const Options options : {Options{}, {.trusted = true}, {.debug_lines = true}}) {
      EXPECT_EQ(compile_valid(valid.text, options).entry_points.size(), 1U) << valid.where;
    }
  }
}

TEST(WgslLanguage, TheOptimiserTakesWhatAValidProgramGives) {
  for (const Case& valid : read_cases("accepted.cases")) {
    const std::vector<uint32_t> spirv = compile(program(valid.text), {}).entry_points.at(0).spirv;
    for (const Optimization level : {Optimization::tuned, Optimization::performance}) {
      EXPECT_EQ(optimize(spirv, {.optimization = level}).value().warning, "") << valid.where;
    }
  }
}

std::string texture_arguments(const Overload& overload, const TextureKind& kind) {
  const auto of = [&](std::string_view scalar) {
    const uint32_t width = kind.coordinates();
    return width == 1 ? fmt::format("{}()", scalar) : fmt::format("vec{}<{}>()", width, scalar);
  };
  const bool has_offset = !kind.is_cube() && kind.coordinates() > 1;
  const std::map<TypePattern, std::string> special = {
      {TypePattern::texture, "t"},
      {TypePattern::sampler, "s"},
      {TypePattern::comparison, "c"},
      {TypePattern::coord, of("f32")},
      {TypePattern::texel, of("u32")},
      {TypePattern::gradient, of("f32")},
      {TypePattern::vector, "vec4(1)"},
      {TypePattern::layer, kind.arrayed ? "1i" : ""},
      {TypePattern::offset, has_offset ? of("i32") : ""}};
  std::string text;
  for (const Parameter parameter :
       std::span{overload.signature.parameters}.first(overload.signature.count)) {
    const std::string argument =
        special.contains(parameter.role) ? special.at(parameter.role) : "1";
    if (!argument.empty()) text += argument + ",";
  }
  return text;
}

TEST(WgslLanguage, EveryTextureBuiltinCompilesForEveryTextureThatItTakes) {
  for (size_t i = 0; i < std::size(kTextureKinds); ++i) {
    const TextureKind& kind = kTextureKinds[i];
    std::string calls;
    for (const Overload& overload : overloads()) {
      if (!is_texture(overload.fn) || (overload.textures >> i & 1) == 0) continue;
      calls +=
          fmt::format("{}{}({});\n", overload.fn == Fn::texture_store ? "" : "_ = ", overload.name,
                      texture_arguments(overload, kind));
    }
    EXPECT_THAT(calls, testing::HasSubstr("textureDimensions"));
    const std::string_view parameters = kind.is(TextureClass::storage)   ? "<rg32float, read_write>"
                                        : kind.is(TextureClass::sampled) ? "<f32>"
                                                                         : "";
    compile_valid(
        fmt::format("@group(0) @binding(0) var t: {}{};"
                    "@group(0) @binding(1) var s: sampler;"
                    "@group(0) @binding(2) var c: sampler_comparison; @fragment fn f() {{ {} }}",
                    kind.name, parameters, calls));
  }
}

TEST(WgslLanguage, AChangedProgramIsRefusedOrGivesAValidModule) {
  std::vector<Case> seeds = read_cases("accepted.cases");
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 4000; ++round) {
    std::vector<std::string_view> words = split(seeds[random() % seeds.size()].text, " ");
    const std::string_view other = words[random() % words.size()];
    words[random() % words.size()] = other;
    std::string text;
    for (const std::string_view word : words) text.append(word).push_back(' ');
    try {
      for (const EntryPoint& entry : compile(program(text), {}).entry_points) {
        ASSERT_EQ(validation_fault(entry.spirv, true), "") << text;
        ++accepted;
      }
    } catch (const Error& error) {
      ASSERT_NE(error.diagnostics().front().where.line, 0U) << text;
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace shadergen::tool::wgsl
