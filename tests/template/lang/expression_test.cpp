#include <gmock/gmock.h>

#include "support/scratch.hpp"
#include "template/lang/expression.hpp"
#include "template/lang/lang.hpp"

namespace shadergen::tool::lang {
namespace {

using testing::HasSubstr;

// The value as Python's repr shows it, or the error.
std::string evaluated(std::string text) {
  const Source source{"e", std::move(text)};
  Budget budget;
  try {
    const Expr expr = parse_expression(source, budget);
    return to_repr(evaluate(expr, nested_scope(nullptr, {{"TILE", 4}}), budget), budget);
  } catch (const Error& error) {
    return error.what();
  }
}

void expect_values(std::initializer_list<std::pair<const char*, const char*>> rows) {
  for (const auto& [text, value] : rows) EXPECT_EQ(evaluated(text), value) << text;
}

void expect_errors(std::initializer_list<std::pair<std::string, const char*>> rows) {
  for (const auto& [text, part] : rows)
    EXPECT_THAT(evaluated(text), HasSubstr(part)) << text.substr(0, 80);
}

TEST(Budget, IsSharedOnlyByTheCallsThatAreGivenIt) {
  const Source source{"e", "list(range(300))"};
  Budget roomy;
  const Expr expr = parse_expression(source, roomy);
  const ScopePtr scope = nested_scope(nullptr);
  const Budget fresh(2000, "a test");

  Budget shared = fresh;
  EXPECT_THROW(for (int i = 0; i < 10; ++i) evaluate(expr, scope, shared), OutOfSteps);
  for (int i = 0; i < 10; ++i) {
    Budget own = fresh;
    const Value made_between(std::string(100'000, 'x'));
    EXPECT_EQ(evaluate(expr, scope, own).length(), 300);
  }
}

TEST(Budget, BoundsTheTextOfAValueThatSharesItsParts) {
  Value doubled = std::string(1000, 'x');
  for (int i = 0; i < 60; ++i) doubled = Items{doubled, doubled};
  EXPECT_THROW(to_text(doubled), OutOfSteps);
}

// Neither a double nor every compiler's long double holds these integers.
TEST(Expression, IsExactPast53Bits) {
  expect_values({{"2 ** 53 + 1 == 2.0 ** 53", "False"},
                 {"2.0 ** 53 < 2 ** 53 + 1 < 2.0 ** 53 + 2", "True"},
                 {"9223372036854775807 < 2.0 ** 63", "True"},
                 {"-9223372036854775807 - 1 == -2.0 ** 63", "True"},
                 {"(2 ** 53 + 1) / 3", "3002399751580331.0"},
                 {"-1 / (2 ** 53 + 1)", "-1.1102230246251564e-16"},
                 {"9223372036854775807 / 9007199254740993", "1023.9999999999999"},
                 {"round(9007199254740995, -1)", "9007199254741000"},
                 {"round(-9007199254740985, -1)", "-9007199254740980"},
                 {"round(999, -2), round(5, -1), round(7, -40)", "(1000, 0, 0)"},
                 {"round(25.5, -1), round(25.0, -1), round(-4.0, -1)", "(30.0, 20.0, -0.0)"},
                 {"round(2.5e300, -300)", "3e+300"}});
  expect_errors({{"round(9223372036854775807, -1)", "does not fit"}});
}

TEST(Expression, ComputesAsPythonDoes) {
  expect_values({{"-7 // 2", "-4"},
                 {"-7 % 4", "1"},
                 {"7 % -4", "-1"},
                 {"8 / 4", "2.0"},
                 {"-2 ** 2", "-4"},
                 {"2 ** -1", "0.5"},
                 {"2 ** 3 ** 2", "512"},
                 {"0.00001", "1e-05"},
                 {"1e16", "1e+16"},
                 {"0.1 + 0.2", "0.30000000000000004"},
                 {"True + True", "2"},
                 {"1 << 4 | 3 & ~1 ^ 8", "26"},
                 {"-5 >> 1", "-3"},
                 {"0x10 + 0b11 + 0o7 + 1_000", "1026"},
                 {"round(2.5), round(3.5), round(2.675, 2)", "(2, 4, 2.67)"}});
}

TEST(Expression, ChainsComparisonsAndStopsEarly) {
  expect_values({{"1 < TILE <= 4 != 5", "True"},
                 {"1 > 2 < missing", "False"},
                 {"0 or 5", "5"},
                 {"'' and missing", "''"},
                 {"1 if TILE else missing", "1"},
                 {"not 1 in [2]", "True"},
                 {"None is not None", "False"},
                 {"[1, 2] < [1, 3]", "True"},
                 {"1 == 1.0", "True"}});
}

TEST(Expression, HasListsTuplesDictsAndComprehensions) {
  expect_values({{"[1, 2, 3][::-1]", "[3, 2, 1]"},
                 {"'xyzw'[1:-1]", "'yz'"},
                 {"(1,) * 2", "(1, 1)"},
                 {"{'a': 1}.get('b', 2)", "2"},
                 {"{k: v for k, v in zip('ab', range(2))}", "{'a': 0, 'b': 1}"},
                 {"[i * j for i in range(3) for j in range(i) if j]", "[2]"},
                 {"sorted(['bb', 'a'], key=len, reverse=True)", "['bb', 'a']"},
                 {"sum(x for x in range(TILE))", "6"},
                 {"max(*[1, 5], 3)", "5"}});
}

TEST(Expression, FormatsText) {
  expect_values({{"'%s_%02d %.2f %x' % ('a', 3, 1, 255)", "'a_03 1.00 ff'"},
                 {"f'{TILE * 2:>4}|{1.5:.3e}|{\"a\"!r}|{{}}'", "\"   8|1.500e+00|'a'|{}\""},
                 {"'{1}{0}{n:+d}'.format('a', 'b', n=1)", "'ba+1'"},
                 {"', '.join('a b'.upper().split())", "'A, B'"},
                 {"len('é')", "1"}});
}

TEST(Expression, PadsAndRoundsAsPythonDoes) {
  expect_values(
      {{"format(1, '<03'), format(-1, '*=4'), format('é', '>2')", "('100', '-**1', ' é')"},
       {"'%.0d|%05.3d|%03s|%#.3g' % (0, 7, 'a', 100)", "'0|00007|  a|100.'"},
       {"round(2 ** 62 + 1, -1), round(25.0, -1)", "(4611686018427387900, 20.0)"},
       {"2 ** 53 + 1 > 2.0 ** 53, -1 // float('inf')", "(True, -1.0)"},
       {"'a\\r\\nb\\rc'.splitlines()", "['a', 'b', 'c']"},
       {"'''a''b'''", "\"a''b\""}});
}

TEST(Expression, RefusesWhatWouldNotBePythonsResult) {
  expect_values({{"reversed([1]) == [1]", "False"}});
  expect_errors({{"[list(rows) for rows in [zip('a', 'b')] * 2]", "only once"},
                 {"[1 in rows for rows in [(x for x in [1])] * 2]", "only once"},
                 {"not enumerate([])", "make it a list"},
                 {"str(map(abs, [1]))", "make it a list"},
                 {"'é'.upper()", "ASCII"},
                 {"'é'.strip('è')", "ASCII"},
                 {"float('1e999')", "does not fit"}});
}

TEST(Expression, TakesStepsInProportionToItsTables) {
  expect_values({{"sum(d[i] for d in [{i: 1 for i in range(7000)}] for i in d)", "7000"},
                 {"len(set(range(7000)))", "7000"},
                 {"sum(t[i:i + 2][0] for t in [[1] * 7000] for i in range(7000))", "7000"},
                 {"sum(t[i] == 'a' for t in ['a' * 7000] for i in range(len(t)))", "7000"}});
}

TEST(Expression, PointsAtAFault) {
  EXPECT_EQ(evaluated("1 + TILF"),
            "e:1:5: error: 'TILF' is not defined; did you mean 'TILE'?\n"
            "    1 | 1 + TILF\n"
            "      |     ^\n");
  expect_errors({{"1 // 0", "zero"},
                 {"[1][2]", "error"},
                 {"'a' + 1", "str"},
                 {"(1", "error"},
                 {"2 ** 64", "64"},
                 {"9223372036854775807 + 1", "64"},
                 {"len()", "len"}});
}

TEST(Expression, ReachesNothingOutside) {
  expect_errors({{"open('x')", "open"},
                 {"__import__('os')", "__import__"},
                 {"''.__class__", "__class__"},
                 {"lambda: 1", "lambda"}});
}

TEST(Expression, RefusesRunawayWorkAndNamesTheLimit) {
  std::string sum = "1";
  for (int i = 0; i < 1000; ++i) sum += "+1";
  expect_errors({{"range(10**12)", "limit of 10000000 steps"},
                 {"'a' * 10**12", "limit"},
                 {"[0] * 10**12", "limit"},
                 {"'%999999999999d' % 1", "limit"},
                 {"'a' * 10**6 + 'b' in 'a' * 10**7", "limit"},
                 {std::string(201, 'a'), "limit of 200"},
                 {std::string(100'000, '('), "limit of 100"},
                 {std::string(2000, '-') + "1", "limit"},
                 {sum, "limit"}});
}

}  // namespace
}  // namespace shadergen::tool::lang
