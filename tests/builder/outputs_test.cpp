#include "base/text.hpp"
#include "builder/fixture.hpp"
#include "emit/source/flatten.hpp"

namespace shadergen::tool {
namespace {

using Outputs = Build;

TEST_F(Outputs, AreTheSameForAnyThreadCountAndFolder) {
  for (const fs::path folder : {"in", "elsewhere/deeper"}) {
    scratch.write(folder / "s.yaml", "k: {forall: {N: [{RANGE: [1, 12]}]}}");
    scratch.write(folder / "k.glsl", glsl("y[0] = ${N % 5};", "#include \"h.h\""));
    scratch.write(folder / "h.h", "// ${N}");
  }
  request.compile.debug = true;
  request.jobs = 1;
  const Files first = clean_build();
  request.jobs = 8;
  request.inputs = {scratch / "elsewhere/deeper"};
  EXPECT_EQ(clean_build(), first);
  EXPECT_TRUE(first.contains("spv/k_12.spv"));
}

TEST_F(Outputs, EmbedEachDistinctSourceOnce) {
  write("s.yaml", "k: {forall: {N: [{RANGE: [1, 12]}]}}");
  write("k.glsl", glsl("y[0] = ${N % 3};  // MARK ${'x' * (N % 3 * 500)}"));
  options.emit.cpp = {.bin_file = true, .embed_source = true};
  ASSERT_EQ(build(), "");
  std::string tables;
  for (const auto& file : files_under("out")) {
    if (file.first.ends_with(".bin")) tables = scratch.read("out/" + file.first);
  }
  EXPECT_EQ(split(tables, "MARK").size() - 1, 3);
}

TEST_F(Outputs, AnEditToABodyTouchesNoHeader) {
  write("k.comp", glsl("y[0] = 1;"));
  ASSERT_EQ(build(), "");
  const auto long_ago = FileTime(std::chrono::hours(400'000));
  for (const auto& file : files_under("out"))
    std::ignore = set_file_date("out/" + file.first, long_ago);
  write("k.comp", glsl("y[0] += sin(y[1]);"));
  ASSERT_EQ(build(), "");
  std::vector<std::string> touched;
  for (const auto& [name, contents] : files_under("out")) {
    if (status_of("out/" + name).date != long_ago) touched.push_back(name);
  }
  EXPECT_THAT(touched, ElementsAre(".kernels.shadergen", "kernels.cpp", "kernels.json",
                                   "source/k.glsl", "spv/k.spv"));
}

TEST_F(Outputs, OfARemovedVariantGoAndOtherFilesStay) {
  write("s.yaml", "k: {forall: {N: [1, 2]}}");
  write("k.glsl", glsl("y[0] = N;"));
  scratch.write("out/spv/mine.spv", "mine");
  ASSERT_EQ(build(), "");
  write("s.yaml", "renamed: {source: k.glsl, forall: {N: [1]}}");
  ASSERT_EQ(build(), "");
  EXPECT_THAT(kernels(), ElementsAre("mine", "renamed_1"));
  EXPECT_FALSE(fs::exists("out/kernels/k.hpp"));
}

TEST_F(Outputs, FollowAChangeOfLetterCaseAlone) {
  write("k.glsl", glsl(""));
  for (const char* name : {"Scale", "scale"}) {
    write("s.yaml", fmt::format("{}: {{source: k.glsl}}", name));
    expect_fresh();
    EXPECT_THAT(kernels(), ElementsAre(name));
  }
}

TEST_F(Outputs, OfABuildThatStoppedPartWayGoWithTheNext) {
  write("a.comp", glsl(""));
  write("b.comp", glsl(""));
  request.jobs = 1;
  fs::create_directories("out/spv/b.spv");
  EXPECT_THAT(build(), HasSubstr("cannot write the file"));
  ASSERT_TRUE(fs::exists("out/spv/a.spv"));
  fs::remove("out/spv/b.spv");
  scratch.write("out/spv/.shadergen-0-1.tmp", "half a file");
  fs::remove("in/a.comp");
  expect_fresh();
}

TEST_F(Outputs, NeverReplaceAUsersFile) {
  write("k.glsl", glsl(""));
  scratch.write("out/kernels.cpp", "int mine;");
  EXPECT_THAT(build(), HasSubstr("which shadergen did not write"));
  EXPECT_EQ(scratch.read("out/kernels.cpp"), "int mine;");
}

TEST_F(Outputs, OfTwoLibrariesShareAFolder) {
  write("a.comp", glsl(""));
  write("b.comp", glsl(""));
  for (const std::string name : {"a", "b"}) {
    request.inputs = {"in/" + name + ".comp"};
    options.destination.name = name;
    ASSERT_EQ(build(), "");
  }
  EXPECT_THAT(kernels(), ElementsAre("a", "b"));
}

TEST_F(Outputs, TheStampIsOlderThanAFileSavedDuringTheBuild) {
  write("k.comp", glsl(""));
  options.destination.stamp = "stamp";
  request.progress = [&](auto...) { write("k.comp", glsl("y[0] = 1;")); };
  ASSERT_EQ(build(), "");
  EXPECT_LT(status_of("stamp").date, status_of("in/k.comp").date);
}

TEST_F(Outputs, D6_AreBuiltAgainIfAFileIsSavedDuringTheBuild) {
  write("k.comp", glsl(""));
  request.progress = [&](auto...) { write("k.comp", glsl("y[0] = 1;")); };
  until_settled([&] { return run(request); });
  EXPECT_EQ(files_under("out"), clean_build());
}

class EmbeddedSource : public Build {
 protected:
  // Also checks that the text gives the same module with no headers at hand.
  std::string of(std::string_view shader) {
    write("k.comp", shader);
    Workspace workspace;
    const Compilation compilation = plan_and_compile(request, workspace);
    const LibraryKernel& kernel = *compilation.library.kernels().at(0);
    std::string text = flattened(kernel.units);
    scratch.write("flat/k.comp", text);
    const Compilation flat = plan_and_compile({.inputs = {"flat"}}, workspace);
    EXPECT_EQ(flat.library.kernels().at(0)->module->spirv, kernel.module->spirv);
    return text;
  }
};

TEST_F(EmbeddedSource, D24_HoldsEachGuardedHeaderOnce) {
  size_t total = 0;
  for (int i = 0; i < 21; ++i) {
    std::string text = fmt::format("// {0}\n#ifndef H{0}\n#define H{0}\n", i);
    for (int j = 0; j < 21; ++j) text += fmt::format("#include \"h{}.h\"\n", j);
    text += fmt::format("const int c{0} = {0};\n#endif  // H{0}\n", i);
    write(fmt::format("h{}.h", i), text);
    total += text.size();
  }
  EXPECT_LT(of(glsl("y[0] = c3 + c20;", "#include \"h0.h\"")).size(), total);
}

TEST_F(EmbeddedSource, HoldsAHeaderWhereverItHasAnEffect) {
  write("add.h", "y[0] += 2;\n#ifdef MORE\n#include \"once.h\"\n#endif\n");
  write("once.h", "#ifndef ONCE\n#define ONCE\ny[1] += 3;\n#endif\n");
  write("again.h", "#ifndef AGAIN\n#define AGAIN\ny[2] += 5;\n#endif\n");
  write("else.h", "#ifndef ELSE\n#define ELSE\ny[3] += 6;\n#else\ny[3] += 7;\n#endif\n");
  const std::string text = of(glsl(R"(
    #if 0
    #include "add.h"
    #endif
    #include "add.h"
    #define MORE
    #include "add.h"
    #include "once.h"
    #include "again.h"
    #undef AGAIN
    #include "again.h"
    #include "else.h"
    #include "else.h"
  )"));
  EXPECT_THAT(text, Not(HasSubstr("#include")));
}

TEST_F(Outputs, ComeWithAReportByOpAndAxis) {
  write("s.yaml", "k: {forall: {N: [1, 2], M: [1, 2, 3]}}");
  write("k.glsl", glsl(""));
  options.destination.report = true;
  EXPECT_THAT(
      run(request).report,
      ContainsRegex(" 6 [ 0-9.]+k\n +2 [ 0-9.]+M=1\n.* 3 [ 0-9.]+N=2\n +6 [ 0-9.]+total\n"));
}

}  // namespace
}  // namespace shadergen::tool
