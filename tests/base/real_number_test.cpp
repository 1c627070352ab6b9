#include "base/real_number.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <random>

namespace shadergen::tool {
namespace {

TEST(RealNumber, PastTheRangeIsZeroOrInfinite) {
  for (const auto& [text, value] :
       {std::pair{"1e309", HUGE_VAL}, {"-1e99999999999999999999", -HUGE_VAL}, {"0.1e-400", 0.0}}) {
    EXPECT_EQ(read_real_number(text)->value, value);
    EXPECT_FALSE(read_real_number(text)->is_in_range);
  }
  for (const char* text : {"0.0e999", "5e-324", "-Infinity", "nan"}) {
    EXPECT_TRUE(read_real_number(text)->is_in_range) << text;
  }
  EXPECT_EQ(read_real_number("1.8p-1", true)->value, 0.75);
}

#ifdef __cpp_lib_to_chars
TEST(RealNumber, AgreesWithFromCharsOnRandomText) {
  constexpr std::string_view kLetters = "00123456789..eE-+ ";
  std::mt19937 random(1);
  int numbers = 0;
  for (int i = 0; i < 50'000; ++i) {
    std::string text(random() % 24, '1');
    for (char& c : text) c = kLetters[random() % (random() % 4 == 0 ? kLetters.size() : 11)];
    double wanted = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), wanted);
    const std::optional<RealNumber> got = read_real_number(text);
    ASSERT_EQ(got.has_value(), error != std::errc::invalid_argument && *end == '\0') << text;
    if (!got || std::fpclassify(got->value) == FP_SUBNORMAL) continue;
    ASSERT_EQ(got->is_in_range, error == std::errc{}) << text;
    if (!got->is_in_range) continue;
    ASSERT_EQ(std::bit_cast<uint64_t>(got->value), std::bit_cast<uint64_t>(wanted)) << text;
    ++numbers;
  }
  EXPECT_GT(numbers, 10'000);
}
#endif

}  // namespace
}  // namespace shadergen::tool
