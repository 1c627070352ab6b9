// Building for a device that is not here: profiles, and other shading languages.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "execute/program.hpp"

namespace shadergen::tool {
namespace {

class Targets : public Program {
 protected:
  void write_profile(std::string_view name, std::string_view capabilities, std::string_view members,
                     int minor = 1) const {
    scratch.write(
        fmt::format("{}.json", name),
        fmt::format(
            R"({{"capabilities": {{ {} }}, "profiles": {{"{}": {{"api-version": "1.{}.0", {} }}}}}})",
            capabilities, name, minor, members));
  }
  static std::string shared_limit(int bytes) {
    return fmt::format(
        R"({{"properties": {{"VkPhysicalDeviceProperties": {{"limits": {{"maxComputeSharedMemorySize": {}}}}}}}}})",
        bytes);
  }
  void write_tiled() const {
    write_kernel("tiled", R"(
      layout(constant_id = 0) const int TILE = 2500;
      layout(binding = 0) buffer Y { float y; };
      shared float tile[2 * TILE];
      void main() { tile[int(y)] = y; barrier(); y = tile[1]; })");
  }
};

TEST_F(Targets, KhronossProfileRefusesWhatItsDevicesCouldNotRun) {
  if (!fs::exists(SHADERGEN_ROADMAP_PROFILE))
    GTEST_SKIP() << "these Vulkan headers bring no profile";
  write_tiled();
  write_kernel("wide", "layout(local_size_x = 32, local_size_y = 32) in; void main() {}");
  write_kernel("pushy",
               "layout(push_constant) uniform P { float p[50]; }; layout(binding = 0) buffer Y { "
               "float y; }; void main() { y = p[49]; }");
  write_kernel("exact", "layout(binding = 0) buffer Y { double y; }; void main() { y *= y; }");
  const std::string flags =
      " -o out --profile-name VP_KHR_roadmap_2022 --profile '" SHADERGEN_ROADMAP_PROFILE "'";
  EXPECT_THAT(shadergen("build ." + flags),
              AllOf(StartsWith("exit 1"),
                    HasSubstr("tiled cannot run on VP_KHR_roadmap_2022: it needs 20000 bytes of "
                              "shared memory, and the device allows 16384"),
                    HasSubstr("1024 threads in a workgroup, and the device allows 256"),
                    HasSubstr("200 bytes of push constants, and the device allows 128"),
                    HasSubstr("needs shaderFloat64"), Not(HasSubstr("scale"))));
  EXPECT_FALSE(fs::exists(scratch / "out/kernels.hpp"));
  EXPECT_EQ(shadergen("build scale.yaml" + flags), "exit 0\n");
}

TEST_F(Targets, AProfileAndThoseThatItBuildsOnAreInputsOfTheBuild) {
  write_tiled();
  write_profile("base", "\"a\": " + shared_limit(32768), R"("capabilities": ["a"])");
  write_profile("phone", "", R"("profiles": ["base"])");
  const std::string build = "build tiled.comp -o out --profile phone.json --depfile out.d";
  EXPECT_EQ(shadergen(build), "exit 0\n");
  EXPECT_THAT(scratch.read("out.d"), AllOf(HasSubstr("phone.json"), HasSubstr("base.json")));
  // A device need only have one of a list.
  write_profile("base",
                fmt::format(R"("a": {}, "b": {})", shared_limit(32768), shared_limit(19999)),
                R"("capabilities": [["a", "b"]])");
  EXPECT_THAT(shadergen(build), HasSubstr("allows 19999"));
  fs::remove(scratch / "base.json");
  EXPECT_THAT(shadergen(build), HasSubstr("builds on 'base', which is neither here nor"));
}

TEST_F(Targets, AProfileHasAllThatItsVersionRequires) {
  write_kernel("modern", R"(
    layout(push_constant) uniform P { float p[50]; int i; };
    layout(binding = 0) uniform samplerCubeArray cubes[2];
    layout(binding = 1) buffer Y { vec4 y; };
    void main() { y = textureLod(cubes[i], vec4(p[49]), 0); })");
  write_profile(
      "base",
      R"("a": {"properties": {"VkPhysicalDeviceProperties": {"limits": {"maxPushConstantsSize": 128}}}})",
      R"("capabilities": ["a"])");
  const std::string build = "build modern.comp -o out --profile phone.json";
  write_profile("phone", "", R"("profiles": ["base"])", 3);
  EXPECT_THAT(shadergen(build), HasSubstr("needs imageCubeArray"));
  write_profile("phone", "", R"("profiles": ["base"])", 4);
  EXPECT_EQ(shadergen(build), "exit 0\n");
}

TEST_F(Targets, AProfilePromisesASubgroupSizeOnlyWhereEachOfItsDevicesGivesIt) {
  write_kernel("lanes", "void main() {}");
  scratch.write("lanes.yaml", "lanes: {source: lanes.comp, params: {SUBGROUP_SIZE: 16}}");
  const auto verdict = [&](std::string_view first, std::string_view second = "",
                           std::string_view flags = "") {
    const auto capability = [](std::string_view properties) {
      return fmt::format(R"({{"properties": {{"P": {{ {} }} }} }})", properties);
    };
    write_profile("p",
                  fmt::format(R"("a": {}, "b": {})", capability(first),
                              capability(second.empty() ? first : second)),
                  R"("capabilities": [["a", "b"]])", 3);
    return shadergen(fmt::format("build lanes.yaml -o out --profile p.json {}", flags));
  };
  const std::string compute = R"(, "requiredSubgroupSizeStages": ["VK_SHADER_STAGE_COMPUTE_BIT"])";
  const std::string range = R"("minSubgroupSize": 8, "maxSubgroupSize": 32)";
  const std::string one_device = R"("deviceID": 7, "subgroupSize": 16)";
  EXPECT_THAT(verdict(R"("subgroupSize": 16)"), HasSubstr("does not promise"));
  EXPECT_THAT(verdict(range), HasSubstr("does not promise"));
  EXPECT_EQ(verdict(range + compute), "exit 0\n");
  EXPECT_THAT(verdict(range + compute, R"("minSubgroupSize": 32, "maxSubgroupSize": 64)" + compute),
              HasSubstr("from 32 to 32"));
  EXPECT_EQ(verdict(one_device + ", " + range), "exit 0\n");
  EXPECT_THAT(verdict(one_device + ", " + range, "", "--target-env vulkan1.3"),
              HasSubstr("does not promise to a kernel built for Vulkan 1.3"));
}

TEST_F(Targets, AProfileJudgesAGraphicsShaderByItsOwnStagesLimits) {
  scratch.write("draw/wide.vert", "#version 450\nlayout(location = 14) in mat3 m; void main() {}");
  scratch.write(
      "draw/votes.wgsl",
      "enable subgroups; @fragment fn f() -> @location(0) u32 { return u32(subgroupElect()); }");
  write_profile("p", "", R"("capabilities": [])");
  EXPECT_THAT(shadergen("build draw -o out --profile p.json"),
              AllOf(HasSubstr("17 input locations, and the device allows 16"),
                    HasSubstr("needs subgroupShaderStageFragment")));
  write_profile("p", R"("a": {"properties": {
      "VkPhysicalDeviceProperties": {"limits": {"maxVertexInputAttributes": 32}},
      "VkPhysicalDeviceSubgroupProperties": {"supportedStages": ["VK_SHADER_STAGE_FRAGMENT_BIT"]}}})",
                R"("capabilities": ["a"])");
  EXPECT_EQ(shadergen("build draw -o out --profile p.json"), "exit 0\n");
}

TEST_F(Targets, AGraphicsShaderIsInspectedAndTranslatedButNotRun) {
  scratch.write("sky.vert",
                "#version 450\nlayout(location = 2) in vec4 corner;\n"
                "void main() { gl_Position = corner; gl_PointSize = 1; }");
  EXPECT_THAT(shadergen("inspect sky.vert"),
              AllOf(HasSubstr("input 2         corner: vec4<f32>"), HasSubstr("PointSize Position"),
                    Not(HasSubstr("workgroup"))));
  ASSERT_EQ(shadergen("build sky.vert -o out --emit msl,hlsl"), "exit 0\n");
  EXPECT_THAT(scratch.read("out/msl/sky_vert.metal"), HasSubstr("corner [[attribute(2)]]"));
  EXPECT_THAT(scratch.read("out/hlsl/sky_vert.hlsl"), HasSubstr("corner : TEXCOORD2"));
  EXPECT_THAT(shadergen("run sky.vert --threads 1"),
              AllOf(StartsWith("exit 1"), HasSubstr("sky_vert is a shader of the vertex stage")));
}

TEST_F(Targets, AnUnsizedArrayOfDescriptorsIsRefusedForMsl) {
  scratch.write("many.frag", R"(#version 450
      #extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 0) uniform sampler2D pictures[];
      layout(location = 0) flat in int i;
      layout(location = 0) out vec4 colour;
      void main() { colour = texture(pictures[nonuniformEXT(i)], vec2(0)); })");
  EXPECT_THAT(shadergen("build many.frag -o out --emit msl"),
              AllOf(StartsWith("exit 1"), HasSubstr("it needs runtimeDescriptorArray")));
}

TEST_F(Targets, RunTakesTheComputeKernelOfAFileThatAlsoDraws) {
  scratch.write("w.wgsl", "@fragment fn shade() {} @compute @workgroup_size(1) fn main() {}");
  EXPECT_THAT(shadergen("run w.wgsl --threads 1"),
              AllOf(StartsWith("exit 0"), HasSubstr("passed over w_shade")));
}

TEST_F(Targets, AProfileThatCannotBeReadSaysWhy) {
  const std::pair<std::string, std::string> cases[] = {
      {"{\n  \"profiles\": nothing", "p.json:2:"},
      {"[1]", "this is no Vulkan Profiles file"},
      {std::string(100'000, '['), "nests at most 32 deep"},
      {R"({"capabilities": {}, "profiles": {"a": {}, "b": {}}})", "with --profile-name: a, b"},
      {R"({"capabilities": {}, "profiles": {"a": {"api-version": 1}}})",
       "the profile is malformed"},
  };
  for (const auto& [text, why] : cases) {
    scratch.write("p.json", text);
    EXPECT_THAT(shadergen("build scale.yaml -o out --profile p.json"),
                AllOf(StartsWith("exit 1"), HasSubstr(why)));
  }
}

TEST_F(Targets, TheManifestSaysWhereEachBindingWentInMslAndHlsl) {
  ASSERT_EQ(shadergen("build scale.yaml -o out --emit msl,hlsl,json"), "exit 0\n");
  const auto kernel =
      nlohmann::json::parse(scratch.read("out/kernels.json"))["ops"][0]["kernels"][0];
  const std::string msl = scratch.read("out/" + kernel["msl"]["file"].get<std::string>());
  EXPECT_THAT(msl, HasSubstr("kernel void " + kernel["msl"]["entry_point"].get<std::string>()));
  ASSERT_EQ(kernel["msl"]["slots"].size(), 3);
  for (const auto& slot : kernel["msl"]["slots"]) {
    EXPECT_THAT(msl, HasSubstr(fmt::format("& {} [[{}({})]]", slot["name"].get<std::string>(),
                                           slot["kind"].get<std::string>(), slot["index"].dump())));
  }
  const std::string hlsl = scratch.read("out/hlsl/scale_float.hlsl");
  ASSERT_EQ(kernel["hlsl"]["slots"].size(), 3);
  for (const auto& slot : kernel["hlsl"]["slots"]) {
    EXPECT_THAT(
        hlsl, HasSubstr(fmt::format("{} : register({}{}, space{})", slot["name"].get<std::string>(),
                                    slot["kind"].get<std::string>(), slot["index"].dump(),
                                    slot["space"].dump())));
  }
}

TEST_F(Targets, D25TheManifestGivesTheWgslFunctionsName) {
  scratch.write("one.wgsl", "@compute @workgroup_size(1) fn rows() {}");
  scratch.write("two.wgsl",
                "@compute @workgroup_size(1) fn a() {} @compute @workgroup_size(1) fn b() {}");
  ASSERT_EQ(shadergen("build one.wgsl two.wgsl scale.yaml -o out --emit source,json"), "exit 0\n");
  const auto manifest = nlohmann::json::parse(scratch.read("out/kernels.json"));
  EXPECT_EQ(manifest["format"], 1);
  std::vector<std::string> names;
  for (const auto& op : manifest["ops"]) {
    for (const auto& kernel : op["kernels"]) {
      EXPECT_EQ(kernel["entry_point"], "main");
      names.push_back(kernel.value("source_entry_point", ""));
    }
  }
  EXPECT_THAT(names, testing::UnorderedElementsAre("rows", "a", "b", "main", "main"));
}

TEST_F(Targets, D27MslSizesNoArrayByAFunctionConstant) {
  for (const char* length :
       {"gl_WorkGroupSize.x", "2 * gl_WorkGroupSize.x + gl_WorkGroupSize.y", "N"}) {
    write_kernel("lanes", fmt::format(R"(
      layout(local_size_x_id = 0) in;
      layout(constant_id = 0) const uint N = 1;
      layout(binding = 0) buffer Y {{ uint y; }};
      shared uint t[{}];
      void main() {{ t[y] = N + gl_WorkGroupSize.x; barrier(); y = t[0]; }})",
                                      length));
    ASSERT_EQ(shadergen("build lanes.comp -o out --emit msl"), "exit 0\n");
    EXPECT_THAT(
        scratch.read("out/msl/lanes.metal"),
        AllOf(HasSubstr("#ifndef SPIRV_CROSS_CONSTANT_ID_0"), Not(HasSubstr("function_constant"))));
  }
}

TEST_F(Targets, D27ABuiltInThatHlslLacksIsNamed) {
  write_kernel("count",
               "#extension GL_KHR_shader_subgroup_basic : require\n"
               "layout(binding = 0) buffer Y { uint y; }; void main() { y = gl_NumSubgroups; }");
  EXPECT_THAT(shadergen("build count.comp -o out --emit hlsl"),
              AllOf(StartsWith("exit 1"), HasSubstr("the built-in NumSubgroups,")));
}

TEST_F(Targets, HlslGetsTheWorkgroupCountFromABuffer) {
  write_kernel("count",
               "layout(binding = 0) buffer Y { uint y; }; void main() { y = gl_NumWorkGroups.x; }");
  ASSERT_EQ(shadergen("build count.comp -o out --emit hlsl,json"), "exit 0\n");
  EXPECT_THAT(scratch.read("out/hlsl/count.hlsl"),
              HasSubstr("NumWorkgroups : register(b1, space1)"));
  EXPECT_THAT(scratch.read("out/kernels.json"), HasSubstr("workgroup count"));
}

TEST_F(Targets, AKernelThatCannotBeTranslatedIsNamedWithTheReason) {
  write_kernel("exact", "layout(binding = 0) buffer Y { double y; }; void main() { y *= y; }");
  EXPECT_THAT(shadergen("build . -o out --emit msl --keep-going"),
              AllOf(StartsWith("exit 1"), HasSubstr("exact cannot be translated to MSL: "),
                    HasSubstr("double")));
  EXPECT_TRUE(fs::exists(scratch / "out/msl/scale_int.metal"));
  EXPECT_FALSE(fs::exists(scratch / "out/msl/exact.metal"));
  write_kernel(
      "tiny",
      "#extension GL_EXT_shader_8bit_storage : require\n"
      "layout(binding = 0) buffer Y { uint8_t y; }; void main() { y = uint8_t(uint(y) + 1); }");
  EXPECT_THAT(shadergen("build tiny.comp -o out --emit hlsl"),
              HasSubstr("tiny cannot be translated to HLSL: it needs "));
  scratch.write("wide.wgsl", "override n = 4; @compute @workgroup_size(n * 2) fn main() {}");
  EXPECT_THAT(shadergen("build wide.wgsl -o out --emit hlsl"),
              HasSubstr("its workgroup size is computed"));
}

}  // namespace
}  // namespace shadergen::tool
