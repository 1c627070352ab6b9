#include "template/lang/parse_number.hpp"

#include <charconv>
#include <string>

#include "base/real_number.hpp"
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

[[noreturn]] void too_wide(std::string_view text) { fault("{:.40} does not fit in 64 bits", text); }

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
  const std::string plain = sign + *digits;
  const char* const end = plain.data() + plain.size();
  int64_t number = 0;
  const auto read = std::from_chars(plain.data(), end, number, static_cast<int>(base));
  if (read.ec == std::errc::invalid_argument || read.ptr != end) return std::nullopt;
  if (read.ec != std::errc{}) too_wide(plain);
  return number;
}

std::optional<double> parse_real(std::string_view text) {
  text = trim(text);
  const std::string sign = take_sign(text);
  const auto digits = without_separators(text, is_digit);
  if (!digits || digits->starts_with('-')) return std::nullopt;
  const std::optional<RealNumber> number = read_real_number(sign + *digits);
  if (!number) return std::nullopt;
  if (!number->is_in_range) too_wide(sign + *digits);
  return number->value;
}

}  // namespace shadergen::tool::lang
