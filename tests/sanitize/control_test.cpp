#include <numeric>

#include "frontend/glsl/glsl.hpp"
#include "sanitize/kernel.hpp"

namespace shadergen::tool::sanitize {
namespace {

TEST(Barriers, AnEarlyReturnIsNoted) {
  EXPECT_THAT(kernel(8, "", "if (t >= 5)\nreturn;\nbarrier();").run(),
              ElementsAre("4: divergent barrier: only 5 of the 8 invocations reach this barrier "
                          "together, such as invocation (0, 0, 0) of workgroup (0, 0, 0) "
                          "[3: invocation (5, 0, 0) of workgroup (0, 0, 0) has returned here]"));
}

TEST(Barriers, AllMustReachTheSameOneInTheSameIteration) {
  for (const char* body :
       {"if (t < 4) barrier(); else barrier();", "for (uint i = 0; i < t; ++i) barrier();",
        "for (uint i = 0; i < 2; ++i) if (i == t % 2) barrier();"}) {
    EXPECT_THAT(kernel(8, "", body).places(), ElementsAre("2: divergent barrier")) << body;
  }
}

TEST(Barriers, InvocationsMeetAgainAfterEachConstruct) {
  Trial trial =
      kernel(8, "uint f(uint t) { if (t < 3) return 1; for (;;) if (++t > 9) return t; }", R"(
    if (gl_WorkGroupID.x == 1) return;
    uint sum = 0;
    for (uint round = 0; round < 2; ++round) {
      for (uint i = 0;; ++i) { if (i == t) break; if (i % 2 == 0) continue; sum += i; }
      barrier();
      switch (t) { case 0: sum += 100; case 1: sum += 200; break; default: sum += f(t); }
      barrier();
    }
    y[t] = sum;)");
  EXPECT_THAT(trial.output(8).groups(2).run(), IsEmpty());
  EXPECT_THAT(trial.values(0), ElementsAre(600, 400, 4, 22, 28, 28, 38, 38));
}

TEST(Loops, AnEndlessOneStopsAtTheLimit) {
  for (const char* loop : {"while (g == 9) ++t;", "while (g == 9 && atomicAdd(y[0], 0) == 0);"}) {
    Trial trial = kernel(4, "", loop);
    trial.zeros(1).groups(3).options.max_steps = 2000;
    EXPECT_THAT(trial.run(),
                ElementsAre("2: endless loop: invocation (1, 0, 0) of workgroup (2, 0, 0) "
                            "is still in this loop after its workgroup's 2000 iterations"));
    EXPECT_EQ(trial.result.workgroups, 2U);
  }
}

TEST(Workgroups, ABoundKeepsTheCornersAndTheirNeighbours) {
  Trial trial = kernel(1, "", "y[gl_WorkGroupID.y * 10 + gl_WorkGroupID.x] = 1;");
  trial.zeros(100).dispatch.groups = {10, 10, 1};
  trial.options.max_workgroups = 16;
  EXPECT_THAT(trial.run(), IsEmpty());
  const std::vector<uint32_t> ran = trial.values(0);
  EXPECT_EQ(trial.result.workgroups, 16U);
  EXPECT_EQ(std::accumulate(ran.begin(), ran.end(), 0U), 16U);
  for (const size_t group : {0, 1, 9, 10, 89, 90, 98, 99}) EXPECT_EQ(ran[group], 1U) << group;
}

TEST(Programs, ConstantsSetSizesAndBranches) {
  Trial trial(glsl_module(R"(layout(local_size_x_id = 0) in;
    layout(constant_id = 1) const int N = 1; layout(constant_id = 2) const bool TWICE = false;
    layout(binding = 0) buffer Y { uint y[]; }; shared uint s[N * 2];
    void main() { debugPrintfEXT("%d", N); y[gl_LocalInvocationID.x] = s.length() * (TWICE ? 2 : 1); })"));
  trial.output(3).specialization.constants = {{0, 3}, {1, 5}, {2, 1}};
  EXPECT_THAT(trial.run(), IsEmpty());
  EXPECT_THAT(trial.values(0), ElementsAre(20, 20, 20));
}

TEST(Programs, WhatIsNotSupportedIsRefusedByName) {
  const auto refusal = [](Trial trial) -> std::string {
    try {
      trial.run();
    } catch (const Error& error) {
      return error.diagnostics().front().text;
    }
    return "accepted";
  };
  EXPECT_EQ(refusal(kernel(1, "", "y[0] = clockRealtime2x32EXT().x;")),
            "the sanitizer does not support OpReadClockKHR");
  EXPECT_THAT(refusal(std::move(kernel(1, "", "").subgroups_of(48))), HasSubstr("power of two"));
  EXPECT_EQ(refusal(Trial({1, 2, 3})), "the module is not SPIR-V");
}

TEST(Programs, AFindingIsAtItsStatementAndNotAtAConstantThatItUses) {
  Trial trial(glsl_module(R"(layout(constant_id = 0) const uint N = 0;
const uint NONE = N * 2;
const uint MANY = N +
                  NONE + 9;
layout(binding = 0) buffer Y { uint y[]; };
void main() {
const uint t = y[0];
y[0] = t / NONE;
const uint far = y[t + MANY];
})"));
  EXPECT_THAT(trial.zeros(1).places(), ElementsAre("8: undefined operation", "9: out of bounds"));
}

TEST(Subgroups, OnlyModulesThatUseThemDependOnTheirSize) {
  const auto depends = [](std::string_view value) {
    return depends_on_subgroup_size(glsl_module(fmt::format(
        "layout(binding = 0) buffer Y {{ uint y; }}; void main() {{ y = {}; }}", value)));
  };
  EXPECT_FALSE(depends("gl_LocalInvocationIndex"));
  EXPECT_TRUE(depends("gl_SubgroupSize"));
  EXPECT_FALSE(depends("3; controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0)"));
  EXPECT_TRUE(depends("0; controlBarrier(gl_ScopeSubgroup, gl_ScopeWorkgroup, 0, 0)"));
  EXPECT_TRUE(
      depends("0; memoryBarrier(gl_ScopeSubgroup, gl_StorageSemanticsBuffer, "
              "gl_SemanticsRelease)"));
  EXPECT_TRUE(depends("atomicAdd(y, 1, gl_ScopeSubgroup, 0, 0)"));
}

TEST(Subgroups, EverySizeIsEmulated) {
  for (uint32_t size = kMinSubgroupSize; size <= kMaxSubgroupSize; size *= 2) {
    Trial trial = kernel(192, "", R"(uvec4 odd = subgroupBallot(t % 2 == 1);
      uint all[] = uint[](subgroupAdd(1), subgroupExclusiveAdd(2), subgroupBallotBitCount(odd),
        subgroupBallotFindMSB(odd), subgroupBallotBitCount(gl_SubgroupLtMask), gl_NumSubgroups);
      for (uint i = 0; i < 6; ++i) y[t * 6 + i] = all[i];)");
    ASSERT_THAT(trial.output(192 * 6).subgroups_of(size).run(), IsEmpty());
    std::vector<uint32_t> expected;
    for (uint32_t t = 0; t < 192; ++t) {
      const uint32_t lanes = std::min(size, 192 - t / size * size);
      expected.insert(expected.end(),
                      {lanes, t % size * 2, lanes / 2, lanes - 1, t % size, (191 + size) / size});
    }
    EXPECT_EQ(trial.values(0), expected) << size;
  }
}

class CooperativeMatrices : public testing::Test {
  void SetUp() override {
    if (!glsl_has_extension("GL_KHR_cooperative_matrix")) GTEST_SKIP() << "this glslang has none";
  }
};

// Of a 16 x 16 matrix by its transpose, which reaches shared memory up to `rows`.
Trial gram(uint32_t lanes, int rows, std::string_view type,
           std::string_view between = "barrier();") {
  Trial trial =
      kernel(lanes, fmt::format("shared {} s[256];", type),
             fmt::format(R"(
    for (uint i = t; i < {1} * 16; i += {2}) s[i] = {0}(float(i % 7));
    {3}
    coopmat<{0}, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> a;
    coopmat<{0}, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> b;
    coopMatLoad(a, s, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, s, 0, 16, gl_CooperativeMatrixLayoutColumnMajor);
    #define Sums(T) coopmat<T, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
    coopMatStore(Sums(uint)(coopMatMulAdd(a, b, Sums({4})(1)) * {4}(2)), y, 0, 16,
                 gl_CooperativeMatrixLayoutRowMajor);)",
                         type, rows, lanes, between, type == "uint8_t" ? "uint" : "float"));
  trial.output(256).subgroups_of(lanes);
  return trial;
}

TEST_F(CooperativeMatrices, MultiplyAtEverySubgroupSize) {
  std::vector<uint32_t> expected(256, 2);
  for (uint32_t i = 0; i < 256 * 16; ++i) {
    expected[i / 16] += 2 * ((i / 256 * 16 + i % 16) % 7) * (i % 256 % 7);
  }
  for (const auto& [size, type] :
       {std::pair(8, "float16_t"), std::pair(32, "bfloat16_t"), std::pair(128, "uint8_t")}) {
    if (type[0] == 'b' && !glsl_has_extension("GL_EXT_bfloat16")) continue;
    Trial trial = gram(size, 16, type);
    EXPECT_THAT(trial.run(), IsEmpty());
    EXPECT_EQ(trial.values(0), expected) << type;
  }
}

TEST_F(CooperativeMatrices, AreCheckedLikeAnyAccess) {
  EXPECT_THAT(gram(32, 16, "float16_t", "").places(), testing::Contains("8: data race"));
  EXPECT_THAT(gram(32, 16, "float16_t").subgroups_of(64).run(),
              testing::Contains(HasSubstr("only 32 of the 64 invocations of its subgroup")));
  Trial partial = gram(32, 15, "float16_t");
  partial.memory(0).is_output = false;
  EXPECT_THAT(partial.run(), IsEmpty());
  for (size_t i = 0; i < 256; ++i) {
    EXPECT_EQ(partial.memory(0).uninitialised[i * 4] != 0, i / 16 == 15 || i % 16 == 15) << i;
  }
}

}  // namespace
}  // namespace shadergen::tool::sanitize
