#include "base/text.hpp"
#include "builder/fixture.hpp"
#include "support/regex.hpp"

namespace shadergen::tool {
namespace {

using Discovery = Build;

constexpr std::string_view kTwoEntries =
    "@group(0) @binding(0) var<storage, read_write> y: array<f32>;\n"
    "@compute @workgroup_size(1) fn up() { y[0] += 1; }\n"
    "@compute @workgroup_size(1) fn down() { y[0] -= 1; }\n";

TEST_F(Discovery, AFolderOfShadersNeedsNoSpec) {
  write("a.comp", glsl("y[0] = f();", "#include \"lib/f.glsl\""));
  write("lib/f.glsl", "float f() { return 1; }");
  write("unused.glslh", "not a shader");
  write("deep/step.wgsl", kTwoEntries);
  write(".hidden/b.comp", "not a shader");
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("a", "step_down", "step_up"));
}

TEST_F(Discovery, ADoubledSlashDoesNotHideAnInputFromItsSpec) {
  const fs::path spec = scratch.write("specs/a.yaml", "a: {source: conv/k.glsl}");
  scratch.write("conv/k.glsl", glsl("y[0] = 1;"));
  request.inputs = {spec, scratch / "conv//k.glsl"};
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("a"));
}

TEST_F(Discovery, OnlyKeepsTheKernelsThatMatch) {
  write("s.yaml", "k: {forall: {N: [1, 2, 30]}}\nbroken:");
  write("k.glsl", glsl("y[0] = ${N};"));
  write("broken.glsl", glsl("${absent}"));
  write("step.wgsl", kTwoEntries);
  request.only = {"k_?"};
  request.only_files = {scratch.write("wanted.txt", "\xEF\xBB\xBF# for one model\r\nstep_up\r\n")};
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("k_1", "k_2", "step_up"));
  request.only = {"k_31"};
  EXPECT_THAT(build(), HasSubstr("no kernel is named 'k_31'; did you mean"));
}

TEST_F(Discovery, HeadersAreTemplatesWithTheVariantsParameters) {
  write("s.yaml", "k: {forall: {N: [1, 2]}}");
  write("k.glsl", glsl("y[0] = VALUE;", "#include \"n.glslh\""));
  write("n.glslh", "#define VALUE ${N}");
  ASSERT_EQ(build(), "");
  EXPECT_NE(scratch.read("out/spv/k_1.spv"), scratch.read("out/spv/k_2.spv"));
  EXPECT_THAT(scratch.read("out/source/k_2.glsl"), HasSubstr("#define VALUE 2"));
}

TEST_F(Discovery, PlainShadersGetMacros) {
  write("s.yaml", "k: {defines: [WIDE], forall: {WIDE: [false, true]}}");
  write("k.glsl", glsl("#ifdef WIDE\ny[0] = SIZE;\n#endif"));
  EXPECT_THAT(build(), ContainsRegex("in/k.glsl:6:8: error: 'SIZE'.*in variant k_True"));
  request.definitions = {parse_definition("SIZE=(1 + 2)")};
  EXPECT_EQ(build(), "");
}

TEST_F(Discovery, FilesAsPeopleSaveThemGiveTheSameKernels) {
  const std::map<std::string, std::string> clean{
      {"s.yaml", "# café\nk:\n  forall:\n    N: [1]\n"},
      {"k.glsl", glsl("$if N:\n  y[0] = TWO(${N}); // naïve", "#include \"h.h\"")},
      {"h.h", "#define TWO(x) \\\n  (2 * x)\n"},
      {"p.comp", glsl("y[0] = ONE;", "#define ONE \\\n 1")},
      {"step.wgsl", "// é\n" + std::string(kTwoEntries)}};
  const std::vector<std::string (*)(const std::string&)> ways{
      [](const std::string& text) { return text; },
      [](const std::string& text) { return replace_all(text, "\n", "\r\n"); },
      [](const std::string& text) { return "\xEF\xBB\xBF" + text; },
      [](const std::string& text) { return text.substr(0, text.size() - 1); },
      [](const std::string& text) { return replace_all(text, "é", "\xE9"); }};
  Files first;
  for (const auto save : ways) {
    for (const auto& [name, text] : clean) write(name, save(text));
    ASSERT_EQ(build(), "");
    if (first.empty()) first = files_under("out/spv");
    EXPECT_EQ(files_under("out/spv"), first);
  }
  write("s.yaml", std::string("\xFF\xFEk\0:\0", 6));
  EXPECT_THAT(build(), HasSubstr("UTF-16"));
}

TEST_F(Discovery, OutputsInsideTheInputAreNotInput) {
  write("k.comp", glsl(""));
  options.destination.folder = "in/gen";
  ASSERT_EQ(build(), "");
  write("k.comp", glsl("y[0] = 1;"));
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("k"));
}

TEST_F(Discovery, LeavesOutWhatTheCompilerLacksWithOneNotice) {
  write("s.yaml",
        "k: {requires: [GL_EXT_of_the_future], forall: {N: [1, 2]}}\n"
        "here: {source: k.glsl, requires: [GL_EXT_shader_16bit_storage]}");
  write("k.glsl", glsl(""));
  EXPECT_THAT(build(), MatchesRegex("shadergen: note: left out 2 variants for lack of "
                                    "GL_EXT_of_the_future in shaderc [^\n]*\n"));
  EXPECT_THAT(kernels(), ElementsAre("here"));
}

TEST_F(Discovery, OptimizeTakesThePlaceOfTheCommandLinesLevel) {
  write("k.glsl", glsl("float a = 2; y[0] = a * 3;"));
  std::map<std::string, std::string> at;
  for (const char* level : {"0", "2"}) {
    request.compile.optimization = parse_optimization(level);
    ASSERT_EQ(build(), "");
    at[level] = scratch.read("out/spv/k.spv");
  }
  ASSERT_NE(at["0"], at["2"]);
  request.compile.optimization = parse_optimization("1");
  write("s.yaml", "k: {optimize: 2, variants: [k, {NAME: slow, optimize: 0}]}");
  ASSERT_EQ(build(), "");
  EXPECT_EQ(scratch.read("out/spv/k.spv"), at["2"]);
  EXPECT_EQ(scratch.read("out/spv/slow.spv"), at["0"]);
}

TEST_F(Discovery, D15_OnlyARealIncludeMakesAShaderAHeader) {
  write("old.comp", glsl(""));
  write("step.wgsl", kTwoEntries);
  write("a.comp",
        glsl("", "/*\n#include \"old.comp\"\n*/\n#if 0\n#include \"../in/old.comp\"\n#endif"));
  write("lib/b.comp", glsl("", "#include \"old.comp\""));
  write("lib/old.comp", "void old_main() {}");
  write("lib/c.wgsl", "{% include 'step.wgsl' %}@compute @workgroup_size(1) fn main() {}");
  write("lib/step.wgsl", "");
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("a", "b", "c", "old", "step_down", "step_up"));
}

TEST_F(Discovery, D15_AShaderOnTheCommandLineIsBuiltThoughAnotherIncludesIt) {
  write("base.wgsl", "{% include 'part.wgsl' %}@compute @workgroup_size(1) fn main() {}");
  write("part.wgsl", "const n = {{ 1 }};");
  write("wrap.wgsl", "{% include 'base.wgsl' %}");
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("wrap"));
  request.inputs = {"in", "in/base.wgsl", "in/part.wgsl"};
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("base", "wrap"));
}

TEST_F(Discovery, D16_FilesThatNoKernelUsesDoNotFailTheBuild) {
  write("k.comp", glsl(""));
  write("resource.h", std::string("\xFF\xFE#\0\n\0", 6));
  write("weights.h", std::string(kMaxSourceBytes + 1, ' '));
  write("name.h", "");
  write("snippet.wgsl", "alias T = {{ TYPE }};");
  write("util.glsl", "// The main conversion, version 2. Prints {%d}.\nfloat domain;");
  for (const std::string& text :
       {std::string("name: gpu\nchannels: [conda-forge]\n"), std::string("- a\n- b\n"),
        std::string("env: {A: 1}\njobs:\n  test:\n    steps:\n      - run: glslc k.comp\n"),
        std::string("{{- if .Values.x }}\na: !Ref b\n"), std::string("\xFF\xFEn\0:\0 \0a\0", 10)}) {
    write("environment.yml", text);
    EXPECT_THAT(build(), MatchesRegex("in/environment.yml: note: passed over[^\n]*\n")) << text;
    EXPECT_THAT(kernels(), ElementsAre("k"));
  }
  write("environment.yml", "k: {variants: [renamed]}");
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("renamed"));
}

TEST_F(Discovery, D16_ASpecWithAMistakeIsNeverPassedOver) {
  write("scale.comp", glsl(""));
  for (const char* text :
       {"scale: {parms: {A: 1}}", "scael: {params: {A: 1}}", "scael:", "scael:\n  params: {A: 1\n",
        "scale\n  params: {}\n", "- scale: {}", "{\"scale\": {\"parms\": 1}}",
        "x: {sorce: scale.comp}", "x:\n\tforall: {}", "scael: {parms: {A: 1}}",
        "x: {variants: [a], optimize: 7}"}) {
    write("s.yaml", text);
    EXPECT_THAT(build(), ContainsRegex("^in/s.yaml:[0-9:]* error: ")) << text;
  }
  write("s.yaml", "name: gpu");
  request.inputs.emplace_back("in/s.yaml");
  EXPECT_THAT(build(), HasSubstr("error: "));
}

TEST_F(Discovery, D17_AnOpOfAHeaderGivesAHeaderForEachVariant) {
  write("s.yaml", "value: {forall: {N: [1, 2]}}");
  write("value.glslh", "const int v${N} = ${N};\n");
  write("k.glsl",
        glsl("y[0] = v1 + v2;", "#include \"value_1.glslh\"\n#include \"value_2.glslh\""));
  expect_fresh();
  EXPECT_THAT(kernels(), ElementsAre("k"));
  write("s.yaml", "value: {forall: {N: [1, 2]}}\nlost:");
  write("lost.h", "void lost();");
  EXPECT_THAT(build(), HasSubstr("there is no lost.glsl"));
}

TEST_F(Discovery, D26_AShaderByItselfUsesTheSpecBesideIt) {
  write("k.glsl", glsl("y[${N}] = ${A};"));
  write("environment.yml", "name: k");
  write("broken.yaml", "other: {forall: 1}");
  request.inputs = {"in/k.glsl"};
  request.definitions = {parse_definition("A=1"), parse_definition("N=7")};
  ASSERT_EQ(build(), "");
  write("s.yaml", "k: {params: {A: 5}, forall: {N: [1, 2]}, variants: [new]}\nabsent:");
  ASSERT_EQ(build(), "");
  EXPECT_THAT(scratch.read("out/source/new.glsl"), HasSubstr("y[7] = 1;"));
  request.definitions.clear();
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("new_1", "new_2"));
  write("s.yaml", "k: {parms: {A: 5}}");
  EXPECT_THAT(build(), HasSubstr("did you mean 'params'"));
}

TEST_F(Discovery, D18_AChoiceHoldsTheValueThatItsKernelWasBuiltWith) {
  write("s.yaml",
        "k: {params: {T: 5}, variants: [a, {NAME: b, forall: {T: [1, 2]}},\n"
        "                               {NAME: c, forall: {U: [false, true], V: [x, y]}}]}");
  write("k.comp.j2", glsl("y[0] = {{ T }}; // {{ U | default(0) }} {{ V | default(0) }}"));
  ASSERT_EQ(build(), "");
  scratch.write("check.cpp", R"(
    #include "out/kernels/k.hpp"
    using namespace kernels::k;
    constexpr std::string_view name(Choice choice) {
      for (const auto& row : kVariants) if (row.choice == choice) return row.name;
      return "";
    }
    static_assert(name({.variant = Variant::a, .t = 5}) == "a");
    static_assert(name({.variant = Variant::a, .t = 1}).empty());
    static_assert(name({.variant = Variant::a, .u = false}).empty());
    static_assert(name({.variant = Variant::a, .v = V::x}).empty());
    static_assert(name({}) == "a" && name({.variant = Variant::b}) == "b_1");
    static_assert(name({.variant = Variant::c, .u = true}) == "c_True_x");
    auto kernel() { return get<Choice{.variant = Variant::b, .t = 2}>(); })");
#ifdef _WIN32
  GTEST_SKIP() << "it runs the compiler through a POSIX shell";
#endif
  EXPECT_EQ(std::system("'" SHADERGEN_CXX
                        "' -std=c++20 -Wall -Wextra -Werror -fsyntax-only -Iout check.cpp"),
            0);
}

}  // namespace
}  // namespace shadergen::tool
