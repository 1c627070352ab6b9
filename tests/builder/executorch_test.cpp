#include "builder/executorch.hpp"

#include "builder/fixture.hpp"

namespace shadergen::tool {
namespace {

class DropIn : public Build {
 protected:
  DropIn() {
    run = [this](const Request& wanted) {
      flags.destination = options.destination;
      return build_for_executorch(wanted, flags);
    };
  }

  ExecutorchOptions flags;
};

TEST_F(DropIn, RegistersWhatTheShaderDeclares) {
  write("k.yaml", "k: {params: {SUBGROUP_SIZE: 32}}");
  write("k.glsl",
        glsl("",
             "#extension GL_EXT_shader_16bit_storage : require\n"
             "/*\n * TILE_SIZE = (4, 2, 1)\n * REGISTER_FOR = ('op', ['catchall', 'mali'])\n */\n"
             "layout(std140, set=0,binding=2) uniform U { int n; };\n"
             "layout(set = 0,\n binding = 1) uniform sampler3D x;"));
  ASSERT_EQ(build(), "");
  EXPECT_THAT(scratch.read("out/k.glsl"),
              testing::StartsWith("// REQUIRED_SUBGROUP_SIZE = 32\n#version"));
  EXPECT_THAT(
      scratch.read("out/spv.cpp"),
      testing::AllOf(HasSubstr(R"("bsu", {4, 2, 1}, false, true, false, false, false, false, 32})"),
                     HasSubstr(R"(("op", api::DispatchKey::CATCHALL, "k"))"),
                     HasSubstr(R"(("op", api::DispatchKey::MALI, "k"))")));
}

TEST_F(DropIn, WritesTheBytesAsAssemblerTextOnRequest) {
  write("k.glsl", glsl("y[0] = 1;"));
  ASSERT_EQ(build(), "");
  flags.incbin = true;
  expect_fresh();
  EXPECT_THAT(scratch.read("out/spv.cpp"), HasSubstr(".quad 0x1030007230203,"));
}

TEST_F(DropIn, GivesEnvToHeadersAndWhereASpecIsSilent) {
  write("k.yaml", "k: {params: {A: 1}}");
  write("k.glsl", glsl("// ${A} ${X + X}", "#include \"h.glslh\""));
  write("nested/h.glslh", "// ${A}\n");
  flags.env = {{"A", "2"}, {"X", "3"}};
  expect_fresh();
  EXPECT_THAT(scratch.read("out/k.glsl"), HasSubstr("// 1 33\n"));
  EXPECT_EQ(scratch.read("out/h.glslh"), "// 2\n");
}

TEST_F(DropIn, RewritesTypesAndPrecisionOnRequest) {
  write("k.yaml", "k: {params: {IN_DTYPE: half}, forall: {DTYPE: [half, float]}}");
  write("k.glsl", glsl("// ${PRECISION} u16vec3 uint16_t"));
  write("kept.glsl", glsl("// codegen-nosub u16vec3"));
  ASSERT_EQ(build(), "");
  flags.auto_use_mediump = flags.replace_u16vecn = true;
  expect_fresh();
  EXPECT_THAT(scratch.read("out/k_half.glsl"), HasSubstr("// mediump ivec3 int\n"));
  EXPECT_THAT(scratch.read("out/k_float.glsl"), HasSubstr("// highp ivec3 int\n"));
  EXPECT_THAT(scratch.read("out/kept.glsl"), HasSubstr("u16vec3"));
}

TEST_F(DropIn, TakesOverTheOriginalsFolderButNeverAnInput) {
  write("k.glsl", glsl("y[0] = ${1};"));
  scratch.write("out/spv.cpp", "// from the original");
  expect_fresh();
  options.destination.folder = "in";
  EXPECT_THAT(build(), HasSubstr("would replace this input"));
}

TEST_F(DropIn, RefusesBindingsThatExecutorchWouldMisnumber) {
  write("k.glsl", glsl("y[0] = z;", "layout(set = 0, binding = 2) buffer Z { float z; };"));
  EXPECT_THAT(build(), HasSubstr("cannot bind 'z'"));
}

TEST_F(DropIn, D17_WritesAHeaderForEachVariantOfAHeadersOp) {
  write("h.yaml", "h: {forall: {N: [1, 2]}}");
  write("h.glslh", "$if N > 2:\n  $raise Exception('no')\nconst int n = ${N};\n");
  write("k.glsl", glsl("y[0] = n;", "#include \"h_2.glslh\""));
  expect_fresh();
  EXPECT_EQ(scratch.read("out/h_1.glslh"), "const int n = 1;\n");
  EXPECT_FALSE(fs::exists("out/h.glslh"));
}

}  // namespace
}  // namespace shadergen::tool
