#include <gmock/gmock.h>

#include <cmath>
#include <shadergen/types.hpp>

namespace shadergen {
namespace {

float half_value(int bits) {
  const int exponent = bits >> 10;
  return std::ldexp(static_cast<float>(bits % 1024 + (exponent == 0 ? 0 : 1024)),
                    std::max(exponent, 1) - 25);
}

TEST(Half, EveryFiniteValueIsExactAndTiesGoToEven) {
  for (int bits = 0; bits < 0x7c00; ++bits) {
    const float value = half_value(bits);
    ASSERT_EQ(Half(value).bits, bits);
    ASSERT_EQ(static_cast<float>(Half(-value)), -value);
    const float tie = (value + half_value(bits + 1)) / 2;
    ASSERT_EQ(Half(tie).bits, bits + bits % 2);
    ASSERT_EQ(Half(std::nextafter(tie, 0.0F)).bits, bits);
    ASSERT_EQ(Half(std::nextafter(tie, 1e9F)).bits, bits + 1);
  }
}

TEST(Half, InfinitiesAndNaNsStay) {
  EXPECT_EQ(static_cast<float>(Half(-INFINITY)), -INFINITY);
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(NAN))));
  EXPECT_TRUE(std::isnan(static_cast<float>(BFloat16(std::bit_cast<float>(0x7f800001)))));
  EXPECT_EQ(static_cast<float>(BFloat16(1.00390625F)), 1.0F);
}

}  // namespace
}  // namespace shadergen
