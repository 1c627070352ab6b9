#include "lang/format.hpp"

#include <fmt/printf.h>

#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "lang/operators.hpp"

namespace shadergen::tool::lang {
namespace {

using Kind = Value::Kind;
constexpr std::string_view kDigits = "0123456789";

std::string with_point(std::string number) {
  if (number.find_first_of(".en") == std::string::npos) number += ".0";
  return number;
}

std::string quote_text(std::string_view text) {
  const bool use_double =
      text.find('\'') != std::string_view::npos && text.find('"') == std::string_view::npos;
  const char mark = use_double ? '"' : '\'';
  std::string out(1, mark);
  for (const char c : text) {
    if (const size_t named = std::string_view("\n\r\t").find(c); named != std::string_view::npos) {
      out += {'\\', "nrt"[named]};
    } else if (static_cast<unsigned char>(c) < ' ' || c == 0x7F) {
      out += fmt::format("\\x{:02x}", c);
    } else {
      if (c == mark || c == '\\') out += '\\';
      out += c;
    }
  }
  return out + mark;
}

std::string show_sequence(const Sequence& sequence) {
  const std::string inner = join(sequence.items, ", ", repr);
  if (sequence.shape == Shape::list) return '[' + inner + ']';
  if (sequence.shape == Shape::set) return inner.empty() ? "set()" : '{' + inner + '}';
  return '(' + inner + (sequence.items.size() == 1 ? ",)" : ")");
}

// Widths and precisions make text, and pay for it before it is made.
void spend_on_widths(std::string_view spec) {
  for (size_t at = spec.find_first_of(kDigits); at != std::string_view::npos;) {
    const size_t end = spec.find_first_not_of(kDigits, at);
    spend(static_cast<size_t>(parse_integer(spec.substr(at, end - at), 10).value_or(INT64_MAX)));
    at = spec.find_first_of(kDigits, end);
  }
}

template <typename T>
std::string format_with(std::string_view spec, const T& value) {
  return fmt::format(fmt::runtime("{:" + std::string(spec) + "}"), value);
}

std::string format_real(double number, std::string_view spec) {
  const bool general = !is_letter(spec.back()) && spec.find('.') == std::string_view::npos;
  // With no type and no precision Python keeps the ".0" that {fmt} would drop.
  if (general && std::abs(number) < 1e16 && number == std::trunc(number)) {
    return format_with(std::string(spec) + ".1f", number);
  }
  if (spec.find('.') != std::string_view::npos && !is_letter(spec.back())) {
    fault("give the format '{}' a type: f, e or g", spec);
  }
  return format_with(spec, number);
}

std::string percent_field(std::string_view flags, char type, const Value& value) {
  const std::string head = '%' + std::string(flags);
  if (type == 's' || type == 'r') {
    return fmt::sprintf(head + 's', type == 's' ? str(value) : repr(value));
  }
  if (std::string_view("eEfFgG").find(type) != std::string_view::npos) {
    return fmt::sprintf(head + type, value.real());
  }
  if (std::string_view("diu").find(type) != std::string_view::npos) {
    return fmt::sprintf(head + 'd', value.is_whole() ? value.integer() : to_integer(value.real()));
  }
  if (type != 'x' && type != 'X' && type != 'o') fault("'%{}' is not a supported format", type);
  // printf would show the two's complement of a negative number, and no "0x" before a zero.
  const auto has = [&](char flag) {
    return flags.substr(0, flags.find_first_not_of("-+ #0")).find(flag) != std::string_view::npos;
  };
  const std::string_view sign = has('+') ? "+" : has(' ') ? " " : "";
  return format_value(
      value, fmt::format("{}{}{}{}{}{}", has('-') ? "<" : "", sign, has('#') ? "#" : "",
                         has('0') && !has('-') ? "0" : "", trim_left(flags, "-+ #0"), type));
}

// Takes the underscores that Python allows between digits out of `text`.
std::optional<std::string> without_separators(std::string_view text) {
  if (text.starts_with('_') || text.ends_with('_') || text.find("__") != std::string_view::npos) {
    return std::nullopt;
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
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

std::string str(const Value& value) {
  if (value.is_text()) return value.text();
  return value.defined().is_defined() ? repr(value) : "";
}

std::string repr(const Value& value) {
  const Recursion recursion;
  switch (value.defined().kind()) {
    case Kind::boolean:
      return value.truthy() ? "True" : "False";
    case Kind::integer:
      return fmt::to_string(value.integer());
    case Kind::real:
      return std::isnan(value.real()) ? "nan" : with_point(fmt::to_string(value.real()));
    case Kind::text:
      return quote_text(value.text());
    case Kind::sequence:
      return show_sequence(value.sequence());
    case Kind::dict: {
      Items entries;
      for (const auto& [key, item] : value.dict().entries) {
        entries.emplace_back(repr(key) + ": " + repr(item));
      }
      return '{' + join(entries, ", ", str) + '}';
    }
    case Kind::function:
      fault("a function has no text; call it");
    default:
      return "None";
  }
}

std::string join(const Items& items, std::string_view separator, Show show) {
  std::string out;
  for (const Value& item : items) {
    const std::string piece = show(item);
    spend_bytes(piece.size() + separator.size() + kBytesPerStep);
    if (&item != items.data()) out += separator;
    out += piece;
  }
  return out;
}

std::string format_value(const Value& value, std::string_view spec) {
  if (spec.empty()) return str(value);
  spend_on_widths(spec);
  try {
    const char type = spec.back();
    if (spec.find_first_of("{}L") != std::string_view::npos ||
        (type == 'o' && spec.find('#') != std::string_view::npos)) {
      throw fmt::format_error("not Python's meaning");
    }
    if (value.is_text()) return format_with(spec, value.text());
    if (value.is_whole() && std::string_view("eEfFgG").find(type) == std::string_view::npos) {
      return format_with(spec, value.integer());
    }
    return format_real(value.real(), spec);
  } catch (const fmt::format_error&) {
    fault("the format '{}' is not supported for {}", spec, value.type_name());
  }
}

std::string percent_format(std::string_view pattern, const Value& arguments) {
  const bool is_tuple = arguments.is(Kind::sequence) && arguments.sequence().shape == Shape::tuple;
  const Items items = is_tuple ? arguments.sequence().items : Items{arguments};
  size_t used = 0;
  std::string out;
  for (size_t at = 0; at < pattern.size();) {
    if (pattern[at] != '%' || pattern.substr(at, 2) == "%%") {
      out += pattern[at];
      at += pattern[at] == '%' ? 2 : 1;
      continue;
    }
    std::optional<Value> named;
    if (pattern.substr(++at).starts_with('(')) {
      const size_t close = std::min(pattern.find(')', at), pattern.size() - 1);
      named = element_at(arguments, pattern.substr(at + 1, close - at - 1));
      at = close + 1;
    }
    const size_t end = pattern.find_first_not_of("-+ #.0123456789", at);
    if (end == std::string_view::npos) fault("the format ends inside a '%' field");
    if (!named && used == items.size()) fault("too few values for the format");
    const std::string_view flags = pattern.substr(at, end - at);
    spend_on_widths(flags);
    try {
      const std::string field = percent_field(flags, pattern[end], named ? *named : items[used++]);
      spend_bytes(field.size());
      out += field;
    } catch (const fmt::format_error&) {
      fault("'%{}{}' is not a supported format", flags, pattern[end]);
    }
    at = end + 1;
  }
  const bool is_mapping = arguments.is(Kind::dict) || (arguments.is(Kind::sequence) && !is_tuple);
  if (used != items.size() && !is_mapping) fault("too many values for the format");
  return out;
}

std::string brace_format(std::string_view pattern, const Arguments& arguments) {
  std::string out;
  int64_t next = 0;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    const bool doubled = at + 1 < pattern.size() && pattern[at + 1] == c;
    if ((c != '{' && c != '}') || doubled) {
      out += c;
      if (c == '{' || c == '}') ++at;
      continue;
    }
    const size_t close = pattern.find('}', at + 1);
    if (c == '}' || close == std::string_view::npos) fault("the format has a lone '{}'", c);
    const std::string_view field = pattern.substr(at + 1, close - at - 1);
    std::string_view name = field.substr(0, field.find(':'));
    const std::string_view spec = field.substr(std::min(name.size() + 1, field.size()));
    const bool as_repr = name.ends_with("!r");
    if (as_repr || name.ends_with("!s")) name.remove_suffix(2);
    const Value* value = find(arguments.keywords, name);
    if (const auto index = name.empty() ? next++ : parse_integer(name, 10);
        index && static_cast<size_t>(*index) < arguments.positional.size()) {
      value = &arguments.positional[static_cast<size_t>(*index)];
    }
    if (value == nullptr) fault("no value for '{{{}}}' in the format", field);
    const std::string piece = format_value(as_repr ? repr(*value) : *value, spec);
    spend_bytes(piece.size());
    out += piece;
    at = close;
  }
  return out;
}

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
  const auto digits = without_separators(text);
  if (!digits || digits->starts_with('-') || base < 2 || base > 36) return std::nullopt;
  return parse_all<int64_t>(sign + *digits, static_cast<int>(base));
}

std::optional<double> parse_real(std::string_view text) {
  text = trim(text);
  const std::string sign = take_sign(text);
  const auto digits = without_separators(text);
  if (!digits || digits->starts_with('-')) return std::nullopt;
  return parse_all<double>(sign + *digits);
}

}  // namespace shadergen::tool::lang
