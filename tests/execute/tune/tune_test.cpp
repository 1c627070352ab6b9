#include "execute/tune/tune.hpp"

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "support/device.hpp"
#include "support/hooks.hpp"
#include "support/scratch.hpp"
#include "trial.hpp"

namespace shadergen::tool::tune {
namespace {

using testing::HasSubstr;

// Each FLAW but 0 spoils the result in a way of its own.
constexpr std::string_view kShader = R"(#version 450
layout(constant_id = 0) const uint THREADS = 1;
layout(constant_id = 1) const uint FLAW = 0;
layout(local_size_x_id = 0) in;
layout(binding = 0) readonly buffer X { ${DTYPE} x[]; };
layout(binding = 1) buffer Y { ${DTYPE} y[]; };
layout(push_constant) uniform Push { uint COUNT; };
void main() {
  const uint i = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * THREADS + gl_GlobalInvocationID.x;
  if (i >= COUNT || FLAW == 1 && i == 7) return;
  y[i] = ${"y[i] + " if ADDS else ""}x[i] * ${DTYPE}(FLAW == 2 ? 3.001 : FLAW == 3 ? 4 : 3);
  if (FLAW == 4 && i == 7) y[i] *= ${DTYPE}(1.01);
}
)";

constexpr std::string_view kSpec = R"(scale:
  params: {ADDS: false}
  forall: {DTYPE: [float, int]}
  tune:
    problem: {DTYPE: float, COUNT: 1000}
    try: {THREADS: [8, 32, 64], FLAW: [0]}
    threads: COUNT
    inputs: {x: COUNT}
    outputs: {y: COUNT}
)";

class Tune : public testing::Test {
 protected:
  using Edits = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  TuneResult run(Edits edits = {}, const TuneOptions& options = {}) {
    std::string spec(kSpec);
    for (const auto& [from, to] : edits) spec = replace_all(spec, from, to);
    scratch.write("scale.glsl", kShader);
    const Request request{.inputs = {scratch.write("scale.yaml", spec)}};
    Workspace workspace;
    return tune(plan_and_compile(request, workspace), *device, options);
  }

  std::optional<DeviceExecutor> device{checked_options()};

  static std::set<double> passed(const TuneResult& result, const std::string& constant) {
    std::set<double> values;
    for (const Outcome& outcome : result.outcomes) {
      if (outcome.rejection.empty()) values.insert(outcome.candidate.choice.constants.at(constant));
    }
    return values;
  }

  Scratch scratch;
};

TEST_F(Tune, AChoiceHasItsConstantsHoweverTheSpecNamesThem) {
  for (const char* derived : {"spec.THREADS: 2 * N", "spec: dict(THREADS=2 * N)"}) {
    const std::string keys = fmt::format("derive: {{{}}}\n    try: {{N", derived);
    EXPECT_EQ(passed(run({{"try: {THREADS", keys}}), "THREADS"), (std::set<double>{16, 64, 128}));
  }
}

TEST_F(Tune, TimesEachCandidateOnceAndRanksThem) {
  const TuneResult result = run();
  ASSERT_EQ(result.outcomes.size(), 3);
  EXPECT_EQ(passed(result, "THREADS"), (std::set<double>{8, 32, 64}));
  EXPECT_GT(result.outcomes[0].microseconds(), 0);
  EXPECT_TRUE(std::ranges::is_sorted(result.outcomes, {}, &Outcome::microseconds));
  EXPECT_EQ(to_string(result.reference), "scale_float FLAW=0 THREADS=8");
  EXPECT_EQ(result.winner.choice, result.outcomes[0].candidate.choice);
  EXPECT_EQ(result.winner.device, checked_device().info().name);
  EXPECT_EQ(result.winner.op, "scale");
  EXPECT_EQ(to_string(result.winner.problem), "COUNT=1000 DTYPE=float");
}

TEST_F(Tune, RejectsWrongAndUnwrittenOutputs) {
  const Edits flawed{{"[8, 32, 64]", "[8]"}, {"FLAW: [0]", "FLAW: [0, 1, 2, 3]"}};
  const TuneResult result = run(flawed);
  EXPECT_EQ(passed(result, "FLAW"), std::set<double>{0});
  EXPECT_THAT(
      ranking(result, 10),
      testing::AllOf(
          HasSubstr("reference   scale_float FLAW=0 THREADS=8\n"),
          HasSubstr("1 timed, 3 rejected\n"),
          HasSubstr("FLAW=1 THREADS=8: 'y' is unwritten in 1 of 1000 elements, first at [7]"),
          HasSubstr("FLAW=2 THREADS=8: 'y' differs from the reference's by 3.3e-04")));
  EXPECT_EQ(passed(run(flawed, {.tolerance = 1e-3}), "FLAW"), (std::set<double>{0, 2}));
  // As an integer, the factor of FLAW=2 is right.
  EXPECT_EQ(
      passed(run({{"FLAW: [0]", "FLAW: [0, 2, 3]"}}, {.problem = {{"DTYPE", "int"}}}), "FLAW"),
      (std::set<double>{0, 2}));
}

TEST_F(Tune, D23AReferenceThatLeavesAnElementUnwrittenIsAnError) {
  for (const char* type : {"float", "int"}) {
    EXPECT_THAT(
        error_of([&] { run({{"FLAW: [0]", "FLAW: [1, 0]"}}, {.problem = {{"DTYPE", type}}}); }),
        testing::AllOf(HasSubstr("with the reference"),
                       HasSubstr("'y' is unwritten in 1 of 1000")));
  }
  EXPECT_THAT(error_of([&] { run({{"ADDS: false", "ADDS: true"}}); }),
              HasSubstr("list it under 'inputs' too"));
}

TEST_F(Tune, D23TheSpreadIsShownAndATieIsCalledOne) {
  const auto table = [](std::vector<double> second) {
    TuneResult result{.outcomes = {{.times = {9, 9.5, 10, 11, 30}}, {.times = std::move(second)}}};
    return ranking(result, 10);
  };
  EXPECT_THAT(table({10, 10.5, 11, 12, 12}), testing::AllOf(HasSubstr(" tie      10.00   15.0%"),
                                                            HasSubstr("A tie: 2 candidates")));
  EXPECT_THAT(table({12, 12, 13, 13, 14}),
              testing::AllOf(HasSubstr("   1      10.00   15.0%"), testing::Not(HasSubstr("tie"))));
}

TEST_F(Tune, ANameToTryThatSetsNothingIsAnError) {
  EXPECT_THAT(error_of([&] { run({{"{THREADS:", "{THRAEDS:"}}); }),
              testing::AllOf(HasSubstr("'THRAEDS' under 'try' sets no constant"),
                             HasSubstr("did you mean 'THREADS'?")));
}

TEST_F(Tune, OneWrongElementAmongManyIsRejected) {
  const TuneResult result = run({{"[8, 32, 64]", "[64]"},
                                 {"FLAW: [0]", "FLAW: [0, 4]"},
                                 {"{x: COUNT}", "{x: {shape: COUNT, range: [1, 1]}}"}},
                                {.problem = {{"COUNT", 1'100'000}}});
  EXPECT_THAT(ranking(result, 5), HasSubstr("FLAW=4 THREADS=64: 'y' differs in 1 of 1100000"));
}

TEST_F(Tune, RestoresAnOutputThatIsAnInputToo) {
  const TuneResult result = run({{"ADDS: false", "ADDS: true"},
                                 {"{x: COUNT}", "{x: COUNT, y: {shape: COUNT, range: [5, 6]}}"},
                                 {"FLAW: [0]", "FLAW: [0, 3]"}});
  EXPECT_EQ(passed(result, "THREADS").size(), 3);
  EXPECT_EQ(passed(result, "FLAW"), std::set<double>{0});
}

TEST_F(Tune, LeavesOutWhatTheSpecOrTheDeviceRulesOut) {
  const TuneResult result = run({{"[8, 32, 64]", "[1000000, 8, 32, 64]"},
                                 {"threads:", "where: THREADS != 32\n    threads:"}});
  EXPECT_EQ(passed(result, "THREADS"), (std::set<double>{8, 64}));
  EXPECT_EQ(result.outcomes.size(), 2);
}

TEST_F(Tune, FoldsAGridPastTheDevicesLimitWhereTheSpecAllows) {
  const uint32_t most = checked_device().info().limits().maxComputeWorkGroupCount[0];
  if (most > 1 << 20) GTEST_SKIP() << "the device takes " << most << " workgroups in a row";
  const TuneOptions options{.problem = {{"COUNT", most + 5}}};
  const std::pair<std::string_view, std::string_view> sizes{"[8, 32, 64]", "[64, 1]"};
  EXPECT_THAT(ranking(run({sizes}, options), 5), HasSubstr("(maxComputeWorkGroupCount)"));
  for (const std::string_view grid :
       {"fold: true\n    threads: COUNT", "fold: true\n    groups: ceil_div(COUNT, THREADS)"}) {
    EXPECT_EQ(passed(run({sizes, {"threads: COUNT", grid}}, options), "THREADS"),
              (std::set<double>{1, 64}));
  }
}

// The real driver, but for pipelines whose first constant is 32.
PFN_vkCreateComputePipelines real_create;
VKAPI_ATTR VkResult VKAPI_CALL create_or_fail(VkDevice device, VkPipelineCache cache,
                                              uint32_t count,
                                              const VkComputePipelineCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkPipeline* made) {
  const bool fails = *static_cast<const uint32_t*>(info->stage.pSpecializationInfo->pData) == 32;
  return fails ? VK_ERROR_UNKNOWN : real_create(device, cache, count, info, allocator, made);
}

TEST_F(Tune, APipelineThatTheDriverCannotMakeCostsOnlyItsCandidate) {
  device.emplace(
      Device(hooked(checked_device().handles(), [](std::string_view name, PFN_vkVoidFunction real) {
        if (name != "vkCreateComputePipelines") return real;
        real_create = reinterpret_cast<PFN_vkCreateComputePipelines>(real);
        return reinterpret_cast<PFN_vkVoidFunction>(create_or_fail);
      })));
  const TuneResult result = run();
  EXPECT_EQ(passed(result, "THREADS"), (std::set<double>{8, 64}));
  EXPECT_THAT(ranking(result, 5), HasSubstr("THREADS=32: cannot make the pipeline"));
}

TEST_F(Tune, KeepsToItsBudgetInAHugeSpace) {
  size_t reports = 0;
  const TuneResult result =
      run({{"[8, 32, 64]", "'range(1, 100)', A: range(9999), B: range(9999)"},
           {"threads: COUNT", "threads: COUNT\n    where: A + B >= 0"}},
          {.budget = 20, .progress = [&](size_t, size_t, std::string_view) { ++reports; }});
  EXPECT_EQ(result.outcomes.size(), 20);
  EXPECT_EQ(passed(result, "THREADS").size(), 20);
  EXPECT_EQ(reports, 21);
}

TEST_F(Tune, ATuningFileSelectsItsWinners) {
  Tuning tuning;
  tuning.set(run({}, {.problem = {{"DTYPE", "int"}}, .budget = 1}).winner);
  const Request request{.inputs = {scratch.write("scale.yaml", kSpec)},
                        .only_files = {scratch.write("tuning.txt", tuning.text())}};
  Workspace workspace;
  const Compilation compilation = plan_and_compile(request, workspace);
  ASSERT_EQ(compilation.kernels.size(), 1);
  EXPECT_EQ(compilation.kernels[0].kernel->name, "scale_int");
}

TEST_F(Tune, SaysWhatIsWrongWithASpec) {
  const std::array<std::string_view, 3> cases[] = {
      {"  tune:", ".tune:", "no op has a 'tune' section"},
      {"try:", "tries:", "scale.yaml:6:5: error: "},
      {"    outputs: {y: COUNT}\n", "", "tune needs 'outputs'"},
      {"threads: COUNT", "where: true", "give either 'threads' or 'groups'"},
      {"threads: COUNT", "threads: COUNT / 2", "expected whole numbers from 1 up, not 500.0"},
      {"threads: COUNT", "threads: CUONT", "scale.yaml:7:14: error: "},
      {"{x: COUNT}", "{z: COUNT}", "scale_float has no binding or address named 'z'"},
      {"{x: COUNT}", "{x: [COUNT, 10**9]}", "more than the limit of 2147483648 elements"},
      {"{x: COUNT}", "{x: COUNT * THREADS}", "'x' has another shape or type"},
      {"{x: COUNT}", "{x: {shape: COUNT, type: '\"f33\"'}}", "'f33' is not a type"},
      {"threads: COUNT", "threads: 1\n    derive: {COUNT: 1, FLAW: 0.5}", "cannot hold"},
      {"threads: COUNT", "threads: [COUNT, 1]\n    fold: true",
       "only a single count can be folded"},
      {"{x: COUNT}", "{x: {shape: 3, range: 1}}", "8:35: error: a range is [lowest, highest]"},
      {"[8, 32, 64]", "[1000000]", "fits the device: "},
      {"threads: COUNT", "threads: COUNT\n    prepare: {op: none, threads: 1}",
       "no kernel of an op 'none'"}};
  for (const auto& fault : cases) {
    EXPECT_THAT([&] { run({{fault[0], fault[1]}}); },
                testing::ThrowsMessage<std::exception>(HasSubstr(std::string(fault[2]))));
  }
  EXPECT_THAT(error_of([&] { run({}, {.problem = {{"COUNTS", 1}}}); }),
              HasSubstr("did you mean 'COUNT'?"));
  EXPECT_THAT(error_of([&] { run({}, {.name = "shift"}); }), HasSubstr("with --op: scale"));
  EXPECT_THAT(error_of([&] { run({}, {.reference = "scale_int"}); }),
              HasSubstr("no kernel named 'scale_int'"));
}

// The specs and shadergen::ops each say what a problem is called and which constants fit it.
TEST(TuneBundled, EveryCandidateIsRightAndTheOpsTakeIt) {
  using namespace ops;
  struct Case {
    std::string name;
    lang::Bindings problem;
    reference::Task task;
    Scalar type = Scalar::f32;
  };
  const lang::Bindings pad_problem{{"BATCH", 2}, {"IN_C", 5}, {"IN_H", 6}, {"IN_W", 7}};
  const PadShape pad_shape{{2, 5, 6, 7}, {1, 1}, {1, 1}, {1, 1}};
  const Case cases[] = {
      {"conv2d",
       {{"DTYPE", "half"}, {"IN_C", 12}, {"OUT_C", 20}, {"IN_H", 5}, {"IN_W", 12}},
       Conv2dShape{{1, 12, 5, 12}, 20, {.size = {3, 3}, .padding = {1, 1}}},
       Scalar::f16},
      {"conv2d",
       {{"GROUPS", 8},
        {"IN_C", 1},
        {"OUT_C", 1},
        {"IN_H", 5},
        {"IN_W", 6},
        {"CHANNELS_LAST", true},
        {"RESIDUAL", true}},
       Conv2dShape{.input = {1, 8, 5, 6},
                   .out_channels = 8,
                   .window = {.size = {3, 3}, .padding = {1, 1}},
                   .groups = 8,
                   .layout = Layout::nhwc,
                   .residual = true}},
      {"pool2d",
       {{"PLANES", 2}, {"CHANNELS", 4}, {"IN_H", 9}, {"IN_W", 7}},
       Pool2dShape{{2, 4, 9, 7}, Pooling::max, {{3, 3}, {2, 2}, {1, 1}}, true, Layout::nhwc}},
      {"pool2d",
       {{"PLANES", 6}, {"IN_H", 9}, {"IN_W", 16}},
       Pool2dShape{{2, 3, 9, 16}, Pooling::max, {{3, 3}, {2, 2}, {1, 1}}}},
      {"pad_buffer", pad_problem, reference::Pad{pad_shape, Medium::buffer}},
      {"pad_texture", pad_problem, reference::Pad{pad_shape, Medium::texture}},
      {"pack", {{"BATCH", 9}, {"SLICES", 3}, {"PLANE", 6}}, PackShape{{9, 12, 2, 3}}}};

  const Request request{.inputs = {SHADERGEN_SPECS_DIR}};
  Workspace workspace;
  const Compilation compilation = plan_and_compile(request, workspace);
  DeviceExecutor device(checked_options());
  for (const Case& each : cases) {
    if (each.type == Scalar::f16 && skips_without(checked_device(), {"storageBuffer16BitAccess"}))
      continue;
    const TuneResult result =
        tune(compilation, device, {.name = each.name, .problem = each.problem, .budget = 5});
    EXPECT_THAT(ranking(result, 5), HasSubstr("5 timed, 0 rejected"));
    reference::Trial trial(checked_device(), each.task, each.type);
    Tuning tuning;
    TunedChoice entry = result.winner;
    for (const Outcome& outcome : result.outcomes) {
      entry.choice = outcome.candidate.choice;
      tuning.set(entry);
      EXPECT_LE(trial.error(trial.prepare({.tuning = &tuning})), trial.tolerance())
          << to_string(entry.choice);
    }
    // This shows that the entry was found.
    entry.choice.constants.clear();
    tuning.set(entry);
    EXPECT_THAT(refusal_of([&] { trial.error(trial.prepare({.tuning = &tuning})); }),
                HasSubstr("it does not fit this problem"));
  }
}

}  // namespace
}  // namespace shadergen::tool::tune
