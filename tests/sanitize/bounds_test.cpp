#include "sanitize/kernel.hpp"

namespace shadergen::tool::sanitize {
namespace {

TEST(Bounds, AStorePastABufferNamesTheElementAndTheInvocation) {
  EXPECT_THAT(kernel(4, "", "y[g] = 1;").zeros(7).groups(2).run(),
              ElementsAre("2: out of bounds: invocation (3, 0, 0) of workgroup (1, 0, 0) writes "
                          "y[7], which is bytes 28 to 31, but the buffer has 28 bytes"));
}

TEST(Bounds, ANegativeIndexIsOutside) {
  EXPECT_THAT(kernel(4, "", "if (t == 0) y[0] = y[int(t) - 1];").zeros(4).run(),
              ElementsAre(HasSubstr("reads y[-1], which is bytes -4 to -1")));
}

TEST(Bounds, OnlyTheRangeOfADescriptorIsInside) {
  Trial trial = kernel(4, "", "y[t] = 5 + y.length();");
  trial.zeros(6).dispatch.descriptors[0].offset = 4;
  trial.dispatch.descriptors[0].size = 12;
  EXPECT_THAT(trial.places(), ElementsAre("2: out of bounds"));
  EXPECT_THAT(trial.values(0), ElementsAre(0, 8, 8, 8, 0, 0));
}

TEST(Bounds, RobustAccessReadsZeroAndDropsWrites) {
  Trial trial = kernel(4, "", "y[t] = y[t + 100] + 3;");
  trial.zeros(2).options.robust_buffers = true;
  EXPECT_THAT(trial.run(), IsEmpty());
  EXPECT_THAT(trial.values(0), ElementsAre(3, 3));
}

TEST(Bounds, EachIndexOfSharedAndLocalArraysIsChecked) {
  Trial trial = kernel(4, "shared uint s[4][3];", R"(s[0][t] = 1;
    uint a[3] = uint[](1, 2, 3); y[t] = a[t];
    a[t] = 0;
    uvec2 v = uvec2(t); y[t] = (v + 1)[t];)");
  trial.zeros(4).options.robust_buffers = true;
  EXPECT_THAT(trial.run(),
              ElementsAre(HasSubstr("writes s[0][3], but 3 is not an index of an array of 3"),
                          HasSubstr("reads a[3]"), HasSubstr("writes a[3]"),
                          HasSubstr("reads component 2 of a vector of 2")));
}

TEST(Bounds, InactiveInvocationsAccessNothing) {
  EXPECT_THAT(kernel(64, "", "if (t < 5) y[t] = t;").output(5).run(), IsEmpty());
}

TEST(Bounds, PushConstantsAndMissingDescriptorsAreChecked) {
  Trial trial = kernel(1, "layout(push_constant) uniform P { uint a, b; };", "y[0] = a + b;");
  const std::array<std::byte, 4> push{};
  trial.dispatch.push = push;
  EXPECT_THAT(trial.run(), ElementsAre(HasSubstr("reads b, which is bytes 4 to 7, but the push")));
  EXPECT_THAT(kernel(1, "", "y[0] = 1;").run(), ElementsAre(HasSubstr("nothing is bound")));
}

TEST(Bounds, AnArrayOfDescriptorsIsIndexedByEachInvocation) {
  Trial trial =
      kernel(3, "layout(binding = 1) buffer X { uint v; } x[];", "y[t] = x[nonuniformEXT(t)].v;");
  trial.zeros(3).input({7}).input({9});
  trial.dispatch.descriptors[2].binding = trial.dispatch.descriptors[2].element = 1;
  EXPECT_THAT(trial.run(), ElementsAre(HasSubstr("uses x[2], which is not bound")));
  EXPECT_THAT(trial.values(0), ElementsAre(7, 9, 0));
}

Trial by_address(std::string_view body) {
  return kernel(4,
                "layout(buffer_reference, buffer_reference_align = 4) buffer R { uint at[]; };"
                "R to(uint address) { return R(uint64_t(address)); }",
                body);
}

std::vector<std::string> run_with_addresses(Trial& trial) {
  trial.zeros(4).input({1, 2, 3, 4}).memory(1).name = "x";
  trial.dispatch.find_address = [&](uint64_t address) {
    return address >> 12 == 1 ? AddressRange{0x1000, &trial.memory(1)} : AddressRange{};
  };
  return trial.run();
}

TEST(Bounds, AddressesAreCheckedAgainstTheirBuffers) {
  Trial trial = by_address(R"(y[t] = to(0x1000).at[t + 1];
    y[t] += to(0x2000).at[t];
    y[t] += 0 * to(0x1002).at[0];)");
  EXPECT_THAT(run_with_addresses(trial),
              ElementsAre(HasSubstr("reads R.at[4], which is bytes 16 to 19, but 'x' has 16 bytes"),
                          HasSubstr("its address 0x2000 is in no buffer"),
                          HasSubstr("4: undefined operation")));
  EXPECT_THAT(trial.values(0), ElementsAre(2, 3, 4, 0));
}

TEST(Bounds, AWriteThroughAnAddressHappensOnceAndRacesWithEarlierReads) {
  Trial trial = by_address("y[t] += 1; uint v = to(0x1000).at[3 - t];\nto(0x1000).at[t] = v;");
  EXPECT_THAT(run_with_addresses(trial), ElementsAre(HasSubstr("3: data race")));
  EXPECT_THAT(trial.values(0), ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(trial.values(1), ElementsAre(4, 3, 2, 1));
}

TEST(Bounds, ATexelOutsideAnImageIsAFindingIfWrittenOrUsed) {
  const auto findings = [](std::string_view body, bool robust) {
    Trial trial = kernel(4, "layout(binding = 1, r32ui) uniform uimage2D image;", body);
    trial.zeros(4).zeros(6).as_image({.format = Format::r32ui, .extent = {3, 2, 1}});
    trial.options.robust_images = robust;
    return trial.run();
  };
  const char* const store = "imageStore(image, ivec2(t, 1), uvec4(1));";
  EXPECT_THAT(findings(store, false),
              ElementsAre(HasSubstr("writes texel (3, 1, 0) of image, which is 3 x 2 x 1")));
  EXPECT_THAT(findings(store, true), IsEmpty());
  EXPECT_THAT(findings("y[t] = imageLoad(image, ivec2(t, -1)).x;", false),
              ElementsAre(HasSubstr("2: out of bounds: invocation (0, 0, 0) of workgroup (0, 0, 0) "
                                    "reads texel (0, -1, 0)")));
  EXPECT_THAT(findings("uint v = imageLoad(image, ivec2(t, 0)).x; if (t < 3) y[t] = v;", false),
              IsEmpty());
  EXPECT_THAT(findings("imageAtomicAdd(image, ivec2(t, 0), 1);", false),
              ElementsAre(HasSubstr("writes texel (3, 0, 0)")));
}

TEST(Bounds, WhatWgslClampsIsReportedWithItsEffects) {
  Trial trial(wgsl_module(R"(var<workgroup> cells: array<u32, 2>;
    @group(0) @binding(0) var<storage, read_write> y: array<u32>;
    @group(0) @binding(1) var image: texture_storage_2d<r32uint, read_write>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
      cells[i] = i;
      let v = textureLoad(image, vec2(i, 0u)).x;
      textureBarrier();
      textureStore(image, vec2(i, 0u), vec4(v));
      if i == 3 { y[0] = vec2(v)[i]; }
      if i == 3 { y[9] = 1; }
    })"));
  trial.zeros(4).zeros(3).as_image({.format = Format::r32ui, .extent = {3, 1, 1}});
  EXPECT_THAT(trial.run(),
              ElementsAre(HasSubstr("writes cells[2], which WGSL clamps to cells[1]"),
                          HasSubstr("5: data race"), HasSubstr("is 3, which WGSL clamps to 2"),
                          HasSubstr("8: out of bounds"), HasSubstr("component 3 of a vector of 2"),
                          HasSubstr("writes y[9], which WGSL clamps to y[3]")));
}

}  // namespace
}  // namespace shadergen::tool::sanitize
