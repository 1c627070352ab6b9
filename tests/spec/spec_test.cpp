#include "spec/spec.hpp"

#include <gmock/gmock.h>

#include <fmt/ranges.h>
#include "spec/macros.hpp"
#include "support/regex.hpp"
#include "support/scratch.hpp"
#include "template/lang/lang.hpp"

namespace shadergen::tool {
namespace {

using testing::HasSubstr;

// Each variant's name, with the values of `shown`.
std::string variants(std::string yaml, const std::vector<std::string>& shown = {},
                     const lang::Bindings& overrides = {}) {
  std::vector<std::string> all;
  for (const Op& op : load_spec(make_source("s.yaml", std::move(yaml)), overrides)) {
    for (const Variant& variant : op.variants) {
      all.push_back(variant.name);
      for (const std::string& name : shown)
        all.back() += ':' + to_repr(*find(variant.params, name));
    }
  }
  return fmt::format("{}", fmt::join(all, " "));
}

std::string refusal(const std::string& yaml) {
  return error_of([&] { variants(yaml); });
}

TEST(Spec, AnEmptyOpIsOneVariant) { EXPECT_EQ(variants("a:\nb: {}\n"), "a b"); }

TEST(Spec, MultipliesAxesThenDerivesAndFilters) {
  EXPECT_EQ(variants(R"(
g:
  params: {TM: 4, BIAS: false}
  forall:
    DTYPE: [float, {VALUE: half, SUFFIX: ""}]
    TN: [{RANGE: [3, 4]}]
  variants: [{NAME: g}, {NAME: b, BIAS: true, TN: 1}]
  derive: {TILE: TM * TN, NEXT: TILE + BIAS}
  where: DTYPE == "half" or TILE <= 12
)",
                     {"NEXT"}),
            "g_float_3:12 g_3:12 g_4:16 b_float:5 b:5");
}

TEST(Spec, ReadsExecutorchsSpelling) {
  EXPECT_EQ(variants(R"(
op:
  parameter_names_with_default_values: {A: 0, B: 0}
  generate_variant_forall:
    combination:
      parameter_names: [A, B]
      combos: [{parameter_values: [x, y]}, {parameter_values: [z, z], suffix: same}]
  shader_variants:
    - NAME: one
    - NAME: two
      generate_variant_forall: {B: [{RANGE: [1, 2], SUFFIX: r}]}
)",
                     {"B"}),
            "one_x_y:'y' one_same:'z' two_r_1:1 two_r_2:2");
}

TEST(Spec, ADefinitionOverridesOnlyDefaults) {
  EXPECT_EQ(variants("o: {params: {A: 1, B: 1}, forall: {C: [1]}, variants: [{NAME: o, B: 2}]}",
                     {"A", "B", "C", "D"}, {{"A", 9}, {"B", 9}, {"C", 9}, {"D", 9}}),
            "o_1:9:2:1:9");
  EXPECT_EQ(to_repr(parse_definition("A=[1, x]").value), "[1, 'x']");
  EXPECT_EQ(to_repr(parse_definition("A=a: b").value), "'a: b'");
}

TEST(Spec, GivesTheValuesThatPyyamlDoes) {
  EXPECT_EQ(
      variants(
          R"(o: {params: {V: ["1.10", 1.10, 0x10, 010, True, "True", yes, null, ~, 1e3, 1.e+3, 1_0, 1:30]}})",
          {"V"}),
      "o:['1.10', 1.1, 16, 8, True, 'True', True, None, None, '1e3', 1000.0, 10, 90]");
  EXPECT_EQ(variants(".a: &a {X: 1, Y: 1}\n.b: &b {X: 2, Z: 2}\no: {params: {<<: [*a, *b], Y: 3}}",
                     {"X", "Y", "Z"}),
            "o:1:3:2");
}

TEST(Spec, RefusesYamlThatWouldLoseSomethingUnseen) {
  EXPECT_THAT(refusal("a:\n  params:\n    T: \"half\nb:\n"),
              ContainsRegex("s.yaml:3:.*never closed"));
  EXPECT_THAT(refusal("a: {forall: {N: [1,, 2]}}"), HasSubstr("a value is missing"));
  EXPECT_THAT(refusal("{a: {}} b:\n"), HasSubstr("not valid YAML"));
  EXPECT_THAT(refusal("a: {params: {D: {1: x, 0x1: y}}}"), HasSubstr("value of an earlier one"));
  EXPECT_THAT(refusal("a: {params: {S: !!set {x}}}"), HasSubstr("tag"));
  EXPECT_THAT(refusal("a: {params: {F: 1.0e+999}}"), HasSubstr("does not fit"));
  EXPECT_THAT(refusal("a: {where: [1 > 2, 2 > 3]}"), HasSubstr("one expression"));
  EXPECT_THAT(refusal("a:\n  where:\n"), HasSubstr("one expression"));
}

TEST(Spec, ARangeWithANullSuffixHasNoPrefix) {
  EXPECT_EQ(variants("o: {forall: {N: [{RANGE: [1, 2], SUFFIX: }]}}"), "o_1 o_2");
}

TEST(Spec, ADerivedIteratorIsAList) {
  EXPECT_EQ(variants("o: {derive: {A: 'reversed([1, 2])', B: sum(A) + sum(A)}}", {"A", "B"}),
            "o:[2, 1]:6");
}

TEST(Spec, DefinesMacrosButNotForFalseOrNull) {
  const Op op = load_spec(
      {"s", "o: {params: {A: true, B: false, C: ~, D: 0, E: ON_}, defines: [A, B, C, D, $E]}"},
      {})[0];
  std::string macros;
  lang::Budget budget;
  for (const Macro& macro : macros_of(op, op.variants[0], budget))
    macros += macro.name + '=' + macro.value + ' ';
  EXPECT_EQ(macros, "A=1 D=0 ON_=1 ");
}

TEST(Spec, NamesTheLineAndTheNearestKey) {
  EXPECT_EQ(refusal("o:\n  forrall: {}\n"),
            "s.yaml:2:3: error: unknown key 'forrall' in the op 'o'; did you mean 'forall'?\n"
            "    2 |   forrall: {}\n"
            "      |   ^\n");
  EXPECT_THAT(refusal("o:\n  params: {BIAS: 1}\n  variants:\n    - {NAME: o, BAIS: 2}\n"),
              ContainsRegex("s.yaml:4:17: .*did you mean 'BIAS'"));
  EXPECT_THAT(refusal("o:\n  params: {TILE: 1}\n  where: TILF > 1\n"),
              ContainsRegex("s.yaml:3:10: .*did you mean 'TILE'"));
  EXPECT_THAT(refusal("o:\n  params:\n    A: 1\n    A: 2\n"),
              ContainsRegex("s.yaml:4:5: error: the key 'A' appears twice.*s.yaml:3:5: note"));
  EXPECT_THAT(refusal("o:\n  forall:\n    N: [{VALUE: 1, SUFIX: a}]\n"),
              ContainsRegex("s.yaml:3:20: .*did you mean 'SUFFIX'"));
  EXPECT_THAT(refusal("o:\n  params: {BIAS: 1}\n  defines: [BAIS]\n"),
              ContainsRegex("s.yaml:3:13: .*did you mean 'BIAS'"));
  EXPECT_THAT(refusal("o:\n  variants: [a]\n  shader_variants: [b]\n"),
              ContainsRegex("s.yaml:3:.*are the same key"));
  EXPECT_THAT(refusal("o:\n\tparams: {}\n"), HasSubstr("tab"));
}

TEST(Spec, RefusesNamesThatAreUnsafeAsFiles) {
  for (const std::string name : {R"("../x")", R"("a\"b")", R"("a\nb")", "/x", R"("a\\b")", "a'b"}) {
    EXPECT_THAT(refusal("o: {variants: [{NAME: " + name + "}]}"), HasSubstr("cannot be a name"));
    EXPECT_THAT(refusal("o: {forall: {A: [" + name + "]}}"), HasSubstr("cannot be a name"));
  }
  EXPECT_THAT(refusal("o: {variants: [..]}"), HasSubstr("cannot be a name"));
  EXPECT_THAT(refusal("a/b: {variants: [c]}"), HasSubstr("cannot be a name"));
}

TEST(Spec, RefusesWhatWouldExplode) {
  std::string axes = "o:\n  forall:\n";
  std::string aliases = ".0: &a0 [x, x]\n";
  for (int i = 0; i < 20; ++i) {
    axes += fmt::format("    A{}: [{{RANGE: [0, 9]}}]\n", i);
    aliases += fmt::format(".{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i + 1, i);
  }
  EXPECT_THAT(refusal(axes), HasSubstr("limit of 100000 variants"));
  EXPECT_THAT(refusal(aliases), HasSubstr("limit of 1000000 YAML nodes"));
  EXPECT_THAT(refusal(std::string(3'000'000, '[')), HasSubstr("limit of 1000000 YAML nodes"));
  std::string copies = ".a: &a " + std::string(100'000, 'x') + "\n.b:\n";
  for (int i = 0; i < 1000; ++i) copies += "- *a\n";
  EXPECT_THAT(refusal(copies), HasSubstr("limit of 1000000 YAML nodes"));
  EXPECT_THAT(
      refusal("o: {forall: {A: [{RANGE: [1, 99999], SUFFIX: " + std::string(100'000, 'x') + "}]}}"),
      HasSubstr("limit of 20000000 steps"));
  EXPECT_THAT(refusal("o: " + std::string(100'000, '[')), HasSubstr("limit of 100"));
}

TEST(Spec, AParameterNamedOptimizeIsNoLevel) {
  const std::string yaml = "o: {params: {optimize: 1}, variants: [{NAME: o, optimize: 2}]}";
  EXPECT_EQ(variants(yaml, {"optimize"}), "o:2");
  EXPECT_EQ(load_spec(make_source("s.yaml", yaml), {})[0].variants[0].optimize, "");
  EXPECT_THAT(refusal("o: {optimize: 3}"), HasSubstr("s.yaml:1:15: error: 'optimize' must be 0,"));
}

TEST(Spec, D18_AChoiceFollowsWhateverSetsItsParameterLast) {
  for (const char* yaml : {"o: {forall: {T: [1]}, derive: {T: T + 4}}",
                           "o: {forall: {T: [1], combination: {parameter_names: [T], combos: "
                           "[{parameter_values: [5]}]}}}"}) {
    const Op op = load_spec(make_source("s.yaml", yaml), {})[0];
    ASSERT_EQ(op.variants[0].choices.size(), 1U);
    EXPECT_EQ(to_repr(op.variants[0].choices[0].value), "5");
  }
}

}  // namespace
}  // namespace shadergen::tool
