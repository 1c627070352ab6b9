#include "builder/fixture.hpp"

namespace shadergen::tool {
namespace {

class Freshness : public Build {
 protected:
  void SetUp() override {
    write("s.yaml", "k: {params: {SCALE: 2}, forall: {N: [1, 2]}}");
    write("k.glsl", glsl("y[0] = ${SCALE} * ${N};", "$if N == 2:\n  #include \"two.h\""));
    write("other.comp", glsl("y[0] = 1;"));
    scratch.write("lib/two.h", "layout(local_size_x = 2) in;");
    request.include_dirs = {"early", "lib"};
    ASSERT_EQ(build(), "");
  }
};

TEST_F(Freshness, NothingIsDoneIfNothingChanged) {
  ASSERT_EQ(build(), "");
  EXPECT_THAT(explanation, ElementsAre("nothing changed"));
}

TEST_F(Freshness, AnEditMadeWhileAnotherShaderWasBrokenIsKept) {
  const std::string good = scratch.read("in/k.glsl");
  const std::string old = scratch.read("out/spv/other.spv");
  write("k.glsl", glsl("absent;"));
  write("other.comp", glsl("y[0] = 2;"));
  EXPECT_NE(build(), "");
  write("k.glsl", good);
  expect_fresh();
  EXPECT_NE(scratch.read("out/spv/other.spv"), old);
}

// An override with no default is given 1, so both texts have the same SPIR-V.
TEST_F(Freshness, AFactThatSpirvCannotHoldCounts) {
  const std::string rest = "\n@compute @workgroup_size(n) fn main() {}";
  write("w.wgsl", "override n: u32;" + rest);
  ASSERT_EQ(build(), "");
  const std::string spirv = scratch.read("out/spv/w.spv");
  write("w.wgsl", "override n: u32 = 1;" + rest);
  expect_fresh();
  EXPECT_EQ(scratch.read("out/spv/w.spv"), spirv);
}

TEST_F(Freshness, EverySettingCounts) {
  write("w.wgsl",
        "@group(0) @binding(0) var<storage, read_write> y: array<u32>;\n"
        "@compute @workgroup_size(1) fn main() { y[y[0]] = 1; }");
  scratch.write("other/two.h", "layout(local_size_x = 4) in;");
  ASSERT_EQ(build(), "");
  const std::vector<std::function<void()>> changes{
      [&] { write("s.yaml", "k: {params: {SCALE: 3}, forall: {N: [1, 2]}}"); },
      [&] { request.definitions = {parse_definition("SCALE=4")}; },
      [&] { request.compile.optimization = Optimization::none; },
      [&] { request.compile.vulkan_minor = 2; },
      [&] { request.compile.debug = true; },
      [&] { request.compile.trusted = true; },
      [&] { request.include_dirs = {"other"}; },
      [&] { options.emit.cpp.embed_source = true; },
      [&] { options.emit.cpp.compress = true; },
      [&] { options.cpp_namespace = "elsewhere"; }};
  for (const auto& change : changes) {
    const Files before = files_under("out");
    change();
    expect_fresh();
    EXPECT_NE(files_under("out"), before);
  }
}

TEST_F(Freshness, AProfileIsCheckedThoughNothingElseChanged) {
  write("other.comp", glsl("y[0] = 1;", "layout(local_size_x = 512) in;"));
  ASSERT_EQ(build(), "");
  scratch.write("least.json",
                R"({"capabilities": {}, "profiles": {"p": {"api-version": "1.1.0"}}})");
  options.profile = "least.json";
  EXPECT_THAT(build(), HasSubstr("512"));
}

TEST_F(Freshness, AnotherCompilerSharesNoEntry) {
  request.toolchain = "another shaderc";
  ASSERT_EQ(build(), "");
  EXPECT_THAT(explanation,
              testing::AllOf(testing::SizeIs(3), testing::Each(testing::EndsWith("; compiled"))));
}

TEST_F(Freshness, AHeaderRebuildsOnlyTheVariantThatIncludesIt) {
  scratch.write("lib/two.h", "layout(local_size_x = 4) in;");
  expect_fresh();
  EXPECT_THAT(explanation, ElementsAre("k_2: its include lib/two.h changed; compiled"));
}

TEST_F(Freshness, ACommentOrADeadBranchSkipsTheCompiler) {
  write("other.comp", glsl("y[0] = 1;", "#ifdef ABSENT\n#endif"));
  expect_fresh();
  write("other.comp", glsl("y[0] = 1;", "// a comment\n#ifdef ABSENT\nfloat dead;\n#endif"));
  expect_fresh();
  EXPECT_THAT(explanation, ElementsAre(HasSubstr("changed; taken from the cache")));
}

TEST_F(Freshness, AnUncalledFunctionSkipsTheOptimiser) {
  write("other.comp", glsl("y[0] = 1;", "float unused(float x) { return x * 3; }"));
  expect_fresh();
  EXPECT_THAT(explanation, ElementsAre(HasSubstr("to a module that was already optimised")));
}

TEST_F(Freshness, ANewHeaderThatShadowsAnotherIsSeen) {
  scratch.write("early/two.h", "layout(local_size_x = 8) in;");
  expect_fresh();
  EXPECT_THAT(explanation, ElementsAre(HasSubstr("early/two.h")));
}

TEST_F(Freshness, DatesAndSizesAreNotTrusted) {
  const auto date = fs::last_write_time("in/other.comp");
  for (const int hours : {0, 100}) {
    write("other.comp", glsl(hours == 0 ? "y[0] = 2;" : "y[0] = 3;"));
    fs::last_write_time("in/other.comp", date - std::chrono::hours(hours));
    expect_fresh();
  }
}

TEST_F(Freshness, DamagedCacheEntriesAndOutputsAreMadeAgain) {
  for (size_t turn = 0; turn < 3; ++turn) {
    for (size_t i = turn; const auto& file : files_under("cache")) {
      std::string bytes = scratch.read("cache/" + file.first);
      if (++i % 3 == 0)
        ++bytes[bytes.size() / 2];
      else
        bytes.resize(i % 3 == 1 ? 0 : bytes.size() / 2);
      scratch.write("cache/" + file.first, bytes);
    }
    scratch.write("out/spv/k_1.spv", "altered");
    expect_fresh();
  }
}

TEST_F(Freshness, AnotherCheckoutCompilesNothing) {
  fs::rename("in", "moved");
  request.inputs = {"moved"};
  options.destination.folder = "out2";
  ASSERT_EQ(build(), "");
  EXPECT_THAT(explanation,
              testing::AllOf(testing::SizeIs(3), testing::Each(HasSubstr("taken from the cache"))));
}

TEST_F(Freshness, CheckWritesNothingAndFindsWhatIsStale) {
  options.destination.check = true;
  EXPECT_EQ(build(), "");
  const Files before = files_under("out");
  write("other.comp", glsl("y[0] = 2;"));
  EXPECT_THAT(build(), ContainsRegex("files are stale.*spv/other.spv"));
  EXPECT_EQ(files_under("out"), before);
}

}  // namespace
}  // namespace shadergen::tool
