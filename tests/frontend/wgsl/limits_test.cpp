#include <gmock/gmock.h>

#include "frontend/wgsl/cases.hpp"
#include "reflect/reflect.hpp"
#include "support/scratch.hpp"

namespace shadergen::tool::wgsl {
namespace {

// In `pattern`, {0} counts from 1 and {1} is the number before it.
std::string repeat(std::string_view pattern, int times) {
  std::string text;
  for (int i = 1; i <= times; ++i) text += fmt::format(fmt::runtime(pattern), i, i - 1);
  return text;
}

struct Excess {
  std::string text;
  std::string_view message;
};

TEST(WgslLimits, AProgramPastALimitIsRefusedByName) {
  const Excess kExcesses[] = {
      {std::string(5 << 20, ' '), "the text is longer than the limit"},
      {"const " + std::string(2000, 'a'), "the name is longer than the limit"},
      {"const a = " + std::string(100000, '('), "expressions nest deeper than the limit"},
      {"const a = " + std::string(100000, '-'), "expressions nest deeper than the limit"},
      {"alias A = " + repeat("array<", 1000) + "i32" + repeat(">", 1000),
       "nest deeper than the limit"},
      {"const a = 1" + repeat("+1", 1000), "the expression is deeper than the limit"},
      {"fn f() " + std::string(100000, '{'), "braces nest deeper than the limit"},
      {"fn f() {" + repeat("if true {{}} else ", 1000), "branches nest deeper than the limit"},
      {"alias A0 = i32;" + repeat("alias A{0} = array<A{1}, 1>;", 100), "types nest deeper"},
      {"alias A = array<array<f32, 65535>, 65535>;", "the type is larger than the limit"},
      {"var<private> a: array<i32, 65536>;", "more elements than the limit"},
      {"struct S {" + repeat("m{0}: i32,", 20000), "more members than the limit"},
      {"fn f(" + repeat("p{0}: i32,", 256), "more parameters than the limit"},
      {repeat("@compute @workgroup_size(1) fn f{0}() {{}}", 300),
       "more entry points than the limit"},
      {repeat("@diagnostic(off, a.b{0})", 65), "more attributes than the limit"},
      {"fn f0() {}" + repeat("fn f{0}() {{ f{1}(); f{1}(); }}", 40) + "MAIN() { f40(); }",
       "with its calls inlined"},
      {"fn g() {" + repeat("_ = 1 + 1 + 1 + 1;", 10000) + "}" +
           repeat("@fragment fn e{0}() {{ g(); }}", 256),
       "checking the entry points takes more than the limit"},
      {"struct S0 { a: i32 }" + repeat("struct S{0} {{ a: S{1}, b: S{1} }}", 28) +
           "@group(0) @binding(0) var<storage> s: S28; MAIN() { let copy = s; }",
       "SPIR-V instructions"},
      {"fn f() {" + repeat("var v{0} = 1;", 5000) + "loop {" +
           repeat("if v{0} > 0 {{ v{0}--; break; }}", 5000) + "} workgroupBarrier(); }",
       "uniformity analysis takes more than the limit"},
  };
  for (const Excess& excess : kExcesses) {
    EXPECT_THAT(error_of([&] { compile(program(excess.text), {}); }).substr(0, 200),
                testing::HasSubstr(excess.message));
  }
}

TEST(WgslLimits, TheMinimumsOfTheSpecificationCompile) {
  const std::string kPrograms[] = {
      "struct S {" + repeat("m{0}: i32,", 1023) + "} MAIN() { var s: S; }",
      "alias A0 = i32;" + repeat("alias A{0} = array<A{1}, 1>;", 15) + "MAIN() { var a: A15; }",
      "MAIN() {" + repeat("if true {{", 126) + std::string(127, '}'),
      "fn f(" + repeat("p{0}: i32,", 255) + ") {} MAIN() { f(" + repeat("1,", 255) + "); }",
      "MAIN() { switch 1 { case " + repeat("{0},", 1022) + "default {} } }",
      "MAIN() { var a = array(" + repeat("{0},", 2047) + "); }",
  };
  for (const std::string& text : kPrograms) EXPECT_EQ(compile_valid(text).entry_points.size(), 1U);
}

TEST(WgslLimits, ALongChainOfDeclarationsNeedsNoDeepStack) {
  const std::string text = "const c0 = 0; fn f0() {}" +
                           repeat("const c{0} = c{1} + 1; fn f{0}() {{ f{1}(); }}", 20000) +
                           "const_assert c20000 == 20000; MAIN() { f20000(); }";
  EXPECT_EQ(compile(program(text), {}).entry_points.size(), 1U);
}

// Each would pass the limit on steps if its cost grew with the square of its length.
TEST(WgslLimits, AnalysisCostsNothingForVariablesThatAreNotInvolved) {
  const std::string kPrograms[] = {
      "MAIN() {" +
          repeat("var v{0} = 1; if v{0} > 0 && true {{ v{0}++; }} while v{0} > 9 {{}}", 6000) +
          "workgroupBarrier(); }",
      "fn f0(p: ptr<function, i32>) {}" +
          repeat("var<private> g{0} = 1; fn f{0}(p: ptr<function, i32>) {{ g{0}++; f{1}(p); }}",
                 3000) +
          "MAIN() { var a = 1; f3000(&a); }",
  };
  for (const std::string& text : kPrograms) {
    EXPECT_EQ(compile(program(text), {}).entry_points.size(), 1U);
  }
}

TEST(WgslLimits, ASizeAtTheEndOfALongChainOfOverridesIsRefused) {
  const std::string text = "override o0 = 1;" + repeat("override o{0} = o{1} + 1;", 3000) +
                           "@compute @workgroup_size(o3000) fn main() {}";
  const std::vector<uint32_t> spirv = compile(program(text), {}).entry_points.at(0).spirv;
  EXPECT_THAT(error_of([&] { reflect(spirv, spirv, {}); }),
              testing::HasSubstr("a size depends on a chain of more than the limit"));
}

}  // namespace
}  // namespace shadergen::tool::wgsl
