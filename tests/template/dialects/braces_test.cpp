#include <gmock/gmock.h>

#include "support/regex.hpp"
#include "template/dialects/expanded.hpp"

namespace shadergen::tool {
namespace {

using testing::HasSubstr;

const lang::Bindings kParams{{"min", 7}, {"xs", lang::Items{3, 1, 2}}};
const std::map<std::string, std::string> kFiles{
    {"part", "[{{ min }}]"},
    {"self", "{% include 'self' %}"},
    {"broken", "\n{{ absent }}"},
    {"turn", "{{ loop.index if loop is defined }}"},
    {"counter",
     "{% set n = namespace(v=0) %}{% macro next() %}{% set n.v = n.v + 1 %}{{ n.v }}{% endmacro "
     "%}"},
    {"reader", "{% macro show() %}{{ min }}{% endmacro %}"},
    {"macros", "{% macro twice(x, by=2) %}{{ x * by }}{% endmacro %}"}};
const Trial tera{parse_dialect("tera", {}), kParams, kFiles};
const Trial jinja{parse_dialect("jinja2", {}), kParams, kFiles};

TEST(Braces, EachDialectKeepsItsOwnMeaning) {
  const std::vector<std::array<std::string, 3>> rows{
      {"6 / 4 | int", "1", "1.5"}, {"8 / 4", "2", "2.0"},           {"-7 % 4", "-3", "1"},
      {"1.0", "1", "1.0"},         {"0.00001", "0.00001", "1e-05"}, {"true", "true", "True"},
      {"0 or 5", "true", "5"},     {"2.5 | round", "3", "2.0"},     {"min", "7", "7"}};
  for (const auto& [text, in_tera, in_jinja] : rows) {
    EXPECT_EQ(tera("{{ " + text + " }}"), in_tera) << text;
    EXPECT_EQ(jinja("{{ " + text + " }}"), in_jinja) << text;
  }
}

TEST(Braces, OnlyTeraTakesTerasForms) {
  for (const auto& [text, output] : std::map<std::string, std::string>{
           {"{% for i in range(end=3) %}{{ i }}{% endfor %}", "012"},
           {"{% for i in xs %}{% set_global last = i %}{% endfor %}{{ last }}", "2"},
           {"{{ xs | nth(n=1) }}", "1"},
           {"{{ xs | nth(n=8 / 4) }}", "2"},
           {"{{ 'ab' | replace(from='a', to='c') }}", "cb"},
           {"{% import 'macros' as m %}{{ m::twice(x=4) }}", "8"},
           {"{% if absent %}a{% else %}b{% endif %}", "b"}}) {
    EXPECT_EQ(tera(text), output);
    EXPECT_THAT(jinja(text), HasSubstr("error: ")) << text;
  }
}

TEST(Braces, OnlyJinjaTakesJinjasForms) {
  for (const auto& [text, output] : std::map<std::string, std::string>{
           {"{% for i in xs %}{{ loop.length }}{% endfor %}", "333"},
           {"{{ 1 if min else 2 }}", "1"},
           {"{{ 7 // 2 }}", "3"},
           {"{% from 'macros' import twice %}{{ twice(4, 3) }}", "12"},
           {"{% set n = namespace(v=0) %}{% for i in xs %}{% set n.v = n.v + i %}{% endfor %}{{ "
            "n.v }}",
            "6"},
           {"{% macro m() %}<{{ caller() }}>{% endmacro %}{% call m() %}x{% endcall %}", "<x>"}}) {
    EXPECT_EQ(jinja(text), output);
    EXPECT_THAT(tera(text), HasSubstr("error: ")) << text;
  }
}

TEST(Braces, BothReadTheCommonForms) {
  for (const auto& [text, output] : std::map<std::string, std::string>{
           {"a  {%-if min -%}  b {%- endif %}\n", "ab\n"},
           {"{% for i in xs %}{{ loop.index0 -1 }}{% if not loop.last %},{% endif %}{% endfor %}",
            "-1,0,1"},
           {"{% set v = 1 %}{% for i in xs %}{% set v = i %}{% endfor %}{{ v }}", "1"},
           {"{% raw %}{% endraws %}{% endraw %}", "{% endraws %}"},
           {"{% raw %}{{ x }}{% endraw %}{# gone #}", "{{ x }}"},
           {"{% include 'part' %}{% include 'none' ignore missing %}", "[7]"},
           {"{{ xs | sort | first }}{% if min is odd and absent is not defined %}!{% endif %}",
            "1!"},
           {"int a[2][2] = {{1, 2}, {3, 4}};", "int a[2][2] = {{1, 2}, {3, 4}};"},
           {"int a[1] = { {{ min }} };", "int a[1] = { 7 };"}}) {
    EXPECT_EQ(tera(text), output);
    EXPECT_EQ(jinja(text), output);
  }
}

using Rows = std::initializer_list<std::pair<const char*, const char*>>;

TEST(Braces, JinjaScopesAsJinjaDoes) {
  for (const auto& [text, output] : Rows{
           {"{% for i in [1] %}{{ min | d('?') }}{% include 'part' %}{% endfor %}{% set min = 1 %}",
            "?[7]"},
           {"{{ min }}{% for i in [1] %}{{ min }}{% endfor %}{% set min = 1 %}", "77"},
           {"{% for i in [1] %}{{ min }}{% endfor %}{% if xs %}{% set min = 1 %}{% endif %}", "7"},
           {"{% macro m(min=min) %}{{ min | d('?') }}{% endmacro %}{{ m() }}", "?"},
           {"{% macro m(a=1) %}{{ a is defined }}{% endmacro %}{{ m(absent) }}{{ m(a=absent) }}",
            "FalseFalse"},
           {"{% macro m(caller=none) %}{{ caller() if caller }}{% endmacro %}"
            "{{ m() }}{% call m() %}x{% endcall %}",
            "x"},
           {"{% for i in xs %}{% include 'turn' %}{% endfor %}", ""},
           {"{% for i in xs if loop is undefined %}{% include 'turn' %}{% do loop %}{% endfor %}",
            "123"},
           {"{% import 'counter' as a %}{% import 'counter' as b %}{{ a.next() }}{{ b.next() }}",
            "12"},
           {"{% import 'reader' as r with context %}{% set min = 1 %}{{ r.show() }}", "7"}}) {
    EXPECT_EQ(jinja(text), output) << text;
  }
}

TEST(Braces, JinjaLoopsAsJinjaDoes) {
  EXPECT_EQ(jinja("{% set n = namespace(go=true) %}{% for i in xs if n.go %}{{ i }}"
                  "{% set n.go = i > 1 %}{{ loop.last }}{% endfor %}"),
            "3False1True");
  EXPECT_EQ(jinja("{% for i in xs %}{% break %}{% else %}none{% endfor %}"), "none");
  EXPECT_EQ(jinja("{% set t = range(9000) | list %}{% for i in t %}"
                  "{{ i if loop.index == t | length and i == t | last }}{% endfor %}"),
            "8999");
}

TEST(Braces, JinjaPassesOverNoMisspeltArgument) {
  EXPECT_EQ(jinja("{{ absent | default(missing) | default(3) }}"), "3");
  for (const std::string text : {"range(3, absent)", "2.5 | round(absent)", "'a' | indent(absent)",
                                 "' a' | trim(absent)", "absent is iterable"}) {
    EXPECT_THAT(jinja("{{ " + text + " }}"), HasSubstr("'absent' is not defined")) << text;
  }
}

TEST(Braces, JinjaRefusesWhatWouldNotBeJinjasResult) {
  for (const auto& [text, part] :
       Rows{{"{% if xs | select('gt', 5) %}{% endif %}", "make it a list"},
            {"{% set odd = xs | select('odd') %}{{ odd | sum }}{{ odd | sum }}", "only once"},
            {"{{ {}.items is defined }}", "is a method"},
            {"{{ '0xFFFFFFFFFFFFFFFF' | int(0, 16) }}", "does not fit"}}) {
    EXPECT_THAT(jinja(text), HasSubstr(part)) << text;
  }
}

// The outputs are those of Tera 1.19.1.
TEST(Braces, TeraKeepsItsOwnWays) {
  const Trial with_json{parse_dialect("tera", {}),
                        {{"null", {}},
                         {"one", 1.0},
                         {"small", 1e-5},
                         {"smaller", 1.5e-7},
                         {"lines", "a\n \nb"},
                         {"d", lang::dict_of({{"4", 5}})},
                         {"lists", lang::Items{lang::Items{1, 2}, lang::Items{3}}}}};
  for (const auto& [text, output] :
       Rows{{"{{ null | default(value=2) }}", "2"},
            {"{{ 1.0 ~ ' ' ~ one ~ ' ' ~ small ~ ' ' ~ smaller }}", "1 1.0 0.00001 1.5e-7"},
            {"{{ one in [1] }} {{ 1 in [true] }} {{ one == 1 }}", "false false true"},
            {"{% if not lines == 1 %}a{% else %}b{% endif %}", "b"},
            {"{{ d[4] }} {{ d is iterable }} {{ range is defined }}", "5 true false"},
            {"{% set range = 2 %}{{ range(end=range) | join(sep='\\n') }}", "0\\n1"},
            {"{{ lists | sort }}", "[[3], [1, 2]]"},
            {"{{ [d] | unique(attribute='a') }}", "[]"},
            {"{{ 'a_b 2x-y' | title }} {{ lines | indent(prefix='>') }}", "A_b 2x-Y a\n \n>b"},
            {"{{ '1_0' | int }} {{ '1_0' | float }} {{ '0X1F' | int(base=16) }}", "0 0 0"},
            {"{% filter upper %}{% set a = 1 %}{% endfilter %}{{ a }}", "1"},
            {"{% for i in [] %}{% else %}{% set a = 1 %}{% endfor %}{{ a }}", "1"}}) {
    EXPECT_EQ(with_json(text), output) << text;
  }
  EXPECT_THAT(tera("{% set a = not min == 7 %}"), HasSubstr("Tera ignores this 'not'"));
  EXPECT_THAT(tera("{% if min / 8 | int %}{% endif %}"), HasSubstr("Tera ignores this filter"));
}

TEST(Braces, BothRefuseWhatTheyCannotDo) {
  for (const Trial* expand : {&tera, &jinja}) {
    EXPECT_THAT((*expand)("{% extends 'part' %}"), HasSubstr("inheritance is not supported"));
    EXPECT_THAT((*expand)("{{ xs | lenght }}"), HasSubstr("did you mean 'length'?"));
    EXPECT_THAT((*expand)("{% if min %}"), HasSubstr("expected '{% endif %}'"));
    EXPECT_THAT((*expand)("{% include 'self' %}"),
                HasSubstr("includes nest deeper than the limit of 100\n"));
    EXPECT_THAT((*expand)("\n\n{% include 'broken' %}"),
                ContainsRegex("broken:2:4: error: 'absent'.*t:3:1: note: included from here"));
  }
  EXPECT_THAT(jinja("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"), HasSubstr("limit"));
}

}  // namespace
}  // namespace shadergen::tool
