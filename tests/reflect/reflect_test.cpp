#include <gmock/gmock.h>

#include "reflect/feature_table.hpp"
#include "reflect/module_of.hpp"
#include "shadergen/device.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Interface interface_of(std::string_view text) { return module_of(text).interface; }

std::vector<std::string> summary(const Interface& interface) {
  std::vector<std::string> lines;
  lines.reserve(interface.bindings.size());
  for (const Binding& binding : interface.bindings) {
    lines.push_back(fmt::format("{}.{} {} {} {}", binding.set, binding.binding, binding.name,
                                name_of(binding.kind), name_of(binding.access)));
  }
  return lines;
}

std::vector<std::string> summary(const Field& block) {
  std::vector<std::string> lines;
  lines.reserve(block.parts.size());
  for (const Field& member : block.parts) {
    lines.push_back(
        fmt::format("{} {} {}+{}", member.name, type_text(member), member.offset, member.size));
  }
  return lines;
}

uint64_t with(const Interface& interface, uint32_t step, std::vector<uint64_t> constants) {
  std::vector<uint64_t> values(interface.steps.size());
  evaluate(interface.steps, constants, values);
  return values[step];
}

constexpr std::string_view kEveryKind = R"(
  layout(std430, set=0,binding=0) buffer A { float a[]; };
  layout(
      binding = 1)
  buffer
  B { float b[]; };
  layout(binding = 2) buffer C { uint n; uint m; } counter;
  layout(binding = 3) buffer D { float measured[]; };
  layout(binding = 4) uniform E { float idle; };
  layout(set = 1, binding = 0, r32f) uniform image3D volume;
  layout(set = 1, binding = 1) uniform sampler2DArray layers;
  layout(set = 1, binding = 2) uniform texture2D bare;
  layout(set = 1, binding = 3) uniform sampler how;
  layout(set = 1, binding = 4) uniform samplerBuffer texels;
  void store(float v) { b[0] = v; }
  void main() {
    store(a[0] + measured.length() + texelFetch(layers, ivec3(0), 0).x + texelFetch(texels, 0).x +
          textureLod(sampler2D(bare, how), vec2(0), 0).x);
    imageStore(volume, ivec3(0), vec4(atomicAdd(counter.n, 1)));
  })";

TEST(Reflect, AccessIsWhatTheCodeDoesAtEveryLevel) {
  for (const auto level : {Optimization::none, Optimization::tuned, Optimization::performance}) {
    EXPECT_THAT(
        summary(module_of(kEveryKind, {level}).interface),
        ElementsAre("0.0 a storage buffer read", "0.1 b storage buffer write",
                    "0.2 counter storage buffer read-write", "0.3 measured storage buffer query",
                    "0.4 idle uniform buffer unused", "1.0 volume storage image write",
                    "1.1 layers combined image sampler read", "1.2 bare sampled image read",
                    "1.3 how sampler read", "1.4 texels uniform texel buffer read"));
  }
}

TEST(Reflect, ImagesHaveAShapeAndAFormat) {
  const Interface interface = interface_of(kEveryKind);
  EXPECT_EQ(interface.bindings[5].format, Format::r32f);
  EXPECT_EQ(interface.bindings[5].image_shape, ImageShape::d3);
  EXPECT_EQ(interface.bindings[6].image_shape, ImageShape::d2_array);
}

TEST(Reflect, BlocksHaveTheirOffsetsAndStrides) {
  const Interface interface = interface_of(R"(
    struct Light { vec3 colour; float power; };
    layout(binding = 0) uniform U {
      vec3 a[2]; uint b; mat3 m; float f[4]; Light light; layout(row_major) mat2x3 r;
    } u;
    layout(push_constant) uniform P { layout(offset = 16) int first; vec2 second; };
    void main() {})");
  EXPECT_THAT(
      summary(*interface.bindings[0].block),
      ElementsAre("a array<vec3<f32>, 2> 0+32", "b u32 32+4", "m mat3x3<f32> 48+48",
                  "f array<f32, 4> 96+64", "light Light 160+16", "r row_major mat2x3<f32> 176+48"));
  EXPECT_THAT(summary(*interface.push), ElementsAre("first i32 16+4", "second vec2<f32> 24+8"));
}

TEST(Reflect, VariablesAtOneBindingAreOne) {
  const Interface interface = interface_of(R"(
    layout(binding = 0) buffer A { float x[]; };
    layout(binding = 0) buffer B { vec4 x4[]; };
    void main() { x[0] = x4[1].y; })");
  EXPECT_THAT(summary(interface), ElementsAre("0.0 x storage buffer read-write"));
  EXPECT_THAT(interface.bindings[0].aliases, ElementsAre("x4"));
  EXPECT_THAT(error_of([] {
                interface_of(
                    "layout(binding = 0) buffer A { float x[]; };"
                    "layout(binding = 0) uniform B { float y; }; void main() { x[0] = y; }");
              }),
              HasSubstr("share set 0, binding 0"));
}

TEST(Reflect, SizesFollowTheConstants) {
  const Interface interface = interface_of(R"(
    layout(local_size_x_id = 0, local_size_y = 2) in;
    layout(constant_id = 5) const int TILE = 4;
    layout(constant_id = 6) const float GAIN = 1.5;
    shared vec3 tile[TILE * 2 + 1];
    shared float lanes[gl_WorkGroupSize.x];
    shared float never_used[1000];
    layout(binding = 0) buffer Y { float y[]; };
    void main() { y[0] = tile[int(y[1])].x + lanes[int(y[2])] * GAIN; })");
  ASSERT_EQ(interface.constants.size(), 3);
  EXPECT_EQ(interface.constants[0].name, "local_size_x");
  EXPECT_EQ(default_text(interface.constants[2]), "1.5");
  EXPECT_EQ(with(interface, interface.workgroup_size[0], {64, 4, 0}), 64);
  EXPECT_EQ(interface.by_default(interface.workgroup_size[1]), 2);
  EXPECT_EQ(interface.by_default(interface.shared_bytes), 9 * 16 + 4);
  EXPECT_EQ(with(interface, interface.shared_bytes, {64, 100, 0}), 201 * 16 + 64 * 4);
  EXPECT_THAT(interface.constants_behind(interface.shared_bytes), ElementsAre(0, 1));
}

TEST(Reflect, NeededFeaturesAreNamedAsInVulkan) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"shaderFloat16",
       "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
       "layout(binding = 0) buffer B { float16_t h[]; }; void main() { h[0] *= h[1]; }"},
      {"storageBuffer8BitAccess",
       "#extension GL_EXT_shader_8bit_storage : require\n"
       "layout(binding = 0) buffer B { uint8_t b[]; }; void main() { b[0] = uint8_t(int(b[1]) + "
       "1); }"},
      {"subgroupArithmetic",
       "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
       "layout(binding = 0) buffer B { float x; }; void main() { x = subgroupAdd(x); }"},
      {"shaderSharedFloat32AtomicAdd",
       "#extension GL_EXT_shader_atomic_float : require\n"
       "shared float sum; void main() { atomicAdd(sum, 1.0); }"},
      {"shaderDeviceClock",
       "#extension GL_EXT_shader_realtime_clock : require\n"
       "layout(binding = 0) buffer B { uvec2 t; }; void main() { t = clockRealtime2x32EXT(); }"},
      {"shaderStorageImageWriteWithoutFormat",
       "layout(binding = 0) writeonly uniform image2D i; void main() { imageStore(i, ivec2(0), "
       "vec4(0)); }"},
      {"scalarBlockLayout",
       "#extension GL_EXT_scalar_block_layout : require\n"
       "layout(scalar, binding = 0) buffer B { vec3 v[]; }; void main() { v[0] = v[1]; }"},
      {"uniformBufferStandardLayout",
       "#extension GL_EXT_scalar_block_layout : require\n"
       "layout(std430, binding = 0) uniform U { float f[4]; };"
       "layout(binding = 1) buffer B { float y; }; void main() { y = f[1]; }"},
  };
  for (const auto& [feature, text] : cases)
    EXPECT_THAT(interface_of(text).features, Contains(feature));
  EXPECT_THAT(interface_of(kEveryKind).features, IsEmpty());
}

TEST(Reflect, TheRuntimeCanEnableEveryFeatureThatIsNamed) {
  const std::vector<std::string_view> known = known_features();
  for (const auto& need : reflection::kCapabilityNeeds) {
    EXPECT_TRUE(need.feature.empty() || std::ranges::binary_search(known, need.feature))
        << need.feature;
  }
}

TEST(Reflect, FeaturesThatNoCapabilityGivesAwayAreFoundAndCanBeEnabled) {
  const std::string block =
      "\nlayout(binding = 0) buffer B { uint u; float f; int64_t wide; }; void main() {";
  const auto features_of = [&](std::string_view start, std::string_view body) {
    return module_of(fmt::format("#extension GL_ARB_gpu_shader_int64 : require\n{}{}{}}}", start,
                                 block, body),
                     {.vulkan_minor = 2})
        .interface.features;
  };
  const std::string ballot = "#extension GL_KHR_shader_subgroup_ballot : require";
  const std::string vote =
      "#extension GL_KHR_shader_subgroup_vote : require\n"
      "#extension GL_EXT_shader_subgroup_extended_types_int64 : require";
  const std::tuple<std::string_view, std::string, std::string_view> cases[] = {
      {"shaderSubgroupExtendedTypes", vote, "u = uint(subgroupAllEqual(wide));"},
      {"subgroupBroadcastDynamicId", ballot, "f = subgroupBroadcast(f, u);"},
      {"VK_AMD_shader_trinary_minmax", "#extension GL_AMD_shader_trinary_minmax : require",
       "f = max3(f, 1.0, float(u));"},
      {"VK_AMD_shader_ballot", "#extension GL_AMD_shader_ballot : require",
       "u = swizzleInvocationsAMD(u, uvec4(0));"},
      {"shaderCoreBuiltins", "#extension GL_ARM_shader_core_builtins : require",
       "u = gl_CoreIDARM;"},
      {"shaderDenormPreserveFloat32",
       "#extension GL_EXT_spirv_intrinsics : require\n"
       "spirv_execution_mode(capabilities = [4464], 4459, 32);",
       "f *= f;"}};
  const std::vector<std::string_view> known = known_features();
  for (const auto& [feature, start, body] : cases) {
    const std::vector<std::string> features = features_of(start, body);
    EXPECT_THAT(features, Contains(feature));
    EXPECT_THAT(features, testing::IsSubsetOf(known));
  }
  EXPECT_THAT(features_of(vote, "u = uint(subgroupAllEqual(f));"),
              ElementsAre("shaderInt64", "subgroupBasic", "subgroupVote"));
  EXPECT_THAT(features_of(ballot, "f = subgroupBroadcast(f, 1);"),
              ElementsAre("shaderInt64", "subgroupBallot", "subgroupBasic"));
}

TEST(Reflect, CooperativeMatricesGiveTheirProducts) {
  if (!glsl_has_extension("GL_KHR_cooperative_matrix"))
    GTEST_SKIP() << "this glslang predates them";
  const Interface interface = interface_of(R"(
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(constant_id = 0) const int K = 8;
    layout(binding = 0) buffer X { float16_t x[]; };
    layout(binding = 1) buffer Y { float y[]; };
    void main() {
      coopmat<float16_t, gl_ScopeSubgroup, 16, K, gl_MatrixUseA> a;
      coopmat<float16_t, gl_ScopeSubgroup, K, 32, gl_MatrixUseB> b;
      coopMatLoad(a, x, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
      coopMatLoad(b, x, 0, 32, gl_CooperativeMatrixLayoutRowMajor);
      coopMatStore(coopMatMulAdd(a, b, coopmat<float, gl_ScopeSubgroup, 16, 32, gl_MatrixUseAccumulator>(0)),
                   y, 0, 32, gl_CooperativeMatrixLayoutRowMajor);
    })");
  EXPECT_THAT(summary(interface),
              ElementsAre("0.0 x storage buffer read", "0.1 y storage buffer write"));
  ASSERT_EQ(interface.matrix_products.size(), 1);
  const MatrixProduct& product = interface.matrix_products[0];
  EXPECT_EQ(interface.by_default(product.n), 32);
  EXPECT_EQ(with(interface, product.k, {16}), 16);
  EXPECT_EQ(std::pair(product.a, product.result), std::pair(Scalar::f16, Scalar::f32));
}

TEST(Reflect, AStoredInterfaceComesBackWholeOrNotAtAll) {
  const Interface interface = interface_of(kEveryKind);
  const std::string bytes = serialize(interface);
  EXPECT_EQ(deserialize(bytes), interface);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT(error_of([&] { deserialize(bytes.substr(0, size)); }), HasSubstr("damaged"));
  }
}

}  // namespace
}  // namespace shadergen::tool
