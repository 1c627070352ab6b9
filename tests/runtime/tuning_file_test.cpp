#include <gmock/gmock.h>

#include <charconv>
#include <cmath>
#include <locale>
#include <random>
#include <shadergen/tuning.hpp>
#include <shadergen/types.hpp>

#include "support/refusal.hpp"

namespace shadergen {
namespace {

constexpr std::string_view kTitle = "shadergen tuning 1\n";
constexpr std::string_view kEntry = R"(
device       Some GPU 80GB
op           gemm
problem      DTYPE=half M=512
kernel       gemm_half
constants    SCALE=0.1 TM=4
microseconds 12.25
)";

TunedChoice gemm_entry() {
  return {"Some GPU 80GB",
          "gemm",
          {{"DTYPE", "half"}, {"M", "512"}},
          {"gemm_half", {{"SCALE", 0.1}, {"TM", 4}}},
          12.25};
}

std::string with_entry(std::string_view from = "op", std::string_view to = "op") {
  std::string entry(kEntry);
  return std::string(kTitle) + entry.replace(entry.find(from), from.size(), to);
}

TEST(TuningFile, IsWrittenAsItIsRead) {
  Tuning tuning;
  tuning.set(gemm_entry());
  EXPECT_EQ(tuning.text(), with_entry());
  EXPECT_EQ(Tuning::parse(with_entry()).entries(), tuning.entries());
}

TEST(TuningFile, WritesNumbersAsToCharsDoesInAnyLocale) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::vector<double> values{0, -0.0, 1000, 65536, 1e5, 0.001, 1e-4, 0.1 + 0.2, -2.5e-300, 1e22};
  std::mt19937 random(1);
  for (int i = 0; i < 200; ++i) values.push_back(std::ldexp(random() % 10'000, i % 60 - 30) / 7);
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new German));
  for (const double value : values) {
    std::array<char, 32> text{};
    std::to_chars(text.data(), &text.back(), value);
    Tuning tuning;
    tuning.set({"d", "o", {}, {"k"}, value});
    EXPECT_THAT(tuning.text(), testing::EndsWith(std::string(" ") + text.data() + "\n"));
    EXPECT_EQ(Tuning::parse(tuning.text()).entries(), tuning.entries());
  }
  std::locale::global(before);
}

TEST(TuningFile, MayHaveCommentsCarriageReturnsAndEmptyLists) {
  const Tuning tuning = Tuning::parse(
      "# mine\r\nshadergen tuning 1\r\n\r\ndevice d\r\n  op\to\r\nproblem\r\n # why\r\nkernel k\r\n"
      "constants\r\nmicroseconds 1");
  EXPECT_EQ(tuning.entries(), (std::vector<TunedChoice>{{"d", "o", {}, {"k"}, 1}}));
}

TEST(TuningFile, KeepsItsCommentsWhenEntriesChange) {
  const std::string text =
      "# ours\n" + with_entry("device", "# on driver 580\ndevice") + "\n# end\n";
  Tuning tuning = Tuning::parse(text);
  tuning.set(gemm_entry());
  EXPECT_EQ(tuning.text(), text);
  tuning.set({"A GPU", "o", {}, {"k"}, 1});
  EXPECT_THAT(tuning.text(),
              testing::HasSubstr("microseconds 1\n\n# on driver 580\ndevice       Some"));
}

TEST(TuningFile, MayStartWithAByteOrderMark) {
  EXPECT_EQ(Tuning::parse("\xef\xbb\xbfshadergen tuning 1\n").text(), "shadergen tuning 1\n");
}

TEST(TuningFile, FindsOnlyTheSameDeviceOpAndProblem) {
  const Tuning tuning = Tuning::parse(with_entry());
  const TunedChoice entry = gemm_entry();
  ASSERT_NE(tuning.find(entry.device, entry.op, entry.problem), nullptr);
  EXPECT_EQ(*tuning.find(entry.device, entry.op, entry.problem), entry.choice);
  EXPECT_EQ(tuning.find("Some GPU", entry.op, entry.problem), nullptr);
  EXPECT_EQ(tuning.find(entry.device, "gemv", entry.problem), nullptr);
  EXPECT_EQ(tuning.find(entry.device, entry.op, {{"DTYPE", "half"}}), nullptr);
}

TEST(TuningFile, ANewResultReplacesItsOwnEntryAndKeepsTheRest) {
  TunedChoice other = gemm_entry();
  other.problem["M"] = "256";
  TunedChoice newer = gemm_entry();
  newer.choice.kernel = "gemm_half_wide";
  Tuning tuning = Tuning::parse(with_entry());
  tuning.set(other);
  tuning.set(newer);
  EXPECT_EQ(tuning.entries(), (std::vector{other, newer}));
}

TEST(TuningFile, AFaultNamesItsLine) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "t:1: expected a line that starts with 'shadergen tuning'"},
      {"shadergen tuning 2", "t:1: the file is of version '2', and this runtime reads version 1"},
      {with_entry("op ", "ops"), "t:4: expected a line that starts with 'op'"},
      {with_entry("M=512", "M"), "t:5: expected NAME=VALUE at 'M'"},
      {with_entry("M=512", "M=1 M=2"), "t:5: M is given twice"},
      {with_entry("TM=4", "TM=4x"), "t:7: '4x' is not a number"},
      {with_entry("TM=4", "TM=nan"), "t:7: 'nan' is not a number"},
      {with_entry("TM=4", "TM=0x4"), "t:7: '0x4' is not a number"},
      {with_entry("TM=4", "TM=1e999"), "t:7: '1e999' is not a number"},
      {with_entry("microseconds 12.25\n", ""),
       "t:7: expected a line that starts with 'microseconds'"},
      {with_entry() + std::string(kEntry),
       "t:15: an earlier entry has the same device, op and problem"},
      {std::string(Tuning::kMaxBytes + 1, '\n'),
       "t:1: the file is larger than the limit of 16 MiB"}};
  for (const auto& fault : cases) {
    EXPECT_EQ(refusal_of([&] { Tuning::parse(fault.first, "t"); }), fault.second);
  }
  EXPECT_EQ(refusal_of([] { Tuning::load("absent.txt"); }),
            "cannot read the tuning file absent.txt");
}

TEST(TuningFile, RefusesWhatItCouldNotReadBack) {
  TunedChoice entry = gemm_entry();
  entry.device = "one\nop two";
  EXPECT_THAT(refusal_of([&] { Tuning().set(entry); }), testing::HasSubstr("as a device"));
  entry = gemm_entry();
  entry.problem["M"] = "1 N=2";
  EXPECT_THAT(refusal_of([&] { Tuning().set(entry); }), testing::HasSubstr("as a value"));
}

}  // namespace
}  // namespace shadergen
