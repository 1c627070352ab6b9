#include "template/dialects/preprocessor/preprocessor.hpp"

#include <gmock/gmock.h>

#include <deque>

#include "base/text.hpp"

namespace shadergen::tool {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Preprocessed {
 public:
  MacroValues macros;
  std::map<std::string, std::string> files;
  lang::Budget budget{100'000, "this test"};

  ExpansionPtr expansion(std::string text) {
    files["t"] = std::move(text);
    const LoadHeader load = [&](const std::string& name, bool, const Source&) {
      return read(name);
    };
    return preprocess_wgsl(read("t"), macros, load, budget);
  }

  // The output on one line, or the error.
  std::string operator()(std::string text) {
    try {
      return std::string(trim(replace_all(expansion(std::move(text))->output.text, "\n", " ")));
    } catch (const Error& error) {
      return error.what();
    }
  }

 private:
  ExpandedHeader read(const std::string& name) {
    if (!files.contains(name)) return {};
    const Source& source = sources_.emplace_back(Source{name, files[name]});
    return {&source, expander_.expand(source, {.params = {}, .find = {}})};
  }

  std::deque<Source> sources_;
  Expander expander_;
};

TEST(Preprocessor, MacrosExpandAsInC) {
  const std::pair<std::string, std::string> cases[] = {
      {"#define A B + 1\n#define B 2\nA AB A_ 1A", "2 + 1 AB A_ 1A"},
      {"#define A A + B\n#define B A\nA", "A + A"},
      {"#define A 1\n#undef A\nA\n#define A 2\n#define A 3\nA", "A 3"},
      {"#define F(a, b) b - a\nF((1, 2), F(3,\n4)) F + F (5, 6)", "4 - 3 - (1, 2) F + 6 - 5"},
      {"#define F (a)\n#define G() 1\nF G()", "(a) 1"},
      {"#define G F\n#define F(x) [x]\nG(1)", "[1]"},
      {"#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g"},
      {"#define N 4\n#define J(a, b) a ## b\n#define V(n) J(vec, n)\nV(N) J(vec, N) J(,x) J(y,)",
       "vec4 vecN x y"},
      {"#define M(f, ...) f(__VA_ARGS__)\nM(max, 1, 2) M(g)", "max(1, 2) g()"},
      {"#define A 1 \\\n  + 2 // three\nA", "1 + 2"},
      {"#define NEGATIVE -1\n#define NOTHING\n-NEGATIVE -NOTHING- 1", "- -1 - - 1"},
      {"#define HALVE x >>= 1; y = 1e-5\nHALVE", "x >>= 1; y = 1e-5"},
      {"#define N 4\nN.0 größe", "4.0 größe"}};
  for (const auto& [text, output] : cases) EXPECT_EQ(Preprocessed()(text), output) << text;
}

TEST(Preprocessor, CommentsHoldNeitherDirectivesNorMacros) {
  EXPECT_EQ(Preprocessed()("#define A 1 /* x\n y */\n/* /* */\n#error no\n*/ A // A \\\nA"),
            "/* /* */ #error no */ 1 // A \\ 1");
}

TEST(Preprocessor, ConditionsAreCsInSixtyFourBits) {
  for (const std::string condition :
       {"defined A && defined(A) && !defined B", "A * 2 + 1 == 7", "!B", "0x10u >> 2 == 4i",
        "-7 / 2 == -3 && -7 % 2 == -1", "1 << 40 > 0", "(1 | 2 ^ 3 & 5) == 3", "~0 < 0", "true",
        "!false", "B ? 1 / B : 1", "1 || 1 / 0", "!(0 && 1 << 99)", "2 - 1 - 1 == 0", "HAS_A",
        "(1 << 63) / -1 < 0"}) {
    const std::string start = "#define A 3\n#define HAS_A defined(A)\n#if ";
    EXPECT_EQ(Preprocessed()(start + condition + "\nyes\n#else\nno\n#endif"), "yes") << condition;
    EXPECT_EQ(Preprocessed()(fmt::format("{}!({})\nyes\n#else\nno\n#endif", start, condition)),
              "no");
  }
}

TEST(Preprocessor, OnlyTheFirstBranchThatHoldsIsRead) {
  EXPECT_EQ(Preprocessed()("#if 0\n#if 1 /\n#bad\n#else\na\n#endif\n#elifdef A\nb\n#elif 1\nc\n"
                           "#elif 1 / 0\nd\n#else\ne\n#endif // A\n  #  ifndef A\nf\n#endif"),
            "c f");
}

TEST(Preprocessor, AGivenMacroWinsOverADefineUntilItIsUndefined) {
  Preprocessed with;
  with.macros = {{"N", "8u"}};
  EXPECT_EQ(with("#define N 1\nN\n#undef N\n#define N 2\nN"), "8u 2");
}

TEST(Preprocessor, IncludesShareMacrosAndKeepTheirPlaces) {
  Preprocessed with;
  with.files = {{"a", "#pragma once\n#define N 2\n#include <b>\n"}, {"b", "\n first N"}};
  const ExpansionPtr made = with.expansion("#include \"a\"\n#include \"a\" // again\nlast N");
  const std::string& text = made->output.text;
  ASSERT_EQ(text, "\n first 2\nlast 2");
  const auto place = [&](size_t offset) {
    const Location where = made->position_of(offset).locate();
    return fmt::format("{}:{}:{}", where.file, where.line, where.column);
  };
  EXPECT_EQ(place(text.find("first")), "b:2:2");
  EXPECT_EQ(place(text.find('2')), "b:2:8");
  EXPECT_EQ(place(text.rfind('2')), "t:3:6");
  EXPECT_EQ(made->include_chain(text.find('2')).size(), 2U);
  with.files["b"] = "\n#error N is wrong";
  EXPECT_THAT(with("\n\n#include \"a\""), AllOf(StartsWith("b:2:1: error: #error N is wrong"),
                                                HasSubstr("a:3:1"), HasSubstr("t:3:1")));
}

TEST(Preprocessor, AFaultIsReportedAtItsLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"\n#ifdef A\n", "t:2:1: error: this has no #endif"},
      {"#endif", "t:1:1: error: #endif has no #if before it"},
      {"#if 1\n#else\n#elif 1\n#endif", "t:3:1: error: #elif comes after #else"},
      {"#if 1\n#else if 1\n#endif", "t:2:1: error: #else takes nothing; write #elif"},
      {"#ifdef A || B\n#endif", "t:1:1: error: #ifdef takes the name of one macro"},
      {"#if 1.5\n#endif", "t:1:1: error: a condition takes integers, and '1.5' is not one"},
      {"#if 1 2\n#endif", "t:1:1: error: the condition has '2' where it should end"},
      {"#if 1 % 0\n#endif", "t:1:1: error: the condition divides by zero"},
      {"#define A\n#if A\n#endif", "t:2:1: error: the condition ends where it needs a value"},
      {"#defien A", "t:1:1: error: there is no directive #defien; did you mean 'define'?"},
      {"#define F(a, a)", "t:1:1: error: the macro has two parameters named 'a'"},
      {"#define F(a) a\n x F(1, 2)", "t:2:4: error: the macro 'F' takes 1 argument, not 2"},
      {"#define F(a) a\nF(1", "t:2:1: error: the arguments of the macro 'F' lack their ')'"},
      {"#define F + ## x\nF", "t:2:1: error: '##' does not make one token of '+' and 'x'"},
      {"#include \"u\"", "t:1:1: error: cannot find 'u'"},
      {"#include u", "t:1:1: error: #include takes a file's name in quotes"}};
  for (const auto& [text, fault] : cases) EXPECT_THAT(Preprocessed()(text), StartsWith(fault));
}

TEST(Preprocessor, ItsWorkIsBounded) {
  std::string doubling = "#define M0\n";
  for (int i = 1; i < 60; ++i) doubling += fmt::format("#define M{0} M{1} M{1}\n", i, i - 1);
  EXPECT_THROW(Preprocessed().expansion(doubling + "M59"), lang::OutOfSteps);
  EXPECT_THAT(Preprocessed()("#include \"t\""), HasSubstr("includes nest deeper than the limit"));
  EXPECT_THAT(Preprocessed()("#if " + std::string(5000, '(')),
              HasSubstr("nests deeper than the limit"));
  std::string calls = "#define F(x) x\n";
  for (int i = 0; i < 101; ++i) calls += "F(";
  EXPECT_THAT(Preprocessed()(calls + std::string(101, ')')),
              HasSubstr("nest deeper than the limit"));
}

}  // namespace
}  // namespace shadergen::tool
