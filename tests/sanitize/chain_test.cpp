#include "sanitize/kernel.hpp"

namespace shadergen::tool::sanitize {
namespace {

constexpr uint64_t kSpacing = 0x1000;
constexpr uint32_t kFinished = 5;  // the counter's first value

// The parts of a right chained kernel. The first five are its lines 10 to 14.
struct Parts {
  std::string_view wait = "if (t == 0) while (POLL < count) {}";
  std::string_view after_wait = "SYNC(gl_ScopeWorkgroup);";
  std::string_view work = "y.at[g] = x.at[g] + 1;";
  std::string_view before_signal = "SYNC(gl_ScopeWorkgroup);";
  std::string_view signal = "if (t == 0) ADD(1, gl_ScopeQueueFamily);";
  std::string_view x_qualifier = "queuefamilycoherent";
  std::string_view y_qualifier = "queuefamilycoherent";
  std::string_view model = "#pragma use_vulkan_memory_model";
  uint32_t count = kFinished;
};

Words module_of(const Parts& parts) {
  return glsl_module(fmt::format(
      R"({}
#define POLL atomicLoad(counter.at, gl_ScopeQueueFamily, 0, 0)
#define SYNC(s) controlBarrier(s, s, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease)
#define ADD(n, s) atomicAdd(counter.at, n, s, gl_StorageSemanticsBuffer, gl_SemanticsRelease)
layout(buffer_reference, buffer_reference_align = 4) buffer X {{ {} uint at[]; }};
layout(buffer_reference, buffer_reference_align = 4) buffer Y {{ {} uint at[]; }};
layout(buffer_reference) buffer C {{ uint at; }}; layout(local_size_x = 8) in;
layout(push_constant) uniform P {{ X x; Y y; C counter; uint count; }};
void main() {{ uint t = gl_LocalInvocationIndex, g = gl_GlobalInvocationID.x;
{}
{}
{}
{}
{}
}})",
      parts.model, parts.x_qualifier, parts.y_qualifier, parts.wait, parts.after_wait, parts.work,
      parts.before_signal, parts.signal));
}

// Three workgroups, of two subgroups each.
std::vector<std::string> findings(const Parts& parts) {
  Trial trial(module_of(parts));
  trial.zeros(24).output(24).input({kFinished}).groups(3).subgroups_of(4);
  const uint64_t push[] = {kSpacing, 2 * kSpacing, 3 * kSpacing, parts.count};
  trial.dispatch.push = std::as_bytes(std::span(push));
  trial.dispatch.chain = {{.counter_offset = 16, .count_offset = 24}};
  trial.dispatch.find_address = [&](uint64_t address) {
    return AddressRange{address / kSpacing * kSpacing, &trial.memory(address / kSpacing - 1)};
  };
  trial.options.max_steps = 2000;
  std::vector<std::string> found = trial.run();
  if (found.empty()) {
    EXPECT_THAT(trial.values(1), testing::Each(1));
    EXPECT_THAT(trial.values(2), ElementsAre(kFinished + 3));
  }
  return found;
}

auto broken_at(int line, const std::string& text) {
  return testing::AllOf(testing::StartsWith(fmt::format("{}: broken chain: ", line)),
                        HasSubstr(text));
}

TEST(Chain, EachRightWayToWaitAndSignalPasses) {
  for (const Parts& parts : {
           Parts{},
           Parts{.count = 0},
           Parts{.wait = "if (t == 0) for (uint seen = 0; seen < count;) seen = POLL;"},
           Parts{.wait = "while (POLL < count) {}", .after_wait = ""},
           Parts{.wait = "if (subgroupElect()) while (POLL < count) {}",
                 .after_wait = "SYNC(gl_ScopeSubgroup);"},
           Parts{.wait = "if (t == 7) while (atomicAdd(counter.at, 0) < count) {}"},
           Parts{.work = "y.at[g] = 0; SYNC(gl_ScopeWorkgroup); atomicAdd(y.at[g ^ 1], 1);"},
           Parts{.wait = "if (t == 0) while (atomicAdd(counter.at, 0) < count) {}",
                 .after_wait = "memoryBarrierBuffer(); barrier();",
                 .before_signal = "memoryBarrierBuffer(); barrier();",
                 .signal = "if (t == 0) atomicAdd(counter.at, 1);",
                 .x_qualifier = "coherent",
                 .y_qualifier = "coherent",
                 .model = ""},
       }) {
    EXPECT_THAT(findings(parts), IsEmpty()) << parts.wait << parts.work;
  }
}

TEST(Chain, AnAccessMustFollowAWaitThatLastsUntilTheCountIsReached) {
  for (const std::string_view wait :
       {"", "if (t == 0 && POLL < count) {}", "if (t == 0) while (POLL + 1 < count) {}",
        "if (t == 0) while (POLL > count) {}", "if (g == 0) while (POLL < count) {}",
        "if (t == 0) while (POLL < min(count, 9)) {}"}) {
    EXPECT_THAT(findings({.wait = wait}),
                ElementsAre(broken_at(12, "reads X.at["), broken_at(14, "before it has waited")))
        << wait;
  }
  EXPECT_THAT(
      findings({.wait = "y.at[g] = 1; if (t == 0) while (POLL < count) {}"}),
      ElementsAre(
          "10: broken chain: invocation (0, 0, 0) of workgroup (0, 0, 0) writes "
          "Y.at[0], in the buffer, before its workgroup has waited for chain_counter to reach "
          "chain_count"));
}

TEST(Chain, TheOtherInvocationsNeedABarrierOnBuffersAfterTheWait) {
  for (const std::string_view barrier : {"", "barrier();", "SYNC(gl_ScopeSubgroup);"}) {
    EXPECT_THAT(findings({.after_wait = barrier}),
                ElementsAre(broken_at(12, "with no barrier on buffers between the wait and it")))
        << barrier;
  }
  EXPECT_THAT(findings({.wait = "if (t == 0 || t == 7) while (POLL < count) {}",
                        .after_wait = "uint first = x.at[0]; SYNC(gl_ScopeWorkgroup);"}),
              ElementsAre(broken_at(11, "invocation (1, 0, 0)")));
}

TEST(Chain, AWaitThatNeverEndsIsAnEndlessLoop) {
  const auto while_it_is = [](const std::string& value) {
    return ElementsAre(testing::AllOf(testing::StartsWith("10: endless loop"),
                                      testing::EndsWith("while chain_counter is " + value)));
  };
  EXPECT_THAT(findings({.count = kFinished + 2}), while_it_is("chain_count-2"));
  EXPECT_THAT(findings({.wait = "if (t == 0) while (POLL <= count) {}"}),
              while_it_is("chain_count+0"));
  EXPECT_THAT(findings({.wait = "if (t == 0) while (POLL != count) {}"}),
              while_it_is("chain_count+1"));
}

TEST(Chain, AWaitMayNotGiveUp) {
  for (const std::string_view wait :
       {"if (t == 0) for (uint i = 0; i < 1000000 && POLL < count; ++i) {}",
        "for (uint left = ~0u; POLL < count;) if (--left == 0) break;"}) {
    EXPECT_THAT(findings({.wait = wait}), ElementsAre(broken_at(10, "counts its tries"))) << wait;
  }
}

TEST(Chain, WhatPassesBetweenDispatchesMustBeCoherent) {
  for (const std::string_view qualifier : {"", "workgroupcoherent", "nonprivate"}) {
    EXPECT_THAT(findings({.x_qualifier = qualifier}),
                ElementsAre(testing::AllOf(testing::StartsWith("12: incoherent read: "),
                                           HasSubstr("reads X.at[0], in the buffer, with no"))));
    EXPECT_THAT(findings({.y_qualifier = qualifier}),
                ElementsAre(broken_at(12, "writes Y.at[0], in the buffer, with no coherence")));
  }
}

TEST(Chain, OnlyAtomicReadsAndAdditionsMayTouchTheCounter) {
  EXPECT_THAT(findings({.work = "y.at[g] = min(counter.at, 1);"}),
              testing::Contains(broken_at(12, "which only atomics may touch")));
  EXPECT_THAT(findings({.signal = "if (t == 0) atomicMax(counter.at, count + 1);"}),
              testing::Contains(broken_at(14, "but may only add to chain_counter")));
}

TEST(Chain, WeightsMayBeReadAtAnyTimeOnALineThatSaysSo) {
  EXPECT_THAT(findings({.wait = "uint w = x.at[g];  // sanitize: allow incoherent read\n"
                                "if (t == 0) while (POLL < count) {}",
                        .work = "y.at[g] = w + 1;",
                        .x_qualifier = ""}),
              IsEmpty());
}

TEST(Chain, WhatTheDispatchWritesIsNoWeight) {
  EXPECT_THAT(findings({.work = "y.at[g] = 1;\n"
                                "y.at[g] = X(y).at[g];  // sanitize: allow incoherent read",
                        .x_qualifier = ""}),
              ElementsAre(broken_at(13, "reads X.at[0]")));
}

TEST(Chain, TheSignalMustReleaseEveryInvocationsAccesses) {
  for (const std::string_view barrier : {"", "barrier();", "SYNC(gl_ScopeSubgroup);"}) {
    EXPECT_THAT(findings({.before_signal = barrier}),
                ElementsAre(broken_at(14,
                                      "with no barrier on buffers after the others' accesses "
                                      "[12: invocation (")))
        << barrier;
  }
  EXPECT_THAT(findings({.signal = "if (t == 0) atomicAdd(counter.at, 1);"}),
              ElementsAre(broken_at(14, "with no release of buffers to the queue family")));
  EXPECT_THAT(findings({.signal = "if (t == 0) ADD(1, gl_ScopeWorkgroup);"}),
              testing::Contains(broken_at(14, "narrower than the queue family")));
  EXPECT_THAT(
      findings({.work = "", .signal = "if (t == 0) ADD(1, gl_ScopeQueueFamily);\ny.at[g] = 1;"}),
      ElementsAre(broken_at(15, "after its workgroup has added to chain_counter")));
}

TEST(Chain, EachWorkgroupMustAddExactlyOne) {
  EXPECT_THAT(
      findings({.work = "if (gl_WorkGroupID.x == 2) return;"}),
      ElementsAre(broken_at(12, "of workgroup (2, 0, 0) returns, and its workgroup never")));
  EXPECT_THAT(findings({.signal = ""}), ElementsAre(HasSubstr("never adds to chain_counter")));
  EXPECT_THAT(findings({.signal = "ADD(1, gl_ScopeQueueFamily);"}),
              ElementsAre(broken_at(14, "which its workgroup has already done")));
  EXPECT_THAT(findings({.signal = "if (t == 0) ADD(8, gl_ScopeQueueFamily);"}),
              ElementsAre(broken_at(14, "adds 8 to chain_counter, and not 1")));
}

}  // namespace
}  // namespace shadergen::tool::sanitize
