#include "base/text.hpp"
#include "driver/fixture.hpp"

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
  EXPECT_THAT(build(), testing::MatchesRegex("shadergen: note: left out 2 variants for lack of "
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

}  // namespace
}  // namespace shadergen::tool
