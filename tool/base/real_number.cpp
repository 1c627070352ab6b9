#include "base/real_number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "base/text.hpp"

namespace shadergen::tool {
namespace {

std::string_view take_digits(std::string_view& text, bool hex) {
  const size_t count = text.find_first_not_of(hex ? "0123456789abcdefABCDEF" : "0123456789");
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(digits.size());
  return digits;
}

bool take(std::string_view& text, char letter) {
  const bool found = !text.empty() && to_lower(text[0]) == letter;
  text.remove_prefix(found ? 1 : 0);
  return found;
}

std::optional<int64_t> take_exponent(std::string_view& text) {
  constexpr int64_t kPastAnyText = 1'000'000'000;
  const bool negative = !take(text, '+') && take(text, '-');
  const std::string_view digits = take_digits(text, false);
  if (digits.empty()) return std::nullopt;
  int64_t size = 0;
  for (const char digit : digits) size = std::min(10 * size + (digit - '0'), kPastAnyText);
  return negative ? -size : size;
}

std::optional<RealNumber> read_magnitude(std::string_view text, bool hex) {
  using Limits = std::numeric_limits<double>;
  const std::string word = to_lower(text.substr(0, sizeof "infinity"));
  if (word == "inf" || word == "infinity") return RealNumber{Limits::infinity()};
  if (word == "nan") return RealNumber{Limits::quiet_NaN()};

  const std::string_view whole = take_digits(text, hex);
  const std::string_view fraction = take(text, '.') ? take_digits(text, hex) : "";
  const std::optional<int64_t> exponent = take(text, hex ? 'p' : 'e') ? take_exponent(text) : 0;
  if ((whole.empty() && fraction.empty()) || !exponent || !text.empty()) return std::nullopt;
  // With no point in it, the text means the same in every locale.
  const std::string plain =
      fmt::format("{}{}{}{}{}", hex ? "0x" : "", whole, fraction, hex ? 'p' : 'e',
                  *exponent - std::ssize(fraction) * (hex ? 4 : 1));
  const double value = std::strtod(plain.c_str(), nullptr);
  const bool is_zero = trim(whole, "0").empty() && trim(fraction, "0").empty();
  return RealNumber{value, std::isfinite(value) && (value != 0 || is_zero)};
}

}  // namespace

std::optional<RealNumber> read_real_number(std::string_view text, bool hex) {
  const bool negative = take(text, '-');
  std::optional<RealNumber> number = read_magnitude(text, hex);
  if (number && negative) number->value = -number->value;
  return number;
}

}  // namespace shadergen::tool
