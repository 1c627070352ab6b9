#include <fmt/format.h>

#include <csignal>
#include <cstdio>

#include "base/text.hpp"
#include "execute/program.hpp"

namespace shadergen::tool {
namespace {

class Running : public Program {
 protected:
  Running() {
    save<float>("x.npy", {1, 2, 3, 4, 5, 6}, {2, 3});
    save<double>("y.npy", {6, 12, 18, 24, 30, 36}, {2, 3});
  }
  static std::string scale(std::string_view more) {
    return fmt::format(
        "run scale.yaml --kernel scale_float --threads 6 --set count=6 --set factors=2,3 {}", more);
  }
};

TEST_F(Running, BindsSetsSavesAndTimes) {
  EXPECT_THAT(shadergen(scale("--bind x=x.npy --bind 1=zeros:f32:3x2 --set SHIFT=-1 --save "
                              "y=out.npy --repeat 5 --validate")),
              testing::MatchesRegex("exit 0\nscale_float: median .* over 5 runs on [^\n]*\n"));
  EXPECT_THAT(load("out.npy"), ElementsAre(5, 11, 17, 23, 29, 35));
  EXPECT_EQ(parse_npy(scratch.read("out.npy")).type_text(), "f32[3, 2]");
}

TEST_F(Running, AnExpectedResultPassesOrFailsWithItsWorstError) {
  EXPECT_THAT(shadergen(scale("--bind x=x.npy --bind y=zeros:f32:2x3 --expect y=y.npy")),
              AllOf(StartsWith("exit 0"), HasSubstr("'y' matches exactly in all 6")));
  save<double>("y.npy", {6, 12, 18, 24, 31, 36}, {2, 3});
  EXPECT_THAT(shadergen(scale("--bind x=x.npy --bind y=zeros:f32:2x3 --expect y=y.npy")),
              AllOf(StartsWith("exit 1"), HasSubstr("y.npy: error: 'y' differs in 1 of 6"),
                    HasSubstr("at [1, 1]: 30, expected 31")));
  EXPECT_THAT(shadergen(scale("--bind x=x.npy --bind y=zeros:f32:2x3 --expect y=y.npy --atol 1")),
              StartsWith("exit 0"));
}

TEST_F(Running, AFaultNamesItsBindingOrField) {
  const std::pair<std::string, std::string> cases[] = {
      {"--bind x=y.npy",
       "binding 'x' holds f32 (use astype, or raw:FILE for packed data), and was given f64[2, 3]"},
      {"--bind x=gone.npy", "binding 'x': gone.npy cannot be read"},
      {"--bind x=scale.yaml", "binding 'x': scale.yaml is not a .npy file"},
      {"--bind x=zeros:float:4", "binding 'x': zeros:float:4 should look like zeros:f32:2x3x4"},
      {"--bind x=zeros:f32:99999x99999",
       "binding 'x': zeros:f32:99999x99999 takes 39999200004 bytes"},
      {"--bind x=x.npy", "binding 'y' (storage buffer) is not bound"},
      {"--bind z=x.npy", "has no binding 'z'; there are: x, y"},
      {"--set count=many", "--set count: 'many' is not a number"},
      {"--set count=-1", "'count' is u32, which cannot hold -1"},
  };
  for (const auto& [flags, text] : cases)
    EXPECT_THAT(shadergen(scale(flags)), AllOf(StartsWith("exit 1"), HasSubstr(text)));
  EXPECT_THAT(shadergen("run scale.yaml --threads 1"),
              HasSubstr("name one kernel with --kernel; there are: scale_float, scale_int"));
  for (const char* flags :
       {"", "--threads 1,2,3,4", "--threads 1 --groups 1", "--threads 1 --bind x"}) {
    EXPECT_THAT(shadergen(fmt::format("run scale.yaml {}", flags)), StartsWith("exit 2"));
  }
}

TEST_F(Running, AFieldThatWasForgottenIsAnError) {
  const std::string run =
      "run scale.yaml --kernel scale_float --groups 2 --bind x=x.npy --bind y=x.npy --set count=6";
  EXPECT_THAT(shadergen(run), AllOf(StartsWith("exit 1"), HasSubstr("error: not set: factors;")));
  EXPECT_THAT(shadergen(run + " --zero-unset --expect y=x.npy"), StartsWith("exit 0"));
}

TEST_F(Running, AFieldThatTheKernelNeverReadsMayBeLeftOut) {
  scratch.write("padded.wgsl", R"(
    struct Params { a: f32, padding: u32, b: f32 }
    @group(0) @binding(0) var<uniform> params: Params;
    @group(0) @binding(1) var<storage, read_write> y: f32;
    @compute @workgroup_size(1) fn main() { y = params.a + params.b; })");
  write_kernel("padded", R"(
    layout(push_constant) uniform P { float a; uint padding; float b; };
    layout(binding = 0) buffer Y { float y; };
    void main() { y = a + b; })");
  for (const char* file : {"padded.wgsl", "padded.comp"}) {
    const std::string run = fmt::format("run {} --groups 1 --bind y=poison:f32:1 --set a=1", file);
    EXPECT_THAT(shadergen(run), HasSubstr("error: not set: b;"));
    EXPECT_THAT(shadergen(run + " --set b=2"), StartsWith("exit 0"));
  }
}

TEST_F(Running, AKernelThatAddsToItsOutputIsToldHowToGetZeros) {
  EXPECT_THAT(
      shadergen(scale("--bind x=x.npy --expect y=y.npy")),
      AllOf(StartsWith("exit 1"), HasSubstr("'y' is computed from unwritten values in 6 of 6"),
            HasSubstr("add --bind y=zeros:f32:2x3")));
}

TEST_F(Running, RecordsMustHaveTheShadersSize) {
  fs::copy(SHADERGEN_NPY_FILES "/records.npy", scratch.root());  // two of 12 bytes
  write_kernel("items",
               "struct Item { float a; int b[N]; }; layout(binding = 0) buffer Y { Item y[]; };"
               "void main() { y[1].a += y[1].b[0]; }");
  const std::string run = "run items.comp --groups 1 --bind y=records.npy --save y=out.npy -DN=";
  EXPECT_THAT(
      shadergen(run + "1"),
      HasSubstr("binding 'y' has 8-byte elements, padding included, and was given record[2]"));
  ASSERT_THAT(shadergen(run + "2"), StartsWith("exit 0"));
  EXPECT_EQ(parse_npy(scratch.read("out.npy")).bytes.substr(12, 4), array_of<float>({9.5}).bytes);
}

TEST_F(Running, ImagesAreArraysWithChannelsLast) {
  write_kernel("swap", R"(
    layout(binding = 0) uniform sampler2D from;
    layout(binding = 1, rgba16f) writeonly uniform image2D to;
    void main() {
      const ivec2 at = ivec2(gl_GlobalInvocationID);
      imageStore(to, at.yx, vec4(texelFetch(from, at, 0).r, 0, 0, at.x));
    })");
  const std::string run =
      "run swap.comp --threads 3,2 --validate --bind from=x.npy --bind to=zeros:";
  ASSERT_THAT(shadergen(run + "f16:3x2x4 --save to=out.npy"), StartsWith("exit 0"));
  EXPECT_THAT(load("out.npy"),
              ElementsAre(1, 0, 0, 0, 4, 0, 0, 0, 2, 0, 0, 1, 5, 0, 0, 1, 3, 0, 0, 2, 6, 0, 0, 2));
  EXPECT_THAT(shadergen(run + "f32:3x2x4"),
              HasSubstr("binding 'to' is rgba16f, so it needs f16 with 4 channels last"));
  EXPECT_THAT(shadergen(run + "f16:24"),
              HasSubstr("binding 'to' is a 2D image, so it needs the axes HWC"));
}

TEST_F(Running, AnArrayOfDescriptorsIsBoundAnElementAtATime) {
  write_kernel("parts", R"(
    layout(binding = 0) buffer Part { float value[]; } parts[3];
    void main() { parts[2].value[0] = parts[0].value[1] + parts[1].value[4]; })");
  const std::string run =
      "run parts.comp --groups 1 --validate --bind parts=x.npy --bind parts=x.npy --bind "
      "parts=zeros:f32:1 ";
  ASSERT_THAT(shadergen(run + "--save parts[2]=out.npy --expect parts[0]=x.npy"),
              StartsWith("exit 0"));
  EXPECT_THAT(shadergen(run + "--save parts=out.npy"), HasSubstr("write parts[0] to parts[2]"));
  EXPECT_THAT(load("out.npy"), ElementsAre(7));
  EXPECT_THAT(shadergen(run + "--bind parts=x.npy"), HasSubstr("bound too many times"));
}

TEST_F(Running, WhatAKernelPrintsIsShownOnce) {
  write_kernel("talk", R"(
    #extension GL_EXT_debug_printf : require
    void main() { debugPrintfEXT("group %u of %.1f", gl_WorkGroupID.x, 1.5); })");
  EXPECT_THAT(shadergen("run talk.comp --groups 1 --repeat 3"),
              StartsWith("exit 0\ngroup 0 of 1.5\ntalk: median"));
}

TEST_F(Running, AWatchRunsAgainOnEachSaveAndOutlivesMistakes) {
  const std::string command = fmt::format(
      "cd '{}' && echo $$ && exec timeout 120 '{}' {} 2>&1", scratch.root().string(),
      SHADERGEN_PROGRAM, scale("--bind x=x.npy --bind y=zeros:f32:2x3 --expect y=y.npy --watch"));
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  const auto read_until = [&](std::string_view end) {
    std::string text;
    for (int c = 0; !text.ends_with(end) && (c = std::fgetc(pipe.get())) != EOF;)
      text += static_cast<char>(c);
    return text;
  };
  const auto next_run = [&] { return read_until("-- waiting for a change --\n"); };
  const int process = std::stoi(read_until("\n"));
  const std::string shader = scratch.read("scale.glsl");
  EXPECT_THAT(next_run(), HasSubstr("'y' matches"));
  scratch.write("scale.glsl", replace_all(shader, "+ SHIFT", "+ SHOFT"));
  EXPECT_THAT(next_run(), HasSubstr("scale.glsl:9"));
  scratch.write("scale.glsl", replace_all(shader, "+ SHIFT", "+ 1"));
  EXPECT_THAT(next_run(), HasSubstr("'y' differs in 6 of 6"));
  save<float>("y.npy", {7, 13, 19, 25, 31, 37});
  EXPECT_THAT(next_run(), HasSubstr("'y' matches"));
  kill(process, SIGTERM);
}

TEST_F(Running, WithNoDriverItSaysWhatToInstallAndBuildStillWorks) {
  const std::string_view none = "VK_DRIVER_FILES=none.json VK_ICD_FILENAMES=none.json";
  for (const std::string& arguments : {std::string("devices"), scale("")}) {
    EXPECT_THAT(
        shadergen(arguments, none),
        AllOf(StartsWith("exit 1"), HasSubstr("apt install libvulkan1 mesa-vulkan-drivers")));
  }
  EXPECT_EQ(shadergen("build scale.yaml -o out", none), "exit 0\n");
  for (const char* loader : {"broken/libvulkan.so.1", "broken/libvulkan.so"})
    scratch.write(loader, "");
  EXPECT_THAT(shadergen("devices", "LD_LIBRARY_PATH=broken"),
              HasSubstr("the Vulkan loader is not installed. Install"));
  EXPECT_EQ(shadergen("build scale.yaml -o out", "LD_LIBRARY_PATH=broken"), "exit 0\n");
  EXPECT_THAT(shadergen("devices"),
              AllOf(StartsWith("exit 0\n0: "), HasSubstr("chosen          yes")));
  EXPECT_THAT(shadergen("devices --device abacus"), HasSubstr("no: 'abacus' was asked for"));
}

TEST_F(Program, InspectShowsLayoutsWithTheirPadding) {
  EXPECT_THAT(shadergen("inspect scale.yaml --only scale_int"), testing::EndsWith(R"(
  features        none
  workgroup       4 x 1 x 1
  shared bytes    0
  constant 0      SHIFT: i32 = 0
  binding 0.0     x: storage buffer, read
    offset   size
         0    ...  x: array<i32>, stride 4
  binding 0.1     y: storage buffer, read-write
    offset   size
         0    ...  y: array<i32>, stride 4
  push constants  16 bytes
    offset   size
         0      4  count: u32
         4      4  (padding)
         8      8  factors: vec2<f32>
)"));
}

TEST_F(Program, D26InspectNamesTheConstantThatSizesAnArray) {
  write_kernel("sized", R"(
    layout(constant_id = 0) const int N = 4;
    layout(binding = 0) buffer Y { float head; float y[2 * N]; };
    layout(push_constant) uniform P { float p[N]; };
    void main() { y[1] = p[1]; })");
  EXPECT_THAT(shadergen("inspect sized.comp"),
              AllOf(HasSubstr("least bytes 36 (set by N)"),
                    HasSubstr("y: array<f32, 8>, length 8 (set by N), stride 4"),
                    HasSubstr("push constants  16 bytes (set by N)")));
}

TEST_F(Program, OnlyADebugBuildKeepsNamesAndTheTemplatesLines) {
  const std::string inspect = "inspect scale.yaml --only scale_int --disassemble";
  EXPECT_THAT(shadergen(inspect),
              AllOf(HasSubstr("OpIMul"), Not(HasSubstr("OpName")), Not(HasSubstr("OpLine"))));
  EXPECT_THAT(shadergen(inspect + " -g"),
              AllOf(HasSubstr("OpName %SHIFT"), HasSubstr("OpString \"scale.glsl\""),
                    HasSubstr("${T} x[];"), testing::ContainsRegex("OpLine %[0-9]+ 9 ")));
}

}  // namespace
}  // namespace shadergen::tool
