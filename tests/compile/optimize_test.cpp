#include <gmock/gmock.h>

#include "compile/glsl.hpp"
#include "compile/instructions.hpp"
#include "compile/spirv.hpp"

namespace shadergen::tool {
namespace {

size_t count_after_default_passes(spv::Op wanted, std::string_view body) {
  const std::string text = fmt::format(
      "#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
      "layout(binding = 0) buffer Y {{ float y[]; }};\n"
      "void fill(int n) {{ [[unroll]] for (int i = 0; i < n; ++i) y[i] = 1; }}\n"
      "float twice(float v) {{ if (v < 0) return 0; return 2 * v; }}\nvoid main() {{ {} }}",
      body);
  const Optimized result = optimize(compile_glsl(text, {}, {}).spirv, {}).value();
  EXPECT_EQ(result.failure, "");
  size_t count = 0;
  for_each_instruction(result.spirv, [&](spv::Op op, auto) { count += op == wanted ? 1 : 0; });
  return count;
}

TEST(DefaultPasses, UnrollTheLoopsThatAskForIt) {
  EXPECT_EQ(
      count_after_default_passes(spv::Op::OpLoopMerge, "for (int i = 0; i < 4; ++i) y[i] = i;"), 1);
  EXPECT_EQ(
      count_after_default_passes(spv::Op::OpLoopMerge,
                                 "[[unroll]] for (int i = 0; i < 4; ++i) "
                                 "[[unroll]] for (int j = 0; j < 2; ++j) y[i] += twice(y[j]);"),
      0);
}

TEST(DefaultPasses, PutAnUnrolledArrayInRegisters) {
  // What is left are the buffer's variable and no other.
  EXPECT_EQ(
      count_after_default_passes(spv::Op::OpVariable,
                                 "float a[4]; [[unroll]] for (int i = 0; i < 4; ++i) a[i] = y[i];"
                                 "[[unroll]] for (int i = 0; i < 4; ++i) y[i] = a[3 - i];"),
      1);
}

TEST(DefaultPasses, UnrollALoopWhoseBoundOnlyACallerKnows) {
  EXPECT_EQ(count_after_default_passes(spv::Op::OpLoopMerge, "fill(2 + 1);"), 0);
}

TEST(DefaultPasses, AreTheFullOnesWhereALoopIndexesAParameter) {
  const auto gets_full_passes = [](std::string_view index) {
    const std::string text = fmt::format(
        "#version 450\nstruct S {{ int a[8]; }}; layout(binding = 0) buffer Y {{ S s; int y; }};\n"
        "int f(const S v) {{ int n = 0; while (n < y) n += v.a[{}]; return n; }}\n"
        "void main() {{ y = f(s); }}",
        index);
    const Words module = compile_glsl(text, {}, {}).spirv;
    return optimize(module, {})->spirv == optimize(module, {Optimization::performance})->spirv;
  };
  EXPECT_TRUE(gets_full_passes("n & 7"));
  EXPECT_FALSE(gets_full_passes("3"));
}

}  // namespace
}  // namespace shadergen::tool
