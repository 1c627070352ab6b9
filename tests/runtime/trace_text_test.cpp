#include <gmock/gmock.h>

#include <shadergen/trace.hpp>

namespace shadergen {
namespace {

using enum TraceSpan::Kind;

TEST(TraceTable, JoinsRepeatsUnderOneLabel) {
  const Trace trace{"a GPU",
                    {{transfer, "fill", {}, 0, 0, 5},
                     {label, "block", {}, 0, 5, 40},
                     {dispatch, "conv", {4, 2, 1}, 1, 5, 30},
                     {dispatch, "conv", {8, 1, 1}, 1, 35, 0.04},
                     {label, "block", {}, 0, 50, 40},
                     {dispatch, "conv", {4, 2, 1}, 1, 50, 40},
                     {dispatch, "conv", {4, 2, 1}, 0, 90, 10}}};
  EXPECT_EQ(trace.table(),
            "        us   share  count    us each  on a GPU\n"
            "       5.0    5.0%      1        5.0  fill\n"
            "      80.0   80.0%      2       40.0  block\n"
            "      70.0   70.0%      2       35.0    conv, 4 x 2 x 1\n"
            "       0.0    0.0%      1        0.0    conv, 8 x 1 x 1\n"
            "      10.0   10.0%      1       10.0  conv, 4 x 2 x 1\n"
            "      15.0   15.0%                    between commands\n"
            "     100.0  100.0%                    in all\n");
}

TEST(TraceTable, OfNoCommandsHasOnlyZeros) {
  EXPECT_THAT(Trace{}.table(), testing::EndsWith("0.0    0.0%                    in all\n"));
}

TEST(TraceJson, HasACompleteEventForEachSpanAndKeepsNamesAsText) {
  const Trace trace{
      "a GPU",
      {{label, "\"é\"\\\n", {}, 0, 0, 1234.5}, {dispatch, "conv", {4, 2, 1}, 1, 0.0004, 0.0123}}};
  EXPECT_EQ(trace.json(), R"({"displayTimeUnit":"ns","traceEvents":[
{"ph":"M","pid":1,"tid":1,"name":"process_name","args":{"name":"a GPU"}},
{"ph":"X","pid":1,"tid":1,"name":"\u0022é\u0022\u005c\u000a","cat":"label","ts":0.000,"dur":1234.500},
{"ph":"X","pid":1,"tid":1,"name":"conv","cat":"dispatch","ts":0.000,"dur":0.013,"args":{"workgroups":"4 x 2 x 1"}}
]}
)");
}

}  // namespace
}  // namespace shadergen
