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
      "struct S {{ ivec4 a[2]; int b; }}; layout(binding = 1) uniform U {{ S s; }};\n"
      "int walk(const S v) {{ int n = 0; while (n < v.b) n += v.a[n & 1].x; return n; }}\n"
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

TEST(DefaultPasses, UnrollALoopWhoseBoundOnlyACallerKnows) {
  EXPECT_EQ(count_after_default_passes(spv::Op::OpLoopMerge, "fill(2 + 1);"), 0);
}

TEST(DefaultPasses, LeaveInliningToTheDriver) {
  EXPECT_EQ(count_after_default_passes(spv::Op::OpFunctionCall, "y[0] = twice(y[1]);"), 1);
}

TEST(DefaultPasses, RemoveTheCopyOfAParameterThatALoopIndexes) {
  // The one store that is left is the result's.
  EXPECT_EQ(count_after_default_passes(spv::Op::OpStore, "y[0] = walk(s);"), 1);
}

}  // namespace
}  // namespace shadergen::tool
