#include "sanitize/kernel.hpp"

namespace shadergen::tool::sanitize {
namespace {

std::vector<std::string> findings_of(std::string_view body) {
  return kernel(4, "shared uint s[4];", body).output(4).subgroups_of(4).run();
}

TEST(Undefined, AFindingIsAtTheReadAndNotesTheUse) {
  EXPECT_THAT(
      findings_of("if (t != 2) s[t] = 1;\nuint v = s[t] + 1;\ny[t] = v;"),
      ElementsAre("3: uninitialised read: invocation (2, 0, 0) of workgroup (0, 0, 0) reads "
                  "s[2], which nothing has written [4: here what comes of it is stored in y[2]]"));
}

TEST(Undefined, EachKindOfMemoryAndEachUseCounts) {
  const std::pair<const char*, const char*> cases[] = {
      {"uint v; if (t > 0) v = 1; y[t] = v;", "reads v,"},
      {"uvec2 a[3]; a[t % 2].y = 1; y[t] = a[t / 2].y;", "reads a[0].y,"},
      {"y[t] += 1;", "reads y[0],"},
      {"atomicAdd(y[1], 1);", "reads y[1],"},
      {"if (s[0] > 1) y[t] = 1;", "decides a branch"},
      {"uint v = 1; if (s[t] > 1) v = 2; y[t] = v;", "is stored in y[0]"},
      {"uint a[2] = uint[](1, 2); if (s[t] > 1) a[t % 2] = 0; y[t] = a[0];", "reads s[0],"},
      {"uint v = 0; while (v < s[t]) ++v;", "decides a branch"},
      {"y[s[t] % 4 + 4 * t] = 1;", "is used as an index"},
      {"uint v; s[t] = v; barrier(); y[t] = s[3 - t];", "reads v,"},
      {"uint v; if (t != 3) v = 1; v = subgroupAdd(v); if (t == 0) y[0] = v;", "(3, 0, 0)"},
      {"y[t] = floatBitsToUint(uintBitsToFloat(s[t]) * 0.0);", "reads s[0],"}};
  for (const auto& [body, text] : cases) {
    EXPECT_THAT(findings_of(body),
                ElementsAre(testing::AllOf(HasSubstr("uninitialised read"), HasSubstr(text))))
        << body;
  }
}

TEST(Undefined, WhatCannotReachAResultIsNoFinding) {
  for (const char* body :
       {"uint v, w = v * 3; s[t] = w; y[t] = 1;", "y[t] = mix(s[t], 1u, t < 9);",
        "y[t] = (s[t] & (t / 9)) + (s[t] | ~(t / 9)) + s[t] * (t / 9);",
        "uvec4 v; v.xy = uvec2(t); y[t] = (v * 2 + 1).y;",
        "uint v; v = bitfieldInsert(v, t, 0, 16); y[t] = (v << 16) + (v & 0xff);",
        "vec2 v; v.x = 1; y[t] = uint(unpackHalf2x16(packHalf2x16(v)).x);",
        "uint v; if (t < 2) v = 1; v = subgroupInclusiveAdd(v); if (t < 2) y[t] = v;",
        "s[0] = 1; barrier(); uint v = s[t] == 0 ? 0 : 8 / s[t]; if (t == 0) y[0] = v;",
        "uint v = 1, w = 2; if (s[t] > 1 && s[t] < 9) v = 0; y[t] = w;",
        "uint v = 9 / t; y[t] = t > 0 ? v : 0;",
        "uint v = subgroupShuffleDown(t, 1); if (t < 3) y[t] = v;",
        "y[t] = (y[t] & 0xffff0000u) | 1; y[t] = (y[t] & 0xffffu) | 0x20000; y[t] += 1;"}) {
    EXPECT_THAT(findings_of(body), IsEmpty()) << body;
  }
}

TEST(Undefined, OperationsSayWhatWasWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"y[t] = 9 / t;", "divides by zero"},
      {"y[t] = 9 % t;", "divides by zero"},
      {"y[t] = int(0x80000000u + t) / (int(t) - 1 | 1);", "divides -2147483648 by -1"},
      {"y[t] = (int(t) - 2) % 3;", "remainder with the negative operand -2"},
      {"y[t] = 1u << (t + 29);", "shifts 32 bits by 32"},
      {"y[t] = uint(uint16_t(t) >> (t * 6));", "shifts 16 bits by 18"},
      {"y[t] = bitfieldExtract(t, 30, int(t));", "ends at bit 33 of 32"},
      {"y[t] = uint(float(t) - 1);", "no u32 can hold"},
      {"y[t] = int(float(t) * 1e9);", "no i32 can hold"},
      {"y[t] = floatBitsToUint(pow(float(t) - 1, 3));", "raises a negative number"},
      {"y[t] = clamp(1, t, 2);", "minimum that is above the maximum"},
      {"y[t] = subgroupShuffleXor(t, 4);",
       "invocation 4 of its subgroup of 4, which does not exist"},
      {"if (t > 0) y[t] = subgroupShuffle(t, 0);", "which is not active"},
      {"y[t] = subgroupClusteredAdd(t, 8);", "clusters of 8 in a subgroup of 4"}};
  for (const auto& [body, text] : cases) {
    EXPECT_THAT(findings_of(body),
                ElementsAre(testing::AllOf(HasSubstr("2: undefined operation"), HasSubstr(text))))
        << body;
  }
}

TEST(Undefined, SharedMemoryStartsAfreshInEachWorkgroup) {
  Trial trial = kernel(1, "shared uint s;", "if (g == 0) s = 1;\ny[g] = s;");
  trial.output(2).groups(2).options.threads = 1;
  EXPECT_THAT(trial.run(), ElementsAre(HasSubstr("of workgroup (1, 0, 0) reads s,")));
}

TEST(Undefined, FlagsShowWhatWasWrittenAndScratchMayHoldAnything) {
  Trial trial = kernel(1, "", "uint v; y[0] = 1; y[1] = v;");
  trial.output(3).memory(0).is_output = false;
  EXPECT_THAT(trial.run(), IsEmpty());
  EXPECT_THAT(trial.memory(0).uninitialised, ElementsAre(0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1));
}

TEST(Undefined, OnlyTheChannelsThatAnImageHasAreStored) {
  const auto with_format = [](Format format) {
    Trial trial = kernel(1, "layout(binding = 1) writeonly uniform image1D image;",
                         "vec4 v; v.x = 1; imageStore(image, 0, v);");
    return trial.zeros(1).output(2).as_image({.format = format, .shape = ImageShape::d1}).run();
  };
  EXPECT_THAT(with_format(Format::r32f), IsEmpty());
  EXPECT_THAT(with_format(Format::rg32f), ElementsAre(HasSubstr("reads v.y,")));
}

TEST(Undefined, TheFirstInfinityOrNaNIsTraced) {
  const auto origin = [](std::string_view body) {
    Trial trial = kernel(4, "", body);
    trial.output(32).groups(8).options.trace_non_finite = true;
    EXPECT_THAT(trial.run(), IsEmpty());
    const std::optional<Remark>& found = trial.result.first_non_finite;
    return found ? fmt::format("{}: {}", found->site.where.line, found->text) : "none";
  };
  EXPECT_EQ(origin("float16_t h = float16_t(g * 50);\nh *= h;\ny[g] = floatBitsToUint(h - h);"),
            "3: invocation (2, 0, 0) of workgroup (1, 0, 0) makes an infinity from 90000, which "
            "overflows a 16-bit float");
  EXPECT_THAT(origin("y[g] = floatBitsToUint(sqrt(1.5 - g));"), HasSubstr("a NaN from -0.5"));
  EXPECT_EQ(origin("y[g] = floatBitsToUint(max(uintBitsToFloat(0xff800000u) * (g + 1), 1));"),
            "none");
}

}  // namespace
}  // namespace shadergen::tool::sanitize
