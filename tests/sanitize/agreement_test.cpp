// The interpreter's results against a device's.
#include "compile/optimize/optimize.hpp"
#include "compile/random_program.hpp"
#include "frontend/glsl/glsl.hpp"
#include "platform/files.hpp"
#include "sanitize/kernel.hpp"
#include "sanitize/made_up.hpp"
#include "support/device.hpp"

namespace shadergen::tool::sanitize {
namespace {

Device& plain_device() {
  static Device device;
  return device;
}

void expect_agreement(const Words& module, std::string_view what) {
  const Comparison comparison = compare_with_device(plain_device(), module, {}, true);
  if (comparison.detail.ends_with("which the device lacks")) GTEST_SKIP() << comparison.detail;
  EXPECT_EQ(comparison.verdict, Verdict::equal) << comparison.detail << '\n' << what;
}

// Each of 64 invocations stores each expression as `type`, so element i is of expression i / 64.
void expect_agreement_of(std::string_view type, const std::vector<std::string_view>& expressions,
                         std::string_view declarations = "") {
  std::string text = fmt::format(R"(layout(local_size_x = 64) in;
    layout(binding = 0) buffer Y {{ {} y[]; }};
    layout(binding = 1) readonly buffer Integers {{ uvec4 integers[]; }};
    layout(binding = 2) readonly buffer Reals {{ vec4 reals[]; }};
    {}
    void main() {{
      uint g = gl_GlobalInvocationID.x, lane = gl_SubgroupInvocationID;
      uvec4 U = integers[g]; uint u = U.x, v = U.y; int i = int(U.z), j = int(U.w);
      vec4 A = reals[g], B = reals[g + 64], C = reals[g + 128]; float a = A.x, b = A.y, c = A.z;
      uint64_t w = pack64(U.xy), x = pack64(U.zw); int64_t k = int64_t(w);
      mat3 M = mat3(A.xyz, B.xyz, C.xyz) + mat3(3); uint spare; int power; float whole;
  )",
                                 type, declarations);
  for (size_t i = 0; i < expressions.size(); ++i) {
    text += fmt::format("y[{} * 64 + g] = {}({});\n", i, type, expressions[i]);
  }
  expect_agreement(glsl_module(text + '}'), text);
}

TEST(Agreement, Integers) {
  // clang-format off
  expect_agreement_of("uint", {
      "u / (v >> 20 | 1)", "u % (v >> 20 | 1)", "i / (j >> 20 | 2)", "abs(i >> 1) % 77", "i >> v % 32",
      "sign(i) + min(i, j) + max(u, v)", "clamp(i, -9999999, 99999999)", "findLSB(u << v % 32 << 5)",
      "findMSB(u >> v % 32 >> 5)", "findMSB(i >> v % 32)", "bitCount(u)", "bitfieldReverse(u)",
      "bitfieldExtract(i, int(u % 17), int(v % 17))", "bitfieldExtract(u, 0, int(v % 33))",
      "bitfieldInsert(u, v, int(u % 17), int(v % 17))", "uaddCarry(u, v, spare) + spare",
      "usubBorrow(u, v, spare) + spare", "(umulExtended(u, v, spare, U.w), spare)",
      "(imulExtended(i, j, power, j), power)", "U[v % 4]", "any(lessThan(U.xy, U.zw))",
      "int8_t(i) * int8_t(j) >> 2", "int16_t(i) / int16_t(j >> 24 | 2)", "uint8_t(u) + uint8_t(v)",
      "int8_t(i) < int8_t(j)", "~uint16_t(u)", "abs(int16_t(i))", "unpack8(i).z", "pack32(u8vec4(U))",
      "w * x >> 29", "w / (x >> 40 | 1ul)", "k >> v % 64", "k < int64_t(x)", "int64_t(i) >> 20",
      "int(a * 1e6)", "int64_t(a * 1e15) >> 20", "packUnorm4x8(A)", "packSnorm2x16(A.xy)",
      "packSnorm4x8(A * 2)", "packHalf2x16(vec2(i >> 22, 0.25))",
      "(frexp(a, power), power)", "isnan(uintBitsToFloat(u | 0x7f000000))",
      "float16BitsToUint16(uint16BitsToFloat16(uint16_t(u & 0xbfff)))"});
  // clang-format on
}

TEST(Agreement, Floats) {
  // clang-format off
  expect_agreement_of("float", {
      "a / (b + 2)", "mod(a * 9, b + 2)", "fma(a, b, c)", "floor(a * 5) + ceil(b * 5) / 8",
      "roundEven(a * 5) + trunc(b * 5) / 8", "fract(a * 5)", "sign(a) * abs(b)", "sin(a) + cos(b)",
      "tan(a)", "atan(a, b)", "atan(a)", "asin(a / 2) / 9", "acos(a / 2) / 9", "sinh(a) + cosh(b)",
      "tanh(a)", "asinh(a) + acosh(b + 3) + atanh(c / 2)", "pow(a + 1.5, b)", "exp(a) + exp2(b)",
      "log(a + 2) + log2(b + 2)", "sqrt(a + 1) + inversesqrt(b + 2)", "radians(a) + degrees(b) / 9",
      "clamp(a, -0.5, 0.25)", "mix(a, b, c)", "step(a, b)", "smoothstep(-0.5, 0.75, a)",
      "ldexp(a, i >> 30)", "frexp(a, power)", "modf(a * 5, whole) + whole / 8", "length(A)",
      "distance(A, B)", "normalize(A).y", "cross(A.xyz, B.xyz)[g % 3]", "faceforward(A, B, C).z",
      "reflect(A, B).w", "refract(normalize(A), normalize(B), 0.6).x", "determinant(M) / 9",
      "inverse(M)[g % 3][g / 3 % 3]", "(M * A.xyz).y", "(A.xyz * M).y", "(M * transpose(M))[1][2]",
      "outerProduct(A, B.xy)[1][2]", "unpackUnorm4x8(u).y + unpackSnorm2x16(v).y",
      "unpackSnorm4x8(u).w", "unpackHalf2x16(u & 0xb7ffffff).y", "float(i) / 1e9", "float(k) / 1e18",
      "double(a) * sqrt(double(b) + 1.0lf)", "table[g % 3].rows[u % 2][v % 3]",
      "(M = table[1].columns, M[g % 3].y)", "(mat2x3(table[u % 4].rows) * A.xy).z"},
      "struct S { mat2x3 rows; mat3 columns; };"
      "layout(binding = 3, row_major) readonly buffer T { S table[]; };");
  // clang-format on
}

TEST(Agreement, Halves) {
  expect_agreement_of("float16_t",
                      {"float16_t(a) * float16_t(b) + float16_t(c)", "exp(float16_t(a))",
                       "dot(f16vec4(A), f16vec4(B))", "float16_t(int8_t(i)) / 64.0hf",
                       "isinf(float16_t(a * 4e2) * float16_t(b * 4e2) * 1000.0hf)"});
}

TEST(Agreement, Subgroups) {
  // clang-format off
  expect_agreement_of("uint", {
      "subgroupAdd(u)", "subgroupInclusiveMul(u)", "subgroupExclusiveMin(i)", "subgroupExclusiveMax(i)",
      "subgroupMax(u) + subgroupAnd(u | v) + subgroupOr(u & v) + subgroupXor(u)", "subgroupMin(a) * 1e6 + 2e6",
      "subgroupAdd(w) >> 20", "subgroupMax(int8_t(i))", "subgroupElect()", "subgroupAll(u > 1 << 28)",
      "subgroupAny(u < 1 << 28)", "subgroupAllEqual(u >> 31 | g / 32)", "subgroupBroadcast(u, 2)",
      "subgroupShuffle(u, v % gl_SubgroupSize)", "subgroupShuffleXor(U, 3).y", "subgroupBallot(i < 0).x",
      "mix(0u, subgroupShuffleUp(u, 2), lane >= 2)", "subgroupQuadBroadcast(u, 1)",
      "subgroupQuadSwapVertical(u) - subgroupQuadSwapDiagonal(v)", "gl_SubgroupGeMask.x << 28",
      "subgroupBallotInclusiveBitCount(subgroupBallot(i < 0))", "gl_SubgroupEqMask.x",
      "subgroupBallotBitExtract(subgroupBallot(i < 0), v % 4)", "subgroupBallotFindLSB(subgroupBallot(lane > 1))",
      "i < 0 ? subgroupBroadcastFirst(u) + subgroupExclusiveAdd(v) : subgroupAdd(1)"});
  // clang-format on
}

TEST(Agreement, Images) {
  expect_agreement_of(
      "float",
      {"texelFetch(volume, ivec3(U.xyz % 16), 0).z", "textureLod(plane, A.xy * 2, 0).y",
       "textureLodOffset(layers, A.xyz * vec3(1, 1, 9), 0, ivec2(1, -2)).w",
       "textureGather(plane, A.xy, 2)[g % 4]", "textureGrad(plane, A.xy, B.xy, C.xy).x",
       "textureSize(layers, 0)[g % 3]", "imageLoad(bytes, ivec2(U.xy % 16))[g % 4]",
       "(imageStore(halves, ivec2(g % 16, g / 16), A), a)"},
      R"(layout(binding = 3) uniform sampler3D volume; layout(binding = 4) uniform sampler2D plane;
         layout(binding = 5) uniform sampler2DArray layers;
         layout(binding = 6, rgba8_snorm) readonly uniform image2D bytes;
         layout(binding = 7, rgba16f) writeonly uniform image2D halves;)");
}

uint32_t program_count() {
  const char* wanted = std::getenv("SHADERGEN_TEST_PROGRAMS");
  return wanted != nullptr ? std::stoul(wanted) : 20;
}

// Optimised modules have phis and switches that only break, where glslang's have variables.
TEST(Agreement, RandomGlslPrograms) {
  if (skips_on_swiftshader(plain_device(), kOptimiserFaults)) return;
  for (uint32_t seed = 0; seed < program_count(); ++seed) {
    const std::string text = random_program(seed);
    const Words module = compile_glsl(text, {}, {}).spirv;
    expect_agreement(seed % 2 == 0 ? module : optimize(module, {Optimization::tuned}).value().spirv,
                     text);
  }
}

TEST(Agreement, RandomWgslPrograms) {
  if (skips_on_swiftshader(plain_device(), "loses a load of a lane that leaves a loop early"))
    return;
  size_t count = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(SHADERGEN_WGSL_PROGRAMS)) {
    const std::string text = read_file(file);
    expect_agreement(wgsl_module(text), text);
    ++count;
  }
  EXPECT_GE(count, 10U);
}

}  // namespace
}  // namespace shadergen::tool::sanitize
