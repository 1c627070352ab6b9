// What `run` says of kernels that leave outputs unwritten, or stray outside them.
#include <fmt/format.h>

#include "execute/program.hpp"

namespace shadergen::tool {
namespace {

using FaultyKernel = Program;

auto fails_with(const std::string& text) { return AllOf(StartsWith("exit 1"), HasSubstr(text)); }

TEST_F(FaultyKernel, D22AnUnwrittenElementFailsWhateverIsExpected) {
  write_kernel("fill", R"(
    layout(constant_id = 0) const uint SKIP = 2;
    layout(binding = 0) buffer Y { T y[]; };
    void main() { if (gl_WorkGroupID.x != SKIP) y[gl_WorkGroupID.x] = V; })");
  save<float>("zero.npy", {0, 0, 0, 0});
  save<float>("nan.npy", {NAN, NAN, NAN, NAN});
  save<int32_t>("ones.npy", {-1, -1, -1, -1});
  for (const char* flags :
       {"-DT=float -DV=0 --expect y=zero.npy", "-DT=int -DV=0 --expect y=zero.npy",
        "-DT=float '-DV=uintBitsToFloat(~0u)' --expect y=nan.npy",
        "-DT=int -DV=-1 --expect y=ones.npy",
        "-DT=int -DV=-1 --bind y=poison:i32:1x4 --save y=out.npy"}) {
    const std::string run = fmt::format("run fill.comp --groups 4 --atol 1e30 {}", flags);
    EXPECT_THAT(shadergen(run), fails_with("'y' is unwritten in 1 of 4 elements, first at [0, 2]"))
        << flags;
    EXPECT_THAT(shadergen(run + " --set SKIP=9"), StartsWith("exit 0")) << flags;
  }
}

TEST_F(FaultyKernel, D22AnUnwrittenTexelFails) {
  write_kernel("paint", R"(
    layout(binding = 0, rgba8) writeonly uniform image2D y;
    void main() { imageStore(y, ivec2(gl_WorkGroupID), vec4(1, 0, 1, 0)); })");
  save<uint8_t>("y.npy", {255, 0, 255, 0, 255, 0, 255, 0}, {1, 2, 4});
  const std::string run = "run paint.comp --validate --expect y=y.npy --groups ";
  EXPECT_THAT(shadergen(run + "1"), fails_with("unwritten in 4 of 8 elements, first at [0, 1, 0]"));
  EXPECT_THAT(shadergen(run + "2"), StartsWith("exit 0"));
}

TEST_F(FaultyKernel, PaddingNeedNotBeWritten) {
  write_kernel("points", R"(
    layout(binding = 0) buffer Y { float head; vec3 y[]; };
    void main() { head = 9; y[gl_WorkGroupID.x] = vec3(1, 2, 3); })");
  save<float>("y.npy", {9, 0, 0, 0, 1, 2, 3, 0, 1, 2, 3, 0});
  const std::string run = "run points.comp --expect 0=y.npy --groups ";
  EXPECT_THAT(shadergen(run + "2"), StartsWith("exit 0"));
  EXPECT_THAT(shadergen(run + "1"), fails_with("unwritten in 3 of 12 elements"));
}

TEST_F(FaultyKernel, D22AToleranceThatPassesEverythingIsRefused) {
  for (const char* flag : {"run --groups 1 --atol", "run --groups 1 --rtol", "tune --tolerance"}) {
    for (const char* value : {"nan", "inf", "1e999", "-1"}) {
      EXPECT_THAT(shadergen(fmt::format("{}={} scale.yaml", flag, value)),
                  AllOf(StartsWith("exit 2"), HasSubstr("a tolerance is a finite number")));
    }
  }
}

TEST_F(FaultyKernel, D21AWritePastABufferIsContainedAndReported) {
  write_kernel("stray", R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Y { float y[]; };
    layout(binding = 1) buffer Z { float z[]; };
    layout(binding = 2, r32f) uniform image2D picture;
    void main() {
      const uint i = gl_GlobalInvocationID.x;
      y[i] = y[i * 1000003 + 4] = 7;
      imageStore(picture, ivec2(i * 1000), vec4(z[i * 1000003]));
    })");
  save<float>("y.npy", {7, 7, 7, 7});
  save<float>("z.npy", {1, 2, 3, 4});
  const std::string run =
      "run stray.comp --threads 1024 --expect y=y.npy --bind z=z.npy --expect z=z.npy --bind "
      "picture=zeros:f32:2x2";
  for (const char* flag : {"", " --robust"}) {
    EXPECT_THAT(
        shadergen(run + flag),
        AllOf(StartsWith("exit 0"), HasSubstr("'z' matches exactly"),
              HasSubstr(", with bounds checks\n"),
              HasSubstr("warning: 'y' was written past its 4 elements, first at element 4")));
  }
}

TEST_F(FaultyKernel, AKernelThatKeepsToItsBuffersLengthGetsNoWarning) {
  write_kernel("tidy", R"(
    layout(binding = 0) buffer Y { float y[]; };
    void main() { if (gl_WorkGroupID.x < y.length()) y[gl_WorkGroupID.x] = y.length(); })");
  save<float>("y.npy", {2, 2});
  const std::string run = "run tidy.comp --groups 64 --expect y=y.npy";
  EXPECT_THAT(shadergen(run), AllOf(StartsWith("exit 0"), Not(HasSubstr("warning"))));
  EXPECT_THAT(shadergen(run + " --unchecked"),
              AllOf(StartsWith("exit 0"), Not(HasSubstr("bounds"))));
}

TEST_F(FaultyKernel, TuneRejectsAWritePastABufferAndAFieldThatNothingSets) {
  write_kernel("far", R"(
    #extension GL_EXT_buffer_reference : require
    layout(constant_id = 0) const int LAST = 0;
    layout(buffer_reference) buffer Floats { float at[]; };
    layout(push_constant) uniform P { Floats y; float value; };
    void main() { y.at[0] = y.at[LAST] = value; })");
  const auto tune = [&](const char* name) {
    scratch.write("far.yaml", fmt::format(R"(far:
      source: far.comp
      tune:
        problem: {{{}: 1}}
        try: {{LAST: [0, 1]}}
        groups: 1
        outputs: {{y: {{shape: 1, type: '"f32"'}}}})",
                                          name));
    return shadergen("tune far.yaml");
  };
  EXPECT_THAT(tune("value"), HasSubstr("LAST=1: 'y' was written past its 1 elements"));
  EXPECT_THAT(tune("vaule"), fails_with("nothing sets value of far"));
}

// Lavapipe runs kernels in the process. A GPU may lose the device, or let the write pass.
TEST_F(FaultyKernel, D21AWritePastABufferFailsAnUncheckedRunAndACandidate) {
  write_kernel("over", R"(
    layout(local_size_x_id = 0) in;
    layout(binding = 0) buffer Y { float y[]; };
    void main() { y[gl_GlobalInvocationID.x] = 1; })");
  EXPECT_THAT(shadergen("run over.comp --threads 8 --bind y=zeros:f32:4 --unchecked"),
              fails_with("'y' was written past its 4 elements"));
  scratch.write("over.yaml",
                "over: {tune: {try: {local_size_x: [4, 8]}, threads: 12, outputs: {y: 12}}}");
  EXPECT_THAT(shadergen("tune over.yaml"),
              HasSubstr("local_size_x=8: 'y' was written past its 12 elements"));
}

TEST_F(FaultyKernel, AResultIsNotSavedOverItsReference) {
  write_kernel("one", "layout(binding = 0) buffer Y { float y[]; }; void main() { y[0] = 1; }");
  save<float>("y.npy", {2});
  const std::string before = scratch.read("y.npy");
  EXPECT_THAT(shadergen("run one.comp --groups 1 --expect y=y.npy --save y=./y.npy"),
              fails_with("--save would replace"));
  EXPECT_EQ(scratch.read("y.npy"), before);
}

TEST_F(FaultyKernel, D21ACrashInTheDriverIsAMessage) {
  if (shadergen("devices").find("llvmpipe") == std::string::npos)
    GTEST_SKIP() << "the device is not lavapipe";
  write_kernel("wild", R"(
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    layout(buffer_reference) buffer Anywhere { float value; };
    layout(binding = 0) buffer Y { uint y[]; };
    void main() { Anywhere(uvec2(y[0] + 16, 0)).value = 1; })");
  scratch.write("wild.yaml",
                "wild: {source: wild.comp, tune: {groups: 1, inputs: {y: 1}, outputs: {y: 1}}}");
  for (const char* command : {"run wild.comp --groups 1 --bind y=zeros:u32:1", "tune wild.yaml"}) {
    EXPECT_THAT(shadergen(fmt::format("{} --device llvmpipe", command)),
                fails_with("the Vulkan driver crashed on wild"));
  }
}

}  // namespace
}  // namespace shadergen::tool
