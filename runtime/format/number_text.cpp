#include "format/number_text.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <locale>
#include <sstream>

namespace shadergen::detail {
namespace {

std::string with_decimals(double value, std::ios::fmtflags notation, int decimals) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.setf(notation, std::ios::floatfield);
  out.precision(decimals);
  out << value;
  return out.str();
}

}  // namespace

std::string fixed_text(double value, int decimals) {
  return with_decimals(value, std::ios::fixed, decimals);
}

std::string shortest_text(double value) {
  constexpr int kMostDecimals = std::numeric_limits<double>::max_digits10 - 1;
  if (!std::isfinite(value)) return fixed_text(value, 0);
  int decimals = 0;
  std::string scientific = with_decimals(value, std::ios::scientific, decimals);
  while (decimals < kMostDecimals && parse_double(scientific) != value)
    scientific = with_decimals(value, std::ios::scientific, ++decimals);
  const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
  const std::string fixed = fixed_text(value, std::max(decimals - exponent, 0));
  return fixed.size() <= scientific.size() ? fixed : scientific;
}

std::optional<double> parse_double(std::string_view text) {
  // Standard libraries differ on hexadecimal, infinities and NaNs.
  if (text.find_first_not_of("0123456789.eE+-") != std::string_view::npos) return std::nullopt;
  std::istringstream in{std::string(text)};
  in.imbue(std::locale::classic());
  double value = 0;
  in >> value;
  return !in.fail() && in.eof() ? std::optional(value) : std::nullopt;
}

}  // namespace shadergen::detail
