#include "template/lang/parse_number.hpp"

#include <charconv>
#include <string>

#include "base/text.hpp"
#include "template/lang/fault.hpp"

namespace shadergen::tool::lang {
namespace {

// Takes the underscores that Python allows between digits out of `text`.
std::optional<std::string> without_separators(std::string_view text, bool (*is_a_digit)(char)) {
  for (size_t at = text.find('_'); at != std::string_view::npos; at = text.find('_', at + 1)) {
    if (at == 0 || at + 1 == text.size() || !is_a_digit(text[at - 1]) ||
        !is_a_digit(text[at + 1])) {
      return std::nullopt;
    }
  }
  return replace_all(text, "_", "");
}

// Removes a sign from `text`, and returns it as from_chars takes it.
std::string take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative ? "-" : "";
}

template <typename T, typename... Base>
std::optional<T> parse_all(const std::string& text, Base... base) {
  T number{};
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  if (error != std::errc{}) fault("{:.40} does not fit in 64 bits", text);
  return number;
}

}  // namespace

std::optional<int64_t> parse_integer(std::string_view text, int64_t base) {
  text = trim(text);
  const std::string sign = take_sign(text);
  for (const auto& [letter, radix] : {std::pair{'x', 16}, {'o', 8}, {'b', 2}}) {
    if (text.size() > 2 && text[0] == '0' && to_lower(text[1]) == letter &&
        (base == 0 || base == radix)) {
      text.remove_prefix(text[2] == '_' ? 3 : 2);
      base = radix;
      break;
    }
  }
  if (base == 0 && text.starts_with('0') && !trim(text, "0_").empty()) return std::nullopt;
  if (base == 0) base = 10;
  const auto digits = without_separators(text, [](char c) { return is_letter(c) || is_digit(c); });
  if (!digits || digits->starts_with('-') || base < 2 || base > 36) return std::nullopt;
  return parse_all<int64_t>(sign + *digits, static_cast<int>(base));
}

std::optional<double> parse_real(std::string_view text) {
  text = trim(text);
  const std::string sign = take_sign(text);
  const auto digits = without_separators(text, is_digit);
  if (!digits || digits->starts_with('-') || digits->ends_with(')')) return std::nullopt;
  return parse_all<double>(sign + *digits);
}

}  // namespace shadergen::tool::lang
