#include <gmock/gmock.h>

#include "dialect/expanded.hpp"

namespace shadergen::tool {
namespace {

using testing::HasSubstr;

const lang::Bindings kParams{{"min", 7}, {"xs", lang::Items{3, 1, 2}}};
const std::map<std::string, std::string> kFiles{
    {"part", "[{{ min }}]"},
    {"self", "{% include 'self' %}"},
    {"broken", "\n{{ absent }}"},
    {"macros", "{% macro twice(x, by=2) %}{{ x * by }}{% endmacro %}"}};
const Trial tera{Dialect::tera, kParams, kFiles};
const Trial jinja{Dialect::jinja2, kParams, kFiles};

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

TEST(Braces, BothRefuseWhatTheyCannotDo) {
  for (const Trial* expand : {&tera, &jinja}) {
    EXPECT_THAT((*expand)("{% extends 'part' %}"), HasSubstr("inheritance is not supported"));
    EXPECT_THAT((*expand)("{{ xs | lenght }}"), HasSubstr("did you mean 'length'?"));
    EXPECT_THAT((*expand)("{% if min %}"), HasSubstr("expected '{% endif %}'"));
    EXPECT_THAT((*expand)("{% include 'self' %}"), HasSubstr("limit of 100"));
    EXPECT_THAT(
        (*expand)("\n\n{% include 'broken' %}"),
        testing::ContainsRegex("broken:2:4: error: 'absent'.*t:3:1: note: included from here"));
  }
  EXPECT_THAT(jinja("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"), HasSubstr("limit"));
}

}  // namespace
}  // namespace shadergen::tool
