#include "sanitize/kernel.hpp"

namespace shadergen::tool::sanitize {
namespace {

// Each invocation writes its own cell, and after `between` reads that of `t ^ distance`.
std::vector<std::string> exchange(std::string_view array, std::string_view between,
                                  int distance = 32) {
  return kernel(
             64, "shared uint s[64];",
             fmt::format("{0}[t] = t;\n{1}\ny[64 + t] = {0}[t ^ {2}];", array, between, distance))
      .zeros(128)
      .places();
}

const auto kRace = ElementsAre("4: data race");

TEST(Races, AFindingGivesBothAccesses) {
  EXPECT_THAT(kernel(2, "shared uint s[2];", "s[t] = t;\ny[t] = s[1 - t];").zeros(2).run(),
              ElementsAre("3: data race: invocation (0, 0, 0) of workgroup (0, 0, 0) reads s[1], "
                          "which another writes, with no barrier between them "
                          "[2: invocation (1, 0, 0) of workgroup (0, 0, 0) writes it here]"));
}

TEST(Races, SharedMemoryNeedsABarrierAndNotJustAFence) {
  EXPECT_THAT(exchange("s", "barrier();"), IsEmpty());
  EXPECT_THAT(exchange("s", "memoryBarrierShared();"), kRace);
  EXPECT_THAT(exchange("s", "", 0), IsEmpty());
}

TEST(Races, ABarrierOrdersOnlyTheMemoryThatWasReleasedBeforeIt) {
  EXPECT_THAT(exchange("y", "barrier();"), kRace);
  EXPECT_THAT(exchange("y", "memoryBarrierBuffer(); barrier();"), IsEmpty());
  EXPECT_THAT(exchange("y", "groupMemoryBarrier(); barrier();"), IsEmpty());
  EXPECT_THAT(exchange("y", "memoryBarrierImage(); barrier();"), kRace);
  EXPECT_THAT(exchange("y", "barrier(); memoryBarrierBuffer();"), kRace);
  EXPECT_THAT(exchange("y", "if (t < 63) memoryBarrierBuffer(); barrier();"), kRace);
  EXPECT_THAT(exchange("y", "if (t < 9) memoryBarrier(); else groupMemoryBarrier(); barrier();"),
              IsEmpty());
  EXPECT_THAT(exchange("y", "subgroupMemoryBarrier(); barrier();"), kRace);
  EXPECT_THAT(exchange("y", "subgroupMemoryBarrier(); barrier();", 1), IsEmpty());
}

TEST(Races, ASubgroupIsOrderedOnlyByItsBarrier) {
  EXPECT_THAT(exchange("s", "", 1), kRace);
  EXPECT_THAT(exchange("s", "subgroupBarrier();", 31), IsEmpty());
  EXPECT_THAT(exchange("s", "subgroupBarrier();", 32), kRace);
}

TEST(Races, AWriteRacesWithAnyEarlierReader) {
  for (const int writer : {0, 17, 63}) {
    const std::string body = fmt::format(
        "if (t == 0) s = 1; barrier();\ny[t] = s;\nsubgroupBarrier(); if (t == {}) s = 2;", writer);
    EXPECT_THAT(kernel(64, "shared uint s;", body).zeros(64).places(), kRace) << writer;
  }
}

TEST(Races, AReadIsRememberedThroughFencesAndForgottenAtABarrier) {
  const auto with = [](const char* between) {
    const std::string body =
        fmt::format("s[t] = t; barrier(); y[t] = s[63 - t];\n{}\ns[t] = 0;", between);
    return kernel(64, "shared uint s[64];", body).zeros(64).places();
  };
  EXPECT_THAT(with("memoryBarrierShared(); subgroupBarrier();"), kRace);
  EXPECT_THAT(with("barrier();"), IsEmpty());
}

TEST(Races, NeighbouringBytesDoNotRace) {
  const char* const declarations = "layout(binding = 0) buffer B { uint8_t b[]; };";
  EXPECT_THAT(kernel(8, declarations, "b[g] = uint8_t(g);").zeros(8).groups(4).run(), IsEmpty());
  EXPECT_THAT(
      kernel(8, declarations, "b[t] = uint8_t(1);\n\nif (t == 0) y[2] = y[0];").zeros(3).places(),
      kRace);
}

TEST(Races, DescriptorsThatShareMemoryRace) {
  const auto with_offset = [](uint64_t offset) {
    Trial trial =
        kernel(4, "layout(binding = 1) readonly buffer X { uint x[]; };", "\n\ny[t] = x[t];");
    trial.zeros(8).dispatch.descriptors.push_back(
        {.binding = 1, .memory = &trial.memory(0), .offset = offset});
    return trial.places();
  };
  EXPECT_THAT(with_offset(0), IsEmpty());
  EXPECT_THAT(with_offset(4), kRace);
  EXPECT_THAT(with_offset(16), IsEmpty());
}

TEST(Races, WritesOfOneValueAreNoFindingButAReadAmongThemIs) {
  EXPECT_THAT(kernel(8, "", "y[0] = 7;").output(1).groups(9).run(), IsEmpty());
  EXPECT_THAT(kernel(8, "", "\n\ny[0] = g / 70;").output(1).groups(9).places(), kRace);
  EXPECT_THAT(kernel(8, "", "y[0] = 7;\n\nif (t == 7) y[1] = y[0];").zeros(2).places(), kRace);
  EXPECT_THAT(kernel(8, "", "y[0] = 7;\n\nif (t == 7) y[0] = 8;").zeros(2).places(), kRace);
}

TEST(Races, ACommentAtEitherLineSilencesItsKind) {
  const auto with_comments = [](const char* first, const char* second) {
    return kernel(2, "", fmt::format("y[t] = 1; {}\n\ny[2 + t] = y[1 - t]; {}", first, second))
        .zeros(4)
        .places();
  };
  EXPECT_THAT(with_comments("// sanitize: allow data race", ""), IsEmpty());
  EXPECT_THAT(with_comments("", "/* sanitize: allow out of bounds, data race */"), IsEmpty());
  EXPECT_THAT(with_comments("// sanitize: allow out of bounds", ""), kRace);
}

TEST(Races, WorkgroupsGiveOneReportAndOneResultWithAnyNumberOfThreads) {
  const auto with_threads = [](unsigned threads) {
    Trial trial = kernel(16, "", "y[g] += 1;\n\nif (g % 1000 == 999) y[g - 500] += g;");
    trial.zeros(4096).groups(256).options.threads = threads;
    const std::vector<std::string> findings = trial.run();
    return std::pair(findings, trial.values(0));
  };
  const auto alone = with_threads(1);
  EXPECT_THAT(alone.first,
              ElementsAre(testing::AllOf(HasSubstr("of workgroup (62, 0, 0) reads y[499]"),
                                         HasSubstr("of workgroup (31, 0, 0) writes"))));
  for (const unsigned threads : {2, 3, 8}) EXPECT_EQ(with_threads(threads), alone);
}

TEST(Races, AtomicsRaceOnlyWithPlainAccessesAndBeyondTheirScope) {
  Trial counted = kernel(32, "", "atomicAdd(y[g % 2], 1);");
  EXPECT_THAT(counted.zeros(2).groups(100).run(), IsEmpty());
  EXPECT_THAT(counted.values(0), ElementsAre(1600, 1600));
  EXPECT_THAT(kernel(8, "shared uint s;", "if (t == 0) s = 0;\n\natomicAdd(s, 1);").places(),
              kRace);
  EXPECT_THAT(kernel(8, "", "atomicAdd(y[0], 1);\n\nif (t == 7) y[1] = y[0];").zeros(2).places(),
              kRace);
  const char* const narrow = "\n\natomicAdd(y[0], 1u, gl_ScopeWorkgroup, 0, 0);";
  EXPECT_THAT(kernel(8, "", narrow).zeros(1).run(), IsEmpty());
  EXPECT_THAT(kernel(8, "", narrow).zeros(1).groups(2).places(), kRace);
}

// The last invocation to start sends y[1] to the first, which waits for the flag y[0].
std::vector<std::string> message(uint32_t lanes, uint32_t groups, const char* release,
                                 const char* acquire, const char* scope = "Device") {
  const auto arguments = [&](std::string_view semantics) {
    return fmt::format("gl_Scope{}, {}, gl_Semantics{}", scope,
                       semantics == "Relaxed" ? "0" : "gl_StorageSemanticsBuffer", semantics);
  };
  Trial trial = kernel(lanes, "",
                       fmt::format(R"(if (g == 0) {{
      while (atomicLoad(y[0], {}) == 0);
      y[2] = y[1];
    }} else if (g == {}) {{
      y[1] = 42; atomicStore(y[0], 1u, {});
    }}
    barrier();)",
                                   arguments(acquire), lanes * groups - 1, arguments(release)));
  const std::vector<std::string> places = trial.zeros(3).groups(groups).places();
  EXPECT_EQ(trial.values(0)[2], 42U);
  return places;
}

TEST(Races, AReleaseAndAnAcquireOrderAMessageWhoeverRunsFirst) {
  for (const auto& [lanes, groups] : {std::pair(64, 1), std::pair(2, 5)}) {
    EXPECT_THAT(message(lanes, groups, "Release", "Acquire"), IsEmpty());
    EXPECT_THAT(message(lanes, groups, "Relaxed", "Acquire"), kRace);
    EXPECT_THAT(message(lanes, groups, "Release", "Relaxed"), kRace);
  }
  EXPECT_THAT(message(64, 1, "Release", "Acquire", "Workgroup"), IsEmpty());
  EXPECT_THAT(message(2, 5, "Release", "Acquire", "Workgroup"), testing::Contains("4: data race"));
}

TEST(Races, TheLastWorkgroupMayReadWhatAllHaveFenced) {
  const auto with_fence = [](const char* fence, const char* too_early = "") {
    Trial trial = kernel(4, "shared bool last;",
                         fmt::format(R"({} y[2 + g] = g; {} barrier();
      if (t == 0) last = atomicAdd(y[0], 1) == gl_NumWorkGroups.x - 1; barrier();
      if (last && t == 1) for (uint i = 0; i < 200; ++i) y[1] += y[2 + i];)",
                                     too_early, fence));
    const std::vector<std::string> places = trial.zeros(202).groups(50).places();
    EXPECT_EQ(trial.values(0)[1], 199U * 100);
    return places;
  };
  EXPECT_THAT(with_fence("memoryBarrierBuffer();"), IsEmpty());
  EXPECT_THAT(with_fence("groupMemoryBarrier();"), kRace);
  EXPECT_THAT(with_fence(""), kRace);
  EXPECT_THAT(with_fence("memoryBarrierBuffer();", "memoryBarrierBuffer();"), IsEmpty());
  EXPECT_THAT(with_fence("groupMemoryBarrier();", "memoryBarrierBuffer();"), kRace);
  EXPECT_THAT(with_fence("", "memoryBarrierBuffer();"), kRace);
}

TEST(Races, ALockOrdersItsHolders) {
  Trial trial = kernel(8, "", R"(while (atomicCompSwap(y[0], 0, 1) != 0);
    y[1] += 1; memoryBarrierBuffer(); atomicExchange(y[0], 0);)");
  EXPECT_THAT(trial.zeros(2).groups(3).run(), IsEmpty());
  EXPECT_EQ(trial.values(0)[1], 24U);
}

TEST(Races, TexelsRace) {
  Trial trial = kernel(4, "layout(binding = 1, rgba8) uniform image2D image;",
                       "\n\nimageStore(image, ivec2(t / 2, 0), vec4(t % 2));");
  trial.zeros(1).output(2).as_image({.format = Format::rgba8, .extent = {2, 1, 1}});
  EXPECT_THAT(trial.places(), kRace);
}

}  // namespace
}  // namespace shadergen::tool::sanitize
