#include <gmock/gmock.h>

#include "support/regex.hpp"
#include "template/dialects/expanded.hpp"

namespace shadergen::tool {
namespace {

using testing::HasSubstr;

const Trial dollar{&dialect::kDollar, {{"TM", 4}, {"A", 2}, {"DTYPE", "half"}}};

TEST(Dollar, WritesValuesAsPythonDoes) {
  EXPECT_EQ(dollar("${-7 // 2} ${-7 % 4} ${8 / 4} ${0.00001} ${True}"), "-4 1 2.0 1e-05 True\n");
  EXPECT_EQ(dollar("${ {'half': '}'}[DTYPE] }\n"), "}\n");
}

TEST(Dollar, EndsAnAngledExpressionAtTheFirstFreeBracket) {
  EXPECT_EQ(dollar("$<TM * 2> vec4<$<'>'>> $<(TM > A)>\n"), "8 vec4<>> True\n");
}

TEST(Dollar, TakesABlocksIndentationOffItsText) {
  EXPECT_EQ(
      dollar("{\n  $for i in range(3):\n    $if i == 0:\n      a;\n    $elif i == 1:\n      b;\n"
             "        b;\n    $else:\n      c${i};\n}\n"),
      "{\n  a;\n  b;\n    b;\n  c2;\n}\n");
}

TEST(Dollar, AssignsAndLoops) {
  EXPECT_EQ(dollar("$n, all = TM, []\n$while n:\n  $n //= 2\n  $if n == 1: continue\n  $all += "
                   "[n]\n${all}\n"),
            "[2, 0]\n");
  EXPECT_EQ(dollar("$x, at = [1, 2], [0, 1]\n$x[at.pop()] += 5\n${x} ${at}"), "[1, 7] [0]\n");
}

TEST(Dollar, ALoopSeesWhatIsAddedToItsList) {
  EXPECT_EQ(dollar("$todo = [TM]\n$for n in todo:\n  ${n}\n  $if n > 1: todo.append(n // 2)\n"),
            "4\n2\n1\n");
}

TEST(Dollar, ALoopMayChangeAListOnlyBehindItsIterator) {
  EXPECT_EQ(dollar("$x = [1, 2]\n$for i, n in enumerate(x): x[i] = n * 2\n${x}"), "[2, 4]\n");
  for (const std::string loop :
       {"i, n in enumerate(x): x[1] = 9", "a, b in zip(x, 'abc'): x += [0]"}) {
    EXPECT_THAT(dollar("$x = [1, 2]\n$for " + loop), HasSubstr("changes a list ahead")) << loop;
  }
}

TEST(Dollar, ReportsAFailedAssertion) {
  EXPECT_THAT(dollar("\n$assert TM == 2, f'TM is {TM}'\n"),
              HasSubstr("t:2:2: error: assertion failed: TM is 4"));
}

TEST(Dollar, DropsOnlyLinesThatAreLintMarkers) {
  EXPECT_EQ(dollar("// LINT.IfChange\nx[1] = 2.0; // SPLINT\nfloat GLINT;\n  // NOLINTNEXTLINE\n"),
            "x[1] = 2.0; // SPLINT\nfloat GLINT;\n");
  EXPECT_EQ(dollar("// a GLINT\n// LINTEL\n"), "// a GLINT\n// LINTEL\n");
}

TEST(Dollar, ReadsAFileFromWindowsAsAnyOther) {
  EXPECT_EQ(dollar("\xEF\xBB\xBF$if A:\r\n  #define X \\\r\n  ${A}\r\n"), "#define X \\\n2\n");
}

TEST(Dollar, PointsAtAFaultInsideBlocks) {
  EXPECT_THAT(dollar("$if not A:\n  a\n$for i in range(3):\n  b\n  $if i:\n    c\n    ${TN}\n"),
              testing::StartsWith("t:7:7: error: 'TN' is not defined; did you mean 'TM'?"));
}

TEST(Dollar, CountsBindingsAndConstantsAfreshForEachExpansion) {
  const std::string text =
      "${layout_declare_tensor(B, 'w', 'y', DTYPE, 'texture3d')}\n"
      "${layout_declare_tensor(B, 'r', 'x', 'int32', 'texture2d')}\n"
      "${layout_declare_spec_const(C, 'int', 'n', '1')}\n";
  const std::string wanted =
      "layout(set = 0, binding = 0, rgba16f) uniform PRECISION restrict writeonly image3D y;\n"
      "layout(set = 0, binding = 1) uniform PRECISION isampler2D x;\n"
      "layout(constant_id = 3) const int n = 1;\n";
  EXPECT_EQ(dollar(text), wanted);
  EXPECT_EQ(dollar(text), wanted);
}

TEST(Dollar, SpellsTypesInTheShadersLanguage) {
  const std::string text = "${buffer_scalar_type(DTYPE)} ${buffer_gvec_type(DTYPE, 4)}\n";
  Trial wgsl = dollar;
  wgsl.language = Language::wgsl;
  EXPECT_EQ(dollar(text), "float16_t f16vec4\n");
  EXPECT_EQ(wgsl(text), "f16 vec4<f16>\n");
  EXPECT_THAT(dollar("${texel_type('haf')}"), HasSubstr("did you mean 'half'?"));
}

TEST(Dollar, RefusesPythonThatIsNotATemplates) {
  for (const std::string word : {"class", "try", "lambda"}) {
    EXPECT_THAT(dollar("$" + word + " x\n"), HasSubstr("error: '" + word));
  }
  EXPECT_THAT(dollar("$else:\n  x\n"), HasSubstr("follows no '$if'"));
  EXPECT_THAT(dollar("$if A:\nx\n"), HasSubstr("expected a block"));
}

TEST(Dollar, StopsAnEndlessLoop) {
  EXPECT_THAT(dollar("$while True:\n  x\n"), HasSubstr("limit of 10000000 steps"));
  EXPECT_THAT(dollar("$x = []\n$x.append(x)\n${x}"), HasSubstr("itself"));
}

TEST(Dollar, D14_RefusesABlockThatMixesTabsAndSpaces) {
  for (const char* text :
       {"$if A:\n\ta\n    b\n", "$if A:\n    a\n\tb\n", "$if A:\n\ta\n  $pass\n"}) {
    EXPECT_THAT(dollar(text), ContainsRegex("^t:3:.*tabs and spaces"));
  }
  EXPECT_EQ(dollar("\t$if A:\n\t\ta\n\t\t  b\n\tc\n    d\n"), "\ta\n\t  b\n\tc\n    d\n");
}

TEST(Dollar, D17_RaisesOnlyInTheBranchThatIsTaken) {
  const std::string text = ":\n  a\n$else:\n  $raise ValueError(f'no {DTYPE}')\n";
  EXPECT_EQ(dollar("$if A" + text), "a\n");
  EXPECT_THAT(dollar("$if not A" + text),
              HasSubstr("t:4:4: error: the template raises ValueError: no half"));
  EXPECT_THAT(dollar("$raise NotImplementedError"), HasSubstr("raises NotImplementedError\n"));
}

TEST(Dollar, DefinesFunctions) {
  EXPECT_EQ(
      dollar("$def root(n, step=A - 1):\n  $for A in range(0, n, step):\n    $while A * A >= n:\n"
             "      $return A\n${root(10)} ${root(10, step=3)} ${root(0)} ${A}\n"),
      "4 6 None 2\n");
  EXPECT_EQ(dollar("$def row(i):\n  y[${i}];\n$for k in range(2): row(k)\n"), "y[0];\ny[1];\n");
  EXPECT_THAT(dollar("$def f(): return f()\n$f()"), HasSubstr("limit"));
  EXPECT_THAT(dollar("$return"), HasSubstr("outside any function"));
  EXPECT_THAT(dollar("$while A:\n  $def f(): break"), HasSubstr("outside any loop"));
}

TEST(Dollar, ImportsMath) {
  EXPECT_EQ(dollar("$import math\n$from math import gcd as g, log2\n"
                   "${math.ceil(TM / 3)} ${math.floor(-0.5)} ${g(-12, 18)} ${log2(8)} ${math.pi}\n"
                   "${math.prod([2, 3])} ${math.sqrt(TM)} ${math.log(8, 2)}\n"),
            "2 -1 6 3.0 3.141592653589793\n6 2.0 3.0\n");
  EXPECT_THAT(dollar("$import math\n${math.sqrt(-1)}"), HasSubstr("domain"));
  EXPECT_THAT(dollar("$import math\n$math['pi'] = 3"), HasSubstr("cannot be changed"));
}

}  // namespace
}  // namespace shadergen::tool
