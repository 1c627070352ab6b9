#include <gmock/gmock.h>

#include "dialect/expanded.hpp"

namespace shadergen::tool {
namespace {

using testing::HasSubstr;

const Trial unnamed{.params = {{"N", 8}}};

TEST(Detection, LeavesOrdinaryShadersAlone) {
  for (const std::string text :
       {"mat2 m = {{1, 2}, {3, 4}};", "S s = {{x}};", "// costs ${5}, {{or so}}",
        "/*\n$Id: 1 $\n*/ a \\\\ b", "// LINT.IfChange"}) {
    EXPECT_EQ(unnamed(text), text);
  }
}

TEST(Detection, TakesTheReadingThatWorks) {
  EXPECT_EQ(unnamed("${N}\n"), "8\n");
  EXPECT_EQ(unnamed("x = $<N>;\n"), "x = 8;\n");
  EXPECT_EQ(unnamed("int n = {{N}};"), "int n = 8;");
  EXPECT_EQ(unnamed("{{ N // 3 }}"), "2");
  EXPECT_EQ(Trial{.language = Language::wgsl}("let n = {{ 5 + 1 }};"), "let n = 6;");
  EXPECT_EQ(unnamed("{% set_global n = N / 4 %}{{ n }}"), "2");
}

TEST(Detection, AsksWhereTeraAndJinjaDisagree) {
  EXPECT_EQ(unnamed("{{ N }}\nx = {{ N / 4 }};\n"),
            "t:2:5: error: Tera and Jinja2 read this differently; set 'dialect: tera' or "
            "'dialect: jinja2' in the spec\n"
            "    2 | x = {{ N / 4 }};\n"
            "      |     ^\n"
            "  note: tera gives: x = 2;\n"
            "  note: jinja2 gives: x = 2.0;\n");
}

TEST(Detection, AsksWhereTwoStylesAreMixed) {
  EXPECT_THAT(unnamed("${N} {% if N %}{% endif %}"), HasSubstr("set 'dialect:'"));
}

}  // namespace
}  // namespace shadergen::tool
