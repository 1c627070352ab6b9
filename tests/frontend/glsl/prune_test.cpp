#include <gmock/gmock.h>

#include <map>
#include <random>

#include "frontend/glsl/prune/pruner.hpp"

namespace shadergen::tool {
namespace {

using Headers = std::map<std::string, std::string>;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kStart = "#version 450\nlayout(binding = 0) buffer Y { int y[]; };\n";

struct Outcome {
  std::optional<PrunedText> pruned;
  bool is_used = false;  // the pruned text compiles with no message
};

// Checks the pruner's promise against the compiler.
Outcome check(const std::string& rest, const Headers& headers = {}) {
  const std::string text = std::string(kStart) + rest;
  std::vector<std::string> asked;
  const Includer includer = [&](const IncludeRequest& request) -> std::string_view {
    asked.push_back(fmt::format("{} {} {}", request.from, request.name, request.quoted));
    return headers.at(request.name);
  };
  static GlslPruner pruner;
  Outcome outcome{pruner.prune(text, includer)};
  if (!outcome.pruned) return outcome;
  const Words quick = pruner.compile(*outcome.pruned, {});
  outcome.is_used = !quick.empty();
  if (!outcome.is_used) return outcome;
  const std::vector<std::string> asked_by_pruner = std::exchange(asked, {});
  const GlslResult whole = compile_glsl(text, {}, includer);
  EXPECT_TRUE(whole.diagnostics.empty()) << render(whole.diagnostics[0]) << text;
  EXPECT_TRUE(quick == whole.spirv) << text << "became\n" << outcome.pruned->text;
  EXPECT_EQ(asked_by_pruner, asked) << text;
  return outcome;
}

TEST(Prune, LeavesOnlyWhatTheVariantUses) {
  const Outcome outcome = check(
      "#define WIDE 2\n#include \"a.h\"\n#include \"a.h\"\nvoid main() { y[0] = LIVE; }  // note\n",
      {{"a.h",
        "#ifndef GUARD\n#define GUARD\n#define SPARE 1\n#define INNER 7\n#if WIDE * 2 < 4\n"
        "#include \"absent.h\"\n#else\n#define LIVE \\\n  INNER\n#endif\n#endif"}});
  EXPECT_TRUE(outcome.is_used);
  EXPECT_EQ(outcome.pruned->text, std::string(kStart) +
                                      "#define INNER 7\n#define LIVE INNER\n#\n"
                                      "void main() { y[0] = LIVE; }\n");
}

TEST(Prune, LeavesTheCompilersOwnMacrosToIt) {
  const Outcome outcome = check(
      "#if 0\nfirst\n#elif defined GL_EXT_shader_16bit_storage\n#define A 1\n#else\n#define A 2\n"
      "#endif\nvoid main() {\n#if A == 1\ny[0] = 1;\n#else\ny[0] = 2;\n#endif\n}\n");
  EXPECT_TRUE(outcome.is_used);
  EXPECT_THAT(outcome.pruned->text, Not(HasSubstr("first")));
  EXPECT_THAT(outcome.pruned->text, HasSubstr("#if A == 1"));
}

TEST(Prune, KeepsAMacroThatPastingCouldName) {
  EXPECT_TRUE(check("const int AB = 1;\n#define AB 2\n#define JOIN(a, b) a##b\n"
                    "void main() { y[0] = JOIN(A, B); }\n")
                  .is_used);
}

TEST(Prune, HidesNoMessageAndChangesNoValue) {
  for (const std::string text : {
           "#define A 1\n#define A 2\n",
           "#define GL_A 1\n",
           "#define F(a, a) 1\n",
           "#define A+1\n",
           "#undef A B\n",
           "#if 1 / 0\n#endif\n",
           "#if 1 1\n#endif\n",
           "#if 0\n#else\n#else\n#endif\n",
           "#if 0\n#endif text\n",
           "#if 1\n",
           "#define D defined(A)\n#if D\n#endif\n",
           "#define A A\n#if A\n#endif\n",
           "#error stop\n",
           "#bogus\n",
           "// continued \\\nint a;\n",
           "/* open\n",
           "#define F(a) a\nconst int a = F(\n#if 1\n1\n#endif\n);\n",
           "\n\n#define HERE __LINE__\nconst int a = HERE;\n",
           "#extension GL_GOOGLE_include_directive : disable\n#include \"a.h\"\n",
           "#ifdef VULKAN\n#include \"a.h\"\n#endif\n",
       }) {
    EXPECT_FALSE(check(text + "void main() {}\n", {{"a.h", "\n"}}).is_used) << text;
  }
  // Only newer versions of glslang refuse this.
  check("#define F(a) #b\nvoid main() {}\n");
}

TEST(Prune, LeavesOutAnUnusedStructOnlyWhereItIsKnownToBeValid) {
  const auto text = [](std::string_view before, std::string_view after = "") {
    return fmt::format(
        "{}\nstruct S\n{{\n  float16_t a[N * 2];\n  uvec4 b;\n}};\n{}\nvoid main() {{}}\n", before,
        after);
  };
  const std::string half = "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require\n";
  const std::string sound = half + "#define N 2\n";
  for (int round = 0; round < 2; ++round) {
    const Outcome outcome = check(text(sound));
    EXPECT_TRUE(outcome.is_used);
    EXPECT_EQ(outcome.pruned->unused_structs.size(), 1U);
  }
  for (const std::string& faulty :
       {text("#define N 2"), text(half + "#define N 0"), text(half), text(sound + "#define b 1"),
        text(sound + "int S;"), text(sound + "int"), text(sound, "struct S { int c; };")}) {
    EXPECT_FALSE(check(faulty).is_used) << faulty;
  }
  EXPECT_TRUE(check(text(sound, "#define T S\nshared T s;")).is_used);
}

class RandomText {
 public:
  explicit RandomText(unsigned seed) : random_(seed) {}

  std::string block(int depth, std::string_view header) {
    std::string text;
    for (size_t lines = 1 + below(4); lines > 0; --lines) text += item(depth, header);
    return text;
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  std::string any(std::initializer_list<const char*> some) {
    return some.begin()[below(some.size())];
  }
  std::string macro() { return any({"A", "B", "C"}); }
  std::string gap() { return any({" ", " ", "\t ", "/* #if\n// */", " \\\n "}); }

  std::string expression(int depth, bool in_condition) {
    switch (below(depth > 0 ? 7 : 3)) {
      case 0:
        return any({"0", "1", "2", "3", "0x1F", "010", "2147483647"});
      case 1:
        return in_condition ? macro() : "5";
      case 2:
        if (!in_condition) return "1";
        return any({"defined A", "defined(B)", "defined ( C )", "defined VULKAN"});
      case 3:
        return any({"!", "- ", "~", "+ "}) + expression(depth - 1, in_condition);
      case 4:
        return "(" + expression(depth - 1, in_condition) + ")";
      default:
        std::string text = expression(depth - 1, in_condition) + gap();
        text += any({"||", "&&", "|", "^", "&", "==", "!=", "<", ">", "<=", ">=", "<<", ">>", "+",
                     "-", "*", "/", "%"});
        text += gap();
        return text + expression(depth - 1, in_condition);
    }
  }

  std::string conditional(int depth, std::string_view header) {
    std::string text = below(3) == 0 ? any({"#ifdef A", " # ifndef B", "#ifdef GL_absent"})
                                     : "#if " + expression(2, true);
    text += '\n' + block(depth - 1, header);
    while (below(3) == 0) {
      text += "#elif " + expression(2, true) + '\n';
      text += block(depth - 1, header);
    }
    if (below(2) == 0) text += "#else // \"\n" + block(depth - 1, header);
    return text + "#endif\n";
  }

  std::string item(int depth, std::string_view header) {
    const std::string name = macro();
    switch (below(depth > 0 ? 7 : 4)) {
      case 0:
        return fmt::format("#undef {0}\n#define {0} {1}\n", name, expression(1, false));
      case 1:
        return fmt::format("#undef {0}\n{1}", name, name == "C" ? "#define C B\n" : "");
      case 2:
        return fmt::format("y[{}] = int({});\n", ++statements_, name);
      case 3:
        return header.empty() ? "// #endif\n" : fmt::format("#include {}\n", header);
      default:
        return conditional(depth, header);
    }
  }

  std::mt19937 random_;
  int statements_ = 0;
};

TEST(Prune, AgreesWithTheCompilerOnRandomTexts) {
  constexpr unsigned kTexts = 400;
  unsigned used = 0;
  for (unsigned seed = 0; seed < kTexts; ++seed) {
    RandomText random(seed);
    const Headers headers{{"inner.h", random.block(1, "")},
                          {"outer.h", random.block(1, "<inner.h>")}};
    const std::string body = random.block(2, "\"outer.h\"");
    used +=
        check("const int A = 11, B = 12, C = 13;\nvoid main() {\n" + body + "}\n", headers).is_used
            ? 1
            : 0;
  }
  EXPECT_GT(used, kTexts / 2);
}

}  // namespace
}  // namespace shadergen::tool
