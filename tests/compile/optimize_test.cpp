#include <gmock/gmock.h>

#include "compile/optimize/optimize.hpp"
#include "frontend/glsl/glsl.hpp"
#include "spirv/encode.hpp"
#include "spirv/module.hpp"

namespace shadergen::tool {
namespace {

using enum spirv::Op;
using testing::HasSubstr;

Words compiled(std::string_view body) {
  const std::string text = fmt::format(
      "#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
      "layout(binding = 0) buffer Y {{ float y[]; }};\n"
      "void fill(int n) {{ [[unroll]] for (int i = 0; i < n; ++i) y[i] = 1; }}\n"
      "struct S {{ ivec4 a[2]; int b; }}; layout(binding = 1) uniform U {{ S s; }};\n"
      "layout(binding = 2) readonly buffer X {{ S x; }};\n"
      "int walk(const S v) {{ int n = 0; while (n < v.b) n += v.a[n & 1].x; return n; }}\n"
      "shared float table[8];\n"
      "void add(inout float sums[2], int i) {{ sums[i & 1] += y[i]; }}\n"
      "int least(int a, int b) {{ int c = min(a, b); return c; }}\n"
      "float twice(float v) {{ if (v < 0) return 0; return 2 * v; }}\nvoid main() {{ {} }}",
      body);
  return compile_glsl(text, {}, {}).spirv;
}

size_t count_in(const Words& module, spirv::Op wanted) {
  return std::ranges::count(spirv::Instructions(module), wanted, &spirv::Instruction::op);
}

size_t count_at(Optimization level, spirv::Op wanted, std::string_view body) {
  const Optimized result = optimize(compiled(body), {level}).value();
  EXPECT_EQ(result.warning, "");
  return count_in(result.spirv, wanted);
}

Words code_of(const Words& module) {
  Words code;
  const spirv::Module parsed(module);
  for (const spirv::Instruction instruction : parsed.code()) spirv::append(code, instruction);
  return code;
}

TEST(DefaultLevel, OnlyDropsTheNamesOfMostModules) {
  const Words module = compiled("fill(3); if (false) y[2] = 0; y[0] = twice(y[1]);");
  const Words result = optimize(module, {}).value().spirv;
  ASSERT_FALSE(code_of(module).empty());
  EXPECT_EQ(code_of(result), code_of(module));
  EXPECT_EQ(count_in(result, OpName) + count_in(result, OpMemberName), 0);
}

TEST(DefaultLevel, RemovesTheCopyOfAParameterThatALoopIndexes) {
  // The one store that is left is the result's.
  EXPECT_EQ(count_at(Optimization::automatic, OpStore, "y[0] = walk(s);"), 1);
}

TEST(DefaultLevel, InlinesAFunctionThatALoopHandsAnArray) {
  const auto calls = [](std::string_view statement) {
    return count_at(Optimization::automatic, OpFunctionCall,
                    fmt::format("float t[2] = {{0, 0}}; {} y[0] = t[0] + t[1];", statement));
  };
  EXPECT_EQ(calls("for (int i = 0; i < s.b; ++i) add(t, i);"), 0);
  EXPECT_EQ(calls("for (int i = 0; i < s.b; ++i) t[1] += twice(y[i]); add(t, 1);"), 2);
}

TEST(DefaultLevel, RemovesASharedVariableThatNothingReads) {
  EXPECT_EQ(count_at(Optimization::automatic, OpStore, "table[s.b] = 2; y[0] = twice(1);"), 1);
  EXPECT_EQ(
      count_at(Optimization::automatic, OpFunctionCall, "table[s.b] = 2; y[0] = twice(table[1]);"),
      1);
}

TEST(DefaultLevel, KeepsAStoreThatIsReadThroughAnotherSharedBlock) {
  const CompileOptions options{.vulkan_minor = 2};
  const Words module = compile_glsl(
                           "#version 450\n#extension GL_EXT_shared_memory_block : require\n"
                           "shared A { uint a; }; shared B { uint b; };\n"
                           "layout(binding = 0) buffer Y { uint y; };\n"
                           "void main() { a = 7; barrier(); y = b; }",
                           options, {})
                           .spirv;
  EXPECT_EQ(count_in(optimize(module, options).value().spirv, OpStore), 2);
}

TEST(DefaultLevel, RemovesABindingThatOnlyDeadCodeUses) {
  for (const char* body :
       {"y[0] = 1; if (false) y[0] = s.b;", "y[0] = 1; while (1 > 2) y[0] = s.b;",
        "if (true) { y[0] = 1; return; } y[0] = s.b;",
        "switch (2) { case 1: y[0] = s.b; break; default: y[0] = 1; }"}) {
    EXPECT_EQ(count_at(Optimization::automatic, OpLoad, body), 0) << body;
  }
}

TEST(O1, UnrollsTheLoopsThatAskForIt) {
  const auto loops = [](const char* body) {
    return count_at(Optimization::tuned, OpLoopMerge, body);
  };
  EXPECT_EQ(loops("for (int i = 0; i < 4; ++i) y[i] = i;"), 1);
  EXPECT_EQ(loops("[[unroll]] for (int i = 0; i < 4; ++i) "
                  "[[unroll]] for (int j = 0; j < 2; ++j) y[i] += twice(y[j]);"),
            0);
  EXPECT_EQ(loops("fill(2 + 1);"), 0);
}

TEST(O1, D1LeavesALoopWhoseConditionHasASideEffect) {
  EXPECT_EQ(count_at(Optimization::tuned, OpLoopMerge,
                     "[[unroll]] for (int i = 0; y[1] += 1, i < 4; ++i) y[0] += 7;"),
            1);
}

TEST(O2, D1WarnsOfTheFaultsThatItIsKnownToHave) {
  for (const Optimization level : {Optimization::performance, Optimization::size}) {
    const auto warning = [&](const char* body) {
      return optimize(compiled(body), {level}).value().warning;
    };
    EXPECT_THAT(warning("uint i = 0; [[unroll]] while (i++ < 4) y[0] += 7; y[0] = i;"),
                HasSubstr("drops the last test"));
    EXPECT_THAT(warning("S old = x; y[0] = 1; y[1] = walk(old);"), HasSubstr("in place of a copy"));
    EXPECT_EQ(warning("int i = 0; [[unroll]] while (i++ < s.b) y[0] += 7; y[0] = i;"), "");
    EXPECT_EQ(warning("[[unroll]] for (int i = 0; i < least(4, 5); ++i) y[i] = 7;"), "");
    EXPECT_EQ(warning("y[0] = walk(s);"), "");
  }
}

}  // namespace
}  // namespace shadergen::tool
