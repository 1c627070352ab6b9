#include <gmock/gmock.h>

#include "template/dialects/expanded.hpp"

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
            "t:2:5: error: Tera and Jinja2 read this differently; name the dialect with "
            "--dialect, or with 'dialect:' in the spec\n"
            "    2 | x = {{ N / 4 }};\n"
            "      |     ^\n"
            "  note: tera gives: x = 2;\n"
            "  note: jinja2 gives: x = 2.0;\n");
}

TEST(Detection, AsksWhereTwoStylesAreMixed) {
  EXPECT_THAT(unnamed("${N} {% if N %}{% endif %}"), HasSubstr(kNameTheDialect));
}

TEST(Detection, D10_ACommentOrAStringNeverMakesATemplate) {
  for (const std::string text :
       {"// ${N}\n", "/* {{N}} $<N> */", "f(\"${N} {{ N }}\");", "// a \\\n ${N}\n",
        "f(\"\\\"${N}\");", "// was: {% if N %} + b {% endif %}\nx;", "// see {% if N %}\nx;"}) {
    EXPECT_EQ(unnamed(text), text);
  }
  const std::string nested = "/* /* */ ${N} */";
  EXPECT_EQ((Trial{.params = unnamed.params, .language = Language::wgsl}(nested)), nested);
  EXPECT_EQ(unnamed("// ${N}\nx = {{ N }};"), "// ${N}\nx = 8;");
  EXPECT_EQ(unnamed("// {% if N %}\nx = ${N};\n"), "// {% if N %}\nx = 8;\n");
  EXPECT_EQ(unnamed("f(\"/*\", ${N});\n"), "f(\"/*\", 8);\n");
}

TEST(Detection, D11_GlslThatLooksLikeMarkupIsPlain) {
  for (const std::string text :
       {"debugPrintfEXT(\"v={%u}\", v);", "// prints {%d}", "/*\n$ glslc -DN=1 k.comp\n*/",
        "#define BODY(x) {{ x }}", "#define BODY(x) \\\n  {{ x + N }}", "#define ZERO {{0.0}}",
        "void f() {{ }}", "void f() {{ // it's\n x = N; }}", "f(\"{#}\");"}) {
    EXPECT_EQ(unnamed(text), text);
  }
  EXPECT_EQ(unnamed("#define F(x) x * {{ N }}"), "#define F(x) x * 8");
  EXPECT_EQ(unnamed("#define N {{ N }}"), "#define N 8");
  EXPECT_EQ(unnamed("const int n = {{ N // 3 }};\nint m;"), "const int n = 2;\nint m;");
}

TEST(Detection, D11_AsksWhereATextCouldBeEither) {
  for (const char* text :
       {"// {% if N %}\nx;\n// {% endif %}\n", "#include \"${N}.h\"",
        "/* {% for i in range(2) %} */ x; /* {% endfor %} */",
        "// {% if N %}\nx;\n// {% if N %}{% endif %}{% endif %}", "// {% include 'u' %}",
        "#include \"{{ N }}.h\"", "#define F(N) {{ N }}"}) {
    EXPECT_THAT(unnamed(text), testing::AllOf(HasSubstr("t:1:"), HasSubstr(kNameTheDialect)));
  }
}

TEST(Detection, D12_OnlyTeraByNameTakesAnUndefinedConditionAsFalse) {
  Trial trial{.params = {{"USE_BIAS", true}}};
  const std::string tera_only = "{% for i in range(end=1) %}{% endfor %}";
  for (const char* test : {"USE_BAIS", "not USE_BAIS", "false or USE_BAIS"}) {
    for (const std::string& before : {std::string(), tera_only}) {
      EXPECT_THAT(
          trial(fmt::format("{}{{% if {} %}}{{% endif %}}", before, test)),
          testing::AllOf(HasSubstr("did you mean 'USE_BIAS'?"), HasSubstr(kNameTheDialect)));
    }
  }
  EXPECT_EQ(trial(tera_only + "{% if X is defined and X %}a{% else %}b{% endif %}"), "b");
  trial.dialect = parse_dialect("tera", {});
  EXPECT_EQ(trial("{% if USE_BAIS %}a{% else %}b{% endif %}"), "b");
}

}  // namespace
}  // namespace shadergen::tool
