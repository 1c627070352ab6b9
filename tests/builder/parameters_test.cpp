// How a value gets to a shader, and what is said when it gets nowhere.
#include "builder/fixture.hpp"

namespace shadergen::tool {
namespace {

class Parameters : public Build {
 protected:
  Parameters() { request.compile.optimization = Optimization::none; }

  std::string source(std::string_view kernel) const {
    return scratch.read(fmt::format("out/source/{}.glsl", kernel));
  }
  void define(std::initializer_list<std::string_view> all) {
    request.definitions.clear();
    for (const std::string_view text : all) request.definitions.push_back(parse_definition(text));
  }
};

constexpr std::string_view kDefaultTile = "#ifndef TILE\n#define TILE 1\n#endif\n";

TEST_F(Parameters, D10_ACommentDoesNotKeepAMacroFromAShaderOrItsHeader) {
  write("k.comp", glsl("y[0] = TILE; // ${TILE} {{TILE}}", "#include \"h.h\""));
  write("h.h", "// ${TILE + absent} prints {%d}\n" + std::string(kDefaultTile));
  define({"TILE=0x7"});
  ASSERT_EQ(build(), "");
  EXPECT_THAT(source("k"), HasSubstr("#define TILE 0x7\n"));
  write("k.comp", glsl("y[${0}] = TILE;", "#include \"h.h\""));
  ASSERT_EQ(build(), "");
  EXPECT_THAT(source("k"), HasSubstr("#define TILE 0x7\n"));
}

TEST_F(Parameters, D11_TheSpecThenTheFlagThenTheEndingNameTheDialect) {
  const std::string text = glsl("y[0] = 1; // {{ 8 / 4 }}");
  const auto comment = [&](const char* kernel) {
    EXPECT_EQ(build(), "");
    const std::string all = source(kernel);
    return all.substr(all.find("// ") + 3, all.rfind("\n}") - all.find("// ") - 3);
  };
  for (const char* name : {"a.comp", "b.comp.j2", "c.comp.tera"}) write(name, text);
  EXPECT_EQ(comment("a"), "{{ 8 / 4 }}");
  EXPECT_EQ(comment("b"), "2.0");
  EXPECT_EQ(comment("c"), "2");
  request.dialect = parse_dialect("tera", {});
  EXPECT_EQ(comment("a"), "2");
  EXPECT_EQ(comment("b"), "2");
  write("s.yaml", "b: {dialect: plain}");
  EXPECT_EQ(comment("b"), "{{ 8 / 4 }}");
}

TEST_F(Parameters, D11_AnErrorAtDoubtfulBracesSaysHowToNameTheDialect) {
  write("k.comp", glsl("float a[1][1] = {{TILE}};"));
  define({"TILE=7"});
  EXPECT_THAT(build(), HasSubstr(kNameTheDialect));
  request.dialect = &dialect::kPlain;
  EXPECT_EQ(build(), "");
}

TEST_F(Parameters, D12_AJinjaFileAndItsHeadersRefuseAnUndefinedCondition) {
  write("k.comp.jinja2", glsl("", "#include \"h.h\""));
  write("h.h", "float a = {{ 8 / 4 }};{% if USE_BAIS %}{% endif %}");
  define({"USE_BIAS"});
  EXPECT_THAT(build(), HasSubstr("error: 'USE_BAIS' is not defined; did you mean 'USE_BIAS'?"));
  request.dialect = parse_dialect("tera", {});
  EXPECT_EQ(build(), "shadergen: warning: nothing reads -D USE_BIAS; did you mean 'USE_BAIS'?\n");
}

TEST_F(Parameters, D13_AParameterReachesAShaderThatReadsItAsAMacro) {
  write("s.yaml", "k: {forall: {TILE: [4, 8]}}");
  write("h.h", kDefaultTile);
  for (const std::string& text :
       {glsl("y[0] = TILE;", kDefaultTile), glsl("y[0] = TILE;", "#include \"h.h\""),
        glsl("", "layout(local_size_x = TILE) in;"), glsl("#if TILE == 4\ny[0] = 1;\n#endif"),
        glsl("y[0] = max(1, TWICE);", "#define TWICE (2 * TILE)"),
        glsl("y[${0}] = TILE;", "#include \"h.h\"")}) {
    write("k.comp", text);
    ASSERT_EQ(build(), "") << text;
    EXPECT_NE(scratch.read("out/spv/k_4.spv"), scratch.read("out/spv/k_8.spv")) << text;
  }
  write("k.comp", glsl("y[0] = TILE;"));
  define({"TILE=2"});
  EXPECT_THAT(build(), HasSubstr("warning: -D TILE has no effect"));
  EXPECT_THAT(source("k_8"), HasSubstr("#define TILE 8\n"));
}

TEST_F(Parameters, D13_FalseIsFalseHoweverTheShaderAsks) {
  write("s.yaml", "k: {params: {A: false, B: false, C: false, D: false}}");
  write("k.comp", glsl("#if defined(A) || B\n#error\n#endif\nif (C || D) y[0] = 1;",
                       "#ifndef B\n#define B 1\n#endif\n#ifndef C\n#define C true\n#endif"));
  ASSERT_EQ(build(), "");
  EXPECT_THAT(source("k"), HasSubstr("450\n#define B 0\n#define C false\n#define D false\n"));
}

TEST_F(Parameters, D13_AConditionalSeesAParameterThatIsAlsoReadElsewhere) {
  write("s.yaml", "k: {forall: {TILE: [8]}, where: TILE < 100}");
  write("k.comp", glsl("y[0] = ${TILE};\n#if TILE <= 4\n#error\n#endif"));
  EXPECT_EQ(build(), "");
  write("k.comp", glsl("const int TILE = 1;\n#if ${1 > TILE} || $<TILE> <= 4\n#error\n#endif"));
  EXPECT_EQ(build(), "");
}

TEST_F(Parameters, D13_AFlagSetsASpecsSwitchAsTheSpecWould) {
  write("s.yaml", "k: {params: {A: false, B: true}}");
  write("k.comp", glsl("#if !A || defined(B)\n#error\n#endif"));
  define({"A=true", "B=false"});
  EXPECT_EQ(build(), "");
}

TEST_F(Parameters, D13_FalseLeavesADefaultOfZeroUndefined) {
  write("s.yaml", "k: {params: {A: false}}");
  write("k.comp", glsl("y[0] = A;", "#ifdef A\n#error\n#endif\n#ifndef A\n#define A 0\n#endif"));
  EXPECT_EQ(build(), "");
}

TEST_F(Parameters, D13_AValueThatAConditionalWouldMisreadIsRefused) {
  write("s.yaml", "k: {forall: {DTYPE: [f32, f16]}}");
  write("k.comp", glsl("#if DTYPE == f16\n#endif"));
  EXPECT_THAT(build(), HasSubstr("'#if' would read DTYPE as 0, since 'f32' is no macro"));
  write("k.comp", glsl("#if DTYPE == f16\n#endif", "#define f16 1\n#define f32 2"));
  EXPECT_EQ(build(), "");
  write("s.yaml", "k: {forall: {RELU: [0, 1]}}");
  write("k.comp", glsl("#ifdef RELU\n#endif"));
  EXPECT_THAT(build(), HasSubstr("RELU is 0, but the shader only asks whether it is defined"));
}

TEST_F(Parameters, D13_AMisspeltParameterIsReported) {
  write("s.yaml", "k: {params: {USE_BAIS: true}}");
  write("k.comp", glsl("#ifdef USE_BIAS\n#endif"));
  EXPECT_THAT(build(), HasSubstr("the parameter 'USE_BAIS'; did you mean 'USE_BIAS'?"));
  write("s.yaml", "k: {params: {TIEL: 4}}");
  write("k.comp", glsl("y[${0}] = TILE;", kDefaultTile));
  EXPECT_THAT(build(), HasSubstr("error: nothing in 'k' reads the parameter 'TIEL'"));
}

TEST_F(Parameters, D13_AShadersOwnNamesAreLeftAlone) {
  write("s.yaml", "k: {params: {A: 1, B: 1, C: 1, D: 1, E: 1, F: 1, G: 1, step: 1, binding: 1}}");
  const std::string text = glsl(
      "const int i = max(1, 2), C = 2; y[0] = A + B + C + D(2) + E.F + G + step(1., 2.);",
      "layout(constant_id = 0) const int A = 4; layout(push_constant) uniform P { int n, B; };\n"
      "int D(int x) { return x; } layout(binding = 1) buffer Z { int F; } E;\n#define G 3");
  write("k.comp", text);
  ASSERT_EQ(build(), "");
  EXPECT_EQ(source("k"), text);
}

TEST_F(Parameters, D13_ADefinitionThatNothingReadsIsReported) {
  write("s.yaml", "k: {params: {DTYPE: float}}");
  write("k.comp", glsl("y[0] = ${DTYPE}(1);"));
  write("p.comp", glsl("y[0] = TILE;", kDefaultTile));
  define({"DTPYE=half"});
  EXPECT_EQ(build(), "shadergen: error: nothing reads -D DTPYE; did you mean 'DTYPE'?\n");
  define({"TLIE=2"});
  EXPECT_EQ(build(), "shadergen: error: nothing reads -D TLIE; did you mean 'TILE'?\n");
  define({"UNRELATED"});
  for (int pass = 0; pass < 2; ++pass)
    EXPECT_EQ(build(), "shadergen: warning: nothing reads -D UNRELATED\n");
}

TEST_F(Parameters, D13_AnAxisThatNothingReadsIsReported) {
  write("k.comp", glsl("y[0] = TILE;", kDefaultTile));
  write("s.yaml", "k: {forall: {TLIE: [4, 8]}}");
  EXPECT_THAT(
      build(),
      HasSubstr(
          "in/s.yaml:1:14: error: nothing in 'k' reads the axis 'TLIE'; did you mean 'TILE'?"));
  write("s.yaml", "k: {params: {TLIE: 4}}");
  EXPECT_THAT(build(), HasSubstr("error: nothing in 'k' reads the parameter 'TLIE'"));
  write("s.yaml", "k: {forall: {WIDTH_X: [4, 8]}}");
  EXPECT_THAT(build(), HasSubstr("warning: nothing in 'k' reads the axis 'WIDTH_X'\n"));
}

TEST_F(Parameters, D13_WhatAnyVariantCouldReadIsNotReported) {
  write("s.yaml",
        "k: {forall: {A: [1, 2], B: [1, 2], C: [1, 2], ONE: [1]}, derive: {X: A}, where: B,\n"
        "    tune: {problem: {C: 1}}}\n"
        "later: {requires: GL_EXT_of_the_future}\nother:");
  write("k.comp", glsl(""));
  write("later.comp", glsl("y[0] = FUTURE;"));
  write("other.comp", glsl("$if False:\n  #include \"h.h\""));
  write("h.h", "${HIDDEN}");
  define({"FUTURE=1", "HIDDEN=1", "VK_VERSION=1.2"});
  EXPECT_THAT(build(), Not(HasSubstr("reads")));
  request.only = {"k_1*"};
  EXPECT_EQ(build(), "");
}

TEST_F(Parameters, HeadersThatIncludeEachOtherAreSearchedOnce) {
  write("k.comp", glsl("y[0] = TILE;", "#include \"a/a.h\""));
  write("a/a.h", "#ifndef A\n#define A\n#include \"../b/b.h\"\n#endif\n");
  write("b/b.h", "#include \"../a/a.h\"\n" + std::string(kDefaultTile));
  write("s.yaml", "k: {params: {TILE: 3}}");
  options.destination.depfile = "out.d";
  ASSERT_EQ(build(), "");
  EXPECT_THAT(source("k"), HasSubstr("#define TILE 3\n"));
  EXPECT_LT(scratch.read("out.d").size(), 5000U);
}

}  // namespace
}  // namespace shadergen::tool
