#include "spec/yaml_scalar.hpp"

#include <cmath>
#include <optional>

#include "base/text.hpp"
#include "template/lang/operators.hpp"
#include "template/lang/parse_number.hpp"

namespace shadergen::tool::spec {
namespace {

using lang::Value;

// Whether `text` is `word` in lower case, capitalised, or in upper case.
bool spells(std::string_view text, std::string_view word) {
  return text.size() == word.size() && to_lower(text) == word &&
         (text.substr(1) == word.substr(1) || text == to_upper(word));
}

bool consists_of(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == std::string_view::npos;
}

// As in 1:30, which is 90.
std::optional<Value> sexagesimal(std::string_view digits) {
  const std::vector<std::string_view> parts = split(digits, ":");
  Value total = 0;
  for (const std::string_view& part : parts) {
    const std::string_view whole = &part == &parts.back() ? split(part, ".")[0] : part;
    const auto number =
        consists_of(whole, "0123456789") ? lang::parse_integer(whole, 10) : std::nullopt;
    if (!number || (&part != parts.data() && (whole.size() > 2 || *number >= 60)))
      return std::nullopt;
    const auto real = lang::parse_real(part);
    if (!real || !consists_of(part, "0123456789.")) return std::nullopt;
    total = apply(lang::Operator::add, apply(lang::Operator::multiply, total, 60),
                  whole == part ? Value(*number) : Value(*real));
  }
  if (digits[0] == '0' && total.is_whole()) return std::nullopt;
  return total;
}

std::optional<Value> yaml_number(std::string_view text) {
  const bool has_sign = text[0] == '-' || text[0] == '+';
  const std::string sign = text[0] == '-' ? "-" : "";
  const std::string_view body = text.substr(has_sign ? 1 : 0);
  if (body.starts_with('.') && spells(body.substr(1), "inf"))
    return sign.empty() ? HUGE_VAL : -HUGE_VAL;
  if (text == ".nan" || text == ".NaN" || text == ".NAN") return std::nan("");
  const bool bare_fraction = text.size() > 1 && text[0] == '.' && is_digit(text[1]);
  if (!bare_fraction && (body.empty() || !is_digit(body[0]))) return std::nullopt;

  const std::string digits = replace_all(body, "_", "");
  if (digits.find(':') != std::string::npos) {
    const auto value = sexagesimal(digits);
    return value ? std::optional(apply_sign(text[0], *value)) : std::nullopt;
  }
  const auto whole = [&](size_t prefix, std::string_view letters,
                         int base) -> std::optional<Value> {
    if (digits.size() == prefix || !consists_of(digits.substr(prefix), letters))
      return std::nullopt;
    return lang::parse_integer(sign + digits, base);
  };
  if (body.starts_with("0x")) return whole(2, "0123456789abcdefABCDEF", 16);
  if (body.starts_with("0b")) return whole(2, "01", 2);
  if (digits.find('.') == std::string::npos) {
    return body[0] == '0' ? whole(0, "01234567", 8) : whole(0, "0123456789", 10);
  }
  // An exponent needs its sign.
  const size_t exponent = digits.find_first_of("eE");
  if (exponent != std::string::npos && digits.find_first_of("+-") != exponent + 1)
    return std::nullopt;
  return lang::parse_real(sign + digits);
}

}  // namespace

Value plain_scalar(std::string_view text) {
  if (text.empty() || text == "~" || spells(text, "null")) return {};
  if (spells(text, "true") || spells(text, "yes") || spells(text, "on")) return true;
  if (spells(text, "false") || spells(text, "no") || spells(text, "off")) return false;
  try {
    if (auto number = yaml_number(text)) return *std::move(number);
  } catch (const Error&) {
    lang::fault("{:.40} does not fit in 64 bits; quote it to pass it on as text", text);
  }
  return text;
}

}  // namespace shadergen::tool::spec
