// Shaders of the other stages, preludes, and WGSL's preprocessor, through whole builds.
#include <nlohmann/json.hpp>

#include "builder/fixture.hpp"

namespace shadergen::tool {
namespace {

using testing::AllOf;
using testing::StartsWith;

class Stages : public Build {
 protected:
  nlohmann::json ops() const {
    return nlohmann::json::parse(scratch.read("out/kernels.json"))["ops"];
  }
  nlohmann::json entry(std::string_view name) const {
    for (const auto& op : ops()) {
      for (const auto& kernel : op["kernels"]) {
        if (kernel["name"] == name) return kernel;
      }
    }
    throw std::runtime_error("the manifest lacks " + std::string(name));
  }
  // Each as "location name: type".
  std::vector<std::string> variables(std::string_view name, const char* side) const {
    std::vector<std::string> all;
    const nlohmann::json kernel = entry(name);
    for (const auto& variable : kernel[side]) {
      all.push_back(fmt::format("{} {}: {}", variable["location"].get<int>(),
                                variable["name"].get<std::string>(),
                                variable["type"].get<std::string>()));
    }
    return all;
  }
  std::string source(std::string_view file) const {
    return scratch.read(fmt::format("out/source/{}", file));
  }
};

constexpr std::string_view kEmptyMain = "#version 460\nvoid main() {}\n";
const std::string kComputeEntry = "@compute @workgroup_size(1) fn step() {}\n";
const std::string kDrawingEntries =
    "@vertex fn place() -> @builtin(position) vec4f { return vec4f(); }\n@fragment fn shade() {}\n";

TEST_F(Stages, EveryEndingThatGlslcKnowsGivesItsStage) {
  const std::string rays = "#extension GL_EXT_ray_tracing : require\n";
  const std::string meshes = "#extension GL_EXT_mesh_shader : require\n";
  const std::array<std::string, 4> cases[] = {
      {"vert", "vertex"},
      {"frag", "fragment"},
      {"tesc", "tessellation control", "layout(vertices = 3) out;", "tessellationShader"},
      {"tese", "tessellation evaluation", "layout(triangles) in;", "tessellationShader"},
      {"geom", "geometry", "layout(points) in; layout(points, max_vertices = 1) out;",
       "geometryShader"},
      {"mesh", "mesh", meshes + "layout(points, max_vertices = 1, max_primitives = 1) out;",
       "meshShader"},
      {"task", "task", meshes, "taskShader"},
      {"rgen", "raygen", rays, "rayTracingPipeline"},
      {"rahit", "any hit", rays, "rayTracingPipeline"},
      {"rchit", "closest hit", rays, "rayTracingPipeline"},
      {"rmiss", "miss", rays, "rayTracingPipeline"},
      {"rint", "intersection", rays, "rayTracingPipeline"},
      {"rcall", "callable", rays, "rayTracingPipeline"}};
  for (const auto& [ending, stage, head, feature] : cases) {
    write("a." + ending, "#version 460\n" + head + "void main() {}");
  }
  write("a.comp", kEmptyMain);
  ASSERT_EQ(build(), "");
  EXPECT_EQ(entry("a")["stage"], "compute");
  for (const auto& [ending, stage, head, feature] : cases) {
    const nlohmann::json shader = entry("a_" + ending);
    EXPECT_EQ(shader["stage"], stage);
    EXPECT_EQ(std::ranges::count(shader["features"], nlohmann::json(feature)),
              feature.empty() ? 0 : 1)
        << ending;
  }
  expect_fresh();
}

TEST_F(Stages, TheSpecThenThePragmaThenTheEndingNameTheStage) {
  write("a.vert.glsl", "#version 450\n#include \"h.h\"\nvoid main() {}");
  write("h.h", "#if 0\n#pragma shader_stage(geometry)\n#endif\n");
  const auto stage = [&] {
    EXPECT_EQ(build(), "");
    return entry("a_vert")["stage"];
  };
  EXPECT_EQ(stage(), "vertex");
  write("h.h", "#pragma shader_stage(fragment)\n");
  EXPECT_EQ(stage(), "fragment");
  write("s.yaml", "a_vert: {stage: compute}");
  EXPECT_EQ(stage(), "compute");
  write("s.yaml", "a_vert: {stage: compute, variants: [{NAME: a_vert, stage: vert}, other]}");
  request.inputs = {"in/s.yaml"};
  EXPECT_EQ(stage(), "vertex");
  EXPECT_EQ(entry("other")["stage"], "compute");
  write("s.yaml", "a_vert: {stage: pixel}");
  EXPECT_THAT(build(), HasSubstr("'pixel' is not a stage"));
}

TEST_F(Stages, OtherToolsFilesInAFolderArePassedOverWithANote) {
  write("k.comp", kEmptyMain);
  write("rock.mesh", std::string("\xff\xfe\0\1", 4));
  write("old.frag", "void main() { gl_FragColor = vec4(1); }");
  write("ci.yml", "lint: {stage: test, requires: [a b]}");
  EXPECT_THAT(build(), AllOf(HasSubstr("rock.mesh: note"), HasSubstr("old.frag: note"),
                             Not(HasSubstr("error"))));
  EXPECT_THAT(kernels(), ElementsAre("k"));
}

TEST_F(Stages, InputsAndOutputsAreListedByLocation) {
  write("a.tesc", R"(#version 450
      layout(vertices = 3) out;
      struct Pair { float a; dvec3 b; };
      layout(location = 7) in vec2 late[];
      layout(location = 1) in Block { mat2 m; flat Pair pairs[1]; } block[];
      layout(location = 0) patch out int counts[2];
      void main() { gl_out[gl_InvocationID].gl_Position = vec4(1); })");
  ASSERT_EQ(build(), "");
  EXPECT_THAT(variables("a_tesc", "inputs"),
              ElementsAre("1 block.m: mat2x2<f32>", "3 block.pairs[0].a: f32",
                          "4 block.pairs[0].b: vec3<f64>", "7 late: vec2<f32>"));
  EXPECT_THAT(variables("a_tesc", "outputs"), ElementsAre("0 counts: array<i32, 2>"));
  const nlohmann::json shader = entry("a_tesc");
  EXPECT_EQ(shader["inputs"][2]["interpolation"], "flat");
  EXPECT_EQ(shader["inputs"][2]["locations"], 2);
  EXPECT_EQ(shader["inputs"][3]["per_vertex"], true);
  EXPECT_EQ(shader["outputs"][0]["per_patch"], true);
  EXPECT_THAT(shader["built_ins"], ElementsAre("InvocationId", "Position"));
}

TEST_F(Stages, AFragmentShaderListsItsAttachmentsAndFeatures) {
  write("a.frag", R"(#version 450
      layout(input_attachment_index = 2, binding = 1) uniform subpassInput earlier;
      layout(binding = 0) buffer Y { float y; };
      layout(location = 0) sample in vec4 colour;
      layout(location = 0, index = 1) out vec4 second;
      void main() { second = colour + subpassLoad(earlier) + y; })");
  ASSERT_EQ(build(), "");
  const nlohmann::json shader = entry("a_frag");
  EXPECT_EQ(shader["bindings"][1]["kind"], "input attachment");
  EXPECT_EQ(shader["bindings"][1]["attachment"], 2);
  EXPECT_THAT(shader["features"],
              ElementsAre("dualSrcBlend", "fragmentStoresAndAtomics", "sampleRateShading"));
}

TEST_F(Stages, OtherEntryPointsChangeNothingOfAComputeKernel) {
  write("w.wgsl", kComputeEntry);
  ASSERT_EQ(build(), "");
  const Files alone = files_under(scratch / "out");
  write("w.wgsl", kDrawingEntries + kComputeEntry);
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("w", "w_place", "w_shade"));
  EXPECT_EQ(files_under(scratch / "out").at("spv/w.spv"), alone.at("spv/w.spv"));
  EXPECT_EQ(ops().size(), 3U);
  EXPECT_EQ(entry("w")["choices"].size(), 0U);
  EXPECT_EQ(entry("w_shade")["source_entry_point"], "shade");
  write("s.yaml", "w: {stage: fragment}");
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("w"));
  EXPECT_EQ(entry("w")["stage"], "fragment");
  write("s.yaml", "w: {stage: geometry}");
  EXPECT_THAT(build(), HasSubstr("there is no @geometry entry point"));
}

TEST_F(Stages, EachDrawingEntryPointIsAnOpWithAllTheVariants) {
  write("w.wgsl", "const n = N;\n" + kDrawingEntries);
  write("s.yaml", "w: {forall: {N: [1, 2]}}");
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("w_1_place", "w_1_shade", "w_2_place", "w_2_shade"));
  EXPECT_EQ(ops()[1]["name"], "w_shade");
  EXPECT_EQ(ops()[1]["kernels"][1]["choices"], nlohmann::json({{"N", 2}}));
}

using Preludes = Stages;

TEST_F(Preludes, APreludeMayBringTheVersionAndSeesTheParameters) {
  write("k.comp", "layout(binding = 0) buffer Y { T y; };\nvoid main() { y = T(SCALE); }");
  write("parts/head.glsl", "#version 450\n#include \"types.h\"");
  write("parts/types.h", "#ifdef WHOLE\n#define T int\n#else\n#define T float\n#endif\n");
  write("scale.h", "#define SCALE ${N * 2}");
  write("s.yaml",
        "k: {prelude: [parts/head.glsl, scale.h], params: {N: 3}, forall: {WHOLE: [false, true]}}");
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("k_False", "k_True"));
  EXPECT_EQ(entry("k_True")["bindings"][0]["scalar"], "i32");
  EXPECT_EQ(entry("k_False")["bindings"][0]["scalar"], "f32");
  EXPECT_THAT(source("k_True.glsl"),
              AllOf(StartsWith("#version 450\n#define WHOLE 1\n"), HasSubstr("SCALE 6\n")));
  write("scale.h", "#define SCALE 1\n\nwrong;");
  EXPECT_THAT(build(), HasSubstr("scale.h:3:"));
  write("scale.h", "");
  EXPECT_THAT(build(), HasSubstr("k.comp:2:"));
  write("s.yaml", "k:\n  prelude: absent.h");
  EXPECT_THAT(build(), HasSubstr("s.yaml:2:12: error: cannot find 'absent.h'"));
}

TEST_F(Preludes, TheShadersOwnVersionStaysFirst) {
  write("k.comp", kEmptyMain);
  write("w.wgsl", kComputeEntry);
  write("p.h", "#version 450\n// first");
  write("q.wgsl", "enable f16;");
  write("s.yaml", "k: {prelude: p.h}\nw: {prelude: q.wgsl}");
  ASSERT_EQ(build(), "");
  EXPECT_EQ(source("k.glsl"), "#version 460\n// first\nvoid main() {}\n");
  EXPECT_EQ(source("w.wgsl"), "enable f16;\n" + kComputeEntry);
}

using PlainWgsl = Stages;

TEST_F(PlainWgsl, ParametersAndHeadersReachIt) {
  write("w.wgsl", "#include \"body.wgsl\"\n");
  write("body.wgsl",
        "#include \"types.tmpl\"\n@group(0) @binding(0) var<storage> y: T;\n"
        "@compute @workgroup_size(WIDTH) fn main() { _ = y; }");
  write("types.tmpl", "#ifdef WHOLE\n#define T i32\n#else\n#define T f32\n#endif");
  write("s.yaml", "w: {params: {WIDTH: 1}, forall: {KIND: [WHOLE, REAL]}, defines: $KIND}");
  request.definitions = {parse_definition("WIDTH=32")};
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("w_REAL", "w_WHOLE"));
  EXPECT_EQ(entry("w_WHOLE")["bindings"][0]["scalar"], "i32");
  EXPECT_EQ(entry("w_REAL")["workgroup_size"][0]["default"], 32);
  write("types.tmpl", "#define T u32");
  ASSERT_EQ(build(), "");
  EXPECT_EQ(entry("w_WHOLE")["bindings"][0]["scalar"], "u32");
  write("types.tmpl", "#define T u32\n\nconst a: T = -1;");
  EXPECT_THAT(build(), AllOf(HasSubstr("types.tmpl:3:14: error"), HasSubstr("body.wgsl:1:1"),
                             HasSubstr("w.wgsl:1:1")));
}

TEST_F(PlainWgsl, AFlagLeavesDeclaredNamesAndTheLanguagesOwnAlone) {
  const std::string text =
      "enable subgroups; const N = 1; var<private> V = max(N, 2); struct S { M: u32 }\n" +
      kComputeEntry;
  write("w.wgsl", text);
  write("k.comp", glsl("// ${N} ${V} ${M} ${max} ${subgroups}\ny[${0}] = 1;"));
  for (const char* flag : {"N=5", "V=5", "M=5", "max=5", "subgroups=5"})
    request.definitions.push_back(parse_definition(flag));
  ASSERT_EQ(build(), "");
  EXPECT_EQ(source("w.wgsl"), text);
}

}  // namespace
}  // namespace shadergen::tool
