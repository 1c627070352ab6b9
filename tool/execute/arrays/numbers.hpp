#pragma once

#include <charconv>
#include <optional>
#include <string_view>

#include "base/real_number.hpp"

namespace shadergen::tool {

// Nothing unless all of the text is a T.
template <typename T, typename... Base>
std::optional<T> number_as(std::string_view text, Base... base) {
  T value{};
  const auto [stop, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

template <>
inline std::optional<double> number_as<double>(std::string_view text) {
  const std::optional<RealNumber> number = read_real_number(text);
  return number && number->is_in_range ? std::optional(number->value) : std::nullopt;
}

}  // namespace shadergen::tool
