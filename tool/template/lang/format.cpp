#include "template/lang/format.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/operators.hpp"
#include "template/lang/parse_number.hpp"

namespace shadergen::tool::lang {
namespace {

using Kind = Value::Kind;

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
  if (sequence.sequence_kind == SequenceKind::iterator)
    fault("an iterator has no text; make it a list");
  const std::string inner = join(sequence.items, ", ", repr);
  if (sequence.sequence_kind == SequenceKind::list) return '[' + inner + ']';
  if (sequence.sequence_kind == SequenceKind::set)
    return inner.empty() ? "set()" : '{' + inner + '}';
  return '(' + inner + (sequence.items.size() == 1 ? ",)" : ")");
}

// One field of a format, however it was written.
struct FormatSpec {
  char fill = ' ';
  char align = 0;  // one of "<^>=", the last of which pads after a number's sign and base
  char sign = '-';
  bool alternate = false;
  size_t width = 0;
  std::optional<size_t> precision;
  char type = 0;
};

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

// Takes the first character off `text` and returns it, if it is in `set`.
char take_one_of(std::string_view& text, std::string_view set) {
  if (text.empty() || !is_one_of(text[0], set)) return 0;
  const char taken = text[0];
  text.remove_prefix(1);
  return taken;
}

// Widths and precisions make text, and pay for it before it is made.
size_t take_count(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  const auto count = static_cast<size_t>(parse_integer(digits, 10).value_or(0));
  spend(count);
  return count;
}

void take_width_and_precision(std::string_view& text, FormatSpec& field) {
  field.width = take_count(text);
  if (take_one_of(text, ".") != 0) field.precision = take_count(text);
}

std::string padded(const FormatSpec& field, const std::string& head, const Value& body) {
  const size_t missing = field.width - std::min(field.width, head.size() + body.length());
  const auto fill = [&](size_t count) { return std::string(count, field.fill); };
  if (field.align == '=') return head + fill(missing) + body.text();
  const size_t before = field.align == '<' ? 0 : field.align == '^' ? missing / 2 : missing;
  return fill(before) + head + body.text() + fill(missing - before);
}

std::string sign_of(const FormatSpec& field, bool negative) {
  return negative ? "-" : field.sign == '-' ? "" : std::string(1, field.sign);
}

std::string text_field(const FormatSpec& field, const Value& text) {
  return padded(field, "", field.precision ? slice(text, 0, *field.precision, {}) : text);
}

std::string integer_field(const FormatSpec& field, int64_t number) {
  const uint64_t size = number < 0 ? 0 - static_cast<uint64_t>(number) : number;
  const bool decimal = !is_one_of(field.type, "boxX");
  std::string digits =
      fmt::format(fmt::runtime(std::string("{:") + (decimal ? 'd' : field.type) + '}'), size);
  digits.insert(0, std::max(field.precision.value_or(0), digits.size()) - digits.size(), '0');
  const std::string base = field.alternate && !decimal ? std::string{'0', field.type} : "";
  return padded(field, sign_of(field, number < 0) + base, digits);
}

// Of a finite number that is not negative.
std::string real_digits(double size, char type, size_t precision, bool alternate) {
  std::string digits(precision + 320, '\0');
  const auto write = [&](std::chars_format format, size_t places) {
    char* const start = digits.data();
    return std::string(
        start,
        std::to_chars(start, start + digits.size(), size, format, static_cast<int>(places)).ptr);
  };
  if (type == 'g') {
    if (!alternate) return write(std::chars_format::general, precision);
    const auto places = static_cast<int64_t>(std::max<size_t>(precision, 1) - 1);
    const std::string scientific = real_digits(size, 'e', places, true);
    const int64_t exponent = parse_integer(split(scientific, "e")[1], 10).value_or(0);
    const bool fixed = exponent >= -4 && exponent <= places;
    return fixed ? real_digits(size, 'f', places - exponent, true) : scientific;
  }
  digits = write(type == 'e' ? std::chars_format::scientific : std::chars_format::fixed, precision);
  if (alternate && precision == 0) digits.insert(std::min(digits.find('e'), digits.size()), ".");
  return digits;
}

std::string real_field(const FormatSpec& field, double number) {
  const double size = std::abs(number);
  const std::string digits =
      field.type == 0 || !std::isfinite(size)
          ? repr(size)
          : real_digits(size, to_lower(field.type), field.precision.value_or(6), field.alternate);
  return padded(field, sign_of(field, std::signbit(number) && !std::isnan(number)),
                is_upper(field.type) ? to_upper(digits) : digits);
}

// Takes the field after a '%' and its name off `pattern`.
std::string percent_field(std::string_view& pattern, const Value& value) {
  const std::string_view flags = pattern.substr(0, pattern.find_first_not_of("-+ #0"));
  pattern.remove_prefix(flags.size());
  const auto has = [&](char flag) { return is_one_of(flag, flags); };
  FormatSpec field{.align = has('-') ? '<' : '>',
                   .sign = has('+')   ? '+'
                           : has(' ') ? ' '
                                      : '-',
                   .alternate = has('#')};
  take_width_and_precision(pattern, field);
  field.type = take_one_of(pattern, "srdiuoxXeEfFgG");
  if (field.type == 0) fault("a '%' field must end in one of s r d i u o x X e E f F g G");
  if (field.type == 's') return text_field(field, str(value));
  if (field.type == 'r') return text_field(field, repr(value));
  if (has('0') && !has('-')) {
    field.fill = '0';
    field.align = '=';
  }
  if (is_one_of(field.type, "eEfFgG")) return real_field(field, value.real());
  const bool truncates = !value.is_whole() && is_one_of(field.type, "diu");
  return integer_field(field, truncates ? to_integer(value.real()) : value.integer());
}

}  // namespace

std::string str(const Value& value) {
  if (value.is_text()) return value.text();
  return value.defined().is_defined() ? repr(value) : "";
}

std::string repr(const Value& value) {
  const RecursionGuard recursion;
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
    case Kind::undefined:
      fault("an undefined value has no text");
    default:
      return "None";
  }
}

std::string join(const Items& items, std::string_view separator, Formatter show) {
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
  spend_reading(spec.size());
  std::string_view rest = spec;
  FormatSpec field;
  const bool has_fill = rest.size() > 1 && is_one_of(rest[1], "<^>=");
  if (has_fill) field.fill = take_one_of(rest, rest.substr(0, 1));
  field.align = take_one_of(rest, "<^>=");
  if (const char sign = take_one_of(rest, "+- ")) field.sign = sign;
  field.alternate = take_one_of(rest, "#") != 0;
  const bool zeros = rest.starts_with('0');
  if (zeros && !has_fill) field.fill = '0';
  if (field.align == 0) field.align = value.is_text() ? '<' : zeros ? '=' : '>';
  take_width_and_precision(rest, field);
  field.type = take_one_of(rest, value.is_text()    ? "s"
                                 : value.is_whole() ? "bdoxXeEfFgG"
                                                    : "eEfFgG");
  if (rest.empty() && value.is_text()) return text_field(field, value);
  if (rest.empty() && value.is_number()) {
    if (is_one_of(field.type, "eEfFgG")) return real_field(field, value.real());
    if (field.precision) fault("give the format '{}' a type: f, e or g", spec);
    if (value.is_whole()) return integer_field(field, value.integer());
    if (!field.alternate) return real_field(field, value.real());
  }
  fault("the format '{}' is not supported for {}", spec, value.defined().type_name());
}

std::string percent_format(std::string_view pattern, const Value& arguments) {
  spend_reading(pattern.size());
  const bool is_tuple = arguments.is(SequenceKind::tuple);
  const Items items = is_tuple ? items_of(arguments) : Items{arguments};
  size_t used = 0;
  std::string out;
  for (size_t at = pattern.find('%'); at != std::string_view::npos; at = pattern.find('%')) {
    out += pattern.substr(0, at);
    pattern.remove_prefix(at + 1);
    if (take_one_of(pattern, "%") != 0) {
      out += '%';
    } else if (take_one_of(pattern, "(") != 0) {
      const std::string_view name = pattern.substr(0, pattern.find(')'));
      pattern.remove_prefix(std::min(name.size() + 1, pattern.size()));
      out += percent_field(pattern, element_at(arguments, name));
    } else {
      if (used == items.size()) fault("too few values for the format");
      out += percent_field(pattern, items[used++]);
    }
  }
  const bool is_mapping = arguments.is(Kind::dict) || arguments.is(SequenceKind::list);
  if (used != items.size() && !is_mapping) fault("too many values for the format");
  return out + std::string(pattern);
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
    spend(arguments.keywords.size() / 8);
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

}  // namespace shadergen::tool::lang
