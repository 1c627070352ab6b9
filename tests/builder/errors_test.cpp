#include "builder/fixture.hpp"

namespace shadergen::tool {
namespace {

using Errors = Build;

constexpr std::string_view kForty = "k: {forall: {N: [{RANGE: [1, 40]}]}}";

TEST_F(Errors, OneBrokenVariantIsNamedAndOutputsStay) {
  write("s.yaml", kForty);
  write("k.glsl", glsl("y[0] = ${N};"));
  ASSERT_EQ(build(), "");
  const Files before = files_under("out");
  write("k.glsl", glsl("y[1] = ${N};\n$if N == 17:\n  #error no"));
  EXPECT_EQ(build(),
            "in/k.glsl:7:3: error: '#error' : no\n"
            "    7 |   #error no\n"
            "      |   ^\n"
            "  note: in variant k_17 (N=17)\n");
  EXPECT_EQ(files_under("out"), before);
}

TEST_F(Errors, OneMistakeInEveryVariantIsOneMessage) {
  write("s.yaml", kForty);
  write("k.glsl", glsl("y[${N}] = absent;"));
  EXPECT_EQ(build(),
            "in/k.glsl:5:11: error: 'absent' : undeclared identifier\n"
            "    5 | y[${N}] = absent;\n"
            "      |           ^\n"
            "  note: in 40 variants: k_1 (N=1), k_2, k_3 and 37 more\n");
}

TEST_F(Errors, PointIntoAnIncludedTemplateWithTheChain) {
  write("k.glsl", glsl("", "#include \"outer.h\""));
  write("outer.h", "\n#include \"inner.h\"\n");
  write("inner.h", "$if False:\n  a\n  b\n$for i in range(9):\n  // ${i}\n\nfloat f = absent;\n");
  EXPECT_THAT(build(),
              ContainsRegex("^in/inner.h:7:11: error: .*in/outer.h:2:1: note: included from here"
                            ".*in/k.glsl:3:1: note: included from here"));
}

TEST_F(Errors, ATemplatesOwnFaultInAHeaderHasTheChain) {
  write("k.glsl", glsl("", "#include \"h.h\""));
  write("h.h", "\n${absent}\n");
  EXPECT_THAT(build(),
              ContainsRegex("^in/h.h:2:3: error: .*in/k.glsl:3:1: note: included from here"));
}

TEST_F(Errors, PointIntoAFileThatATagIncludes) {
  write("k.wgsl", "\n{% include 'part.h' %}\n@compute @workgroup_size(1) fn main() {}");
  write("part.h", "{% if false %}\n\n{% endif %}\nconst a = absent;");
  EXPECT_THAT(build(),
              ContainsRegex("^in/part.h:4:11: error: .*in/k.wgsl:2:1: note: included from here"));
}

TEST_F(Errors, WgslThatIsWrongForOneTypeFailsForThatVariant) {
  write("s.yaml", "k: {forall: {T: [f32, f16]}}");
  write("k.wgsl",
        "{% if T == 'f16' %}enable f16;{% endif %}\n"
        "fn one() -> f32 {\n  return {{ T }}(1);\n}\n@compute @workgroup_size(1) fn main() {}");
  EXPECT_THAT(build(), ContainsRegex("^in/k.wgsl:3:[0-9]+: error: .*note: in variant k_f16 "));
}

TEST_F(Errors, NameBothPlacesOfANameThatCollides) {
  write("k.glsl", glsl(""));
  for (const std::string other : {"a_b", "A_b", "a-b"}) {
    write("s.yaml", "k:\n  variants:\n    - NAME: a_b\n    - NAME: " + other);
    EXPECT_THAT(build(), ContainsRegex("in/s.yaml:4:13: error: .*in/s.yaml:3:13: note: "));
  }
  write("s.yaml", "a_b: {source: k.glsl, variants: [x]}\na-b: {source: k.glsl, variants: [y]}");
  EXPECT_THAT(build(), ContainsRegex("in/s.yaml:.:1: error: the ops .*in/s.yaml:.:1: note: "));
  EXPECT_FALSE(fs::exists("out"));
}

TEST_F(Errors, InvalidSpirvIsNeverWritten) {
  write("k.comp",
        "#version 450\n#extension GL_EXT_shader_16bit_storage : require\n"
        "layout(binding = 0) buffer Y { float16_t y[]; };\nvoid main() {\n"
        "  y[0] = float16_t(gl_GlobalInvocationID.x);\n}\n");
  for (const Optimization level :
       {Optimization::none, Optimization::tuned, Optimization::performance}) {
    request.compile.optimization = level;
    EXPECT_THAT(
        build(),
        HasSubstr("in/k.comp:5:3: error: this compiles, but to SPIR-V that does not validate"));
  }
  EXPECT_FALSE(fs::exists("out"));
}

TEST_F(Errors, AMissingExtensionComesWithTheCompilersVersion) {
  write("k.comp", glsl("", "#extension GL_EXT_of_the_future : require"));
  EXPECT_THAT(build(),
              ContainsRegex("in/k.comp:3:.*GL_EXT_of_the_future.*this shadergen has shaderc 20"));
}

TEST_F(Errors, AScalarBlockBuildsAndRecordsItsFeature) {
  write("k.comp", glsl("y[0] = v[1].x;",
                       "#extension GL_EXT_scalar_block_layout : require\n"
                       "layout(scalar, binding = 1) buffer V { vec3 v[]; };"));
  ASSERT_EQ(build(), "");
  EXPECT_THAT(scratch.read("out/kernels.json"), HasSubstr("scalarBlockLayout"));
}

TEST_F(Errors, AFileThatIncludesItselfMeetsTheLimit) {
  write("k.comp", glsl("", "#include \"self.h\""));
  write("self.h", "#include \"self.h\"\n#include \"self.h\"\n");
  EXPECT_THAT(build(),
              HasSubstr("in/self.h:1:1: error: includes nest deeper than the limit of 100"));
}

TEST_F(Errors, NameWhatIsWrongWithAnEmptyOrPastedShader) {
  write("s.yaml", "k:");
  write("k.comp", "");
  EXPECT_THAT(build(), HasSubstr("must start with a line such as '#version 450'"));
  write("k.comp", glsl("y[0] =\u00A01;"));
  EXPECT_THAT(build(), ContainsRegex("in/k.comp:5:.*no-break space"));
}

TEST_F(Errors, KeepGoingWritesWhatCompiled) {
  write("a.comp", glsl(""));
  write("b.comp", glsl(""));
  ASSERT_EQ(build(), "");
  write("a.comp", glsl("absent;"));
  write("c.comp", glsl(""));
  options.emit.keep_going = true;
  EXPECT_THAT(build(), HasSubstr("error"));
  EXPECT_THAT(kernels(), ElementsAre("b", "c"));
}

}  // namespace
}  // namespace shadergen::tool
