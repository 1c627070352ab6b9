#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "template/lang/builtins.hpp"
#include "template/lang/format.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/operators.hpp"
#include "template/lang/parse_number.hpp"

// Python's builtin functions.
namespace shadergen::tool::lang {
namespace {

Value python_range(const Args& a) {
  const int64_t start = a.has(1) ? a[0].integer() : 0;
  const int64_t stop = a[a.has(1) ? 1 : 0].integer();
  const int64_t step = a.get(2, 1).integer();
  if (step == 0) fault("the step of a range cannot be zero");
  Items items;
  if (step > 0 ? start >= stop : start <= stop) return items;
  const auto bits = [](int64_t n) { return static_cast<uint64_t>(n); };
  const uint64_t count = step > 0 ? (bits(stop) - bits(start) - 1) / bits(step) + 1
                                  : (bits(start) - bits(stop) - 1) / (0 - bits(step)) + 1;
  spend(count);
  items.reserve(count);
  for (uint64_t i = 0; i < count; ++i) items.emplace_back(bits(start) + i * bits(step));
  return items;
}

Value python_int(const Args& a) {
  const Value value = a.given(0) ? a[0] : 0;
  if (!value.is_text()) return value.is_whole() ? value.integer() : to_integer(value.real());
  const auto parsed = parse_integer(value.text(), a.get(1, 10).integer());
  if (!parsed) fault("{} is not a 64-bit integer", repr(value));
  return *parsed;
}

Value python_float(const Args& a) {
  if (!a[0].is_text()) return a.given(0) ? a[0].real() : 0.0;
  const auto parsed = parse_real(a[0].text());
  if (!parsed) fault("{} is not a number", repr(a[0]));
  return *parsed;
}

// To a multiple of 10 ** count, ties to even. It works on decimal digits, since doubles hold
// neither every int64 nor every power of ten.
Value round_off_digits(const Value& number, size_t count) {
  const double whole = std::trunc(number.real());
  const std::string text =
      number.is_whole() ? fmt::to_string(number.integer()) : fmt::format("{:.0f}", whole);
  std::string digits = std::string(count + 1, '0').append(trim_left(text, "-"));
  const std::string dropped = digits.substr(digits.size() - count);
  digits.resize(digits.size() - count);
  const std::string half = "5" + std::string(count - 1, '0');
  const bool tie_goes_up = whole != number.real() || (digits.back() - '0') % 2 != 0;
  if (dropped > half || (dropped == half && tie_goes_up)) {
    const size_t last = digits.find_last_not_of('9');
    ++digits[last];
    std::fill(digits.begin() + static_cast<ptrdiff_t>(last) + 1, digits.end(), '0');
  }
  const std::string result = (text[0] == '-' ? "-" : "") + digits + std::string(count, '0');
  return number.is_whole() ? Value(parse_integer(result, 10).value()) : parse_real(result).value();
}

Value python_round(const Args& a) {
  if (!a.has(1)) return a[0].is_whole() ? a[0].integer() : to_integer(std::nearbyint(a[0].real()));
  const int64_t digits = std::clamp<int64_t>(a[1].integer(), -308, 400);
  if (digits >= 0) {
    if (a[0].is_whole()) return a[0].integer();
    const Value text = format_value(a[0], fmt::format(".{}f", digits));
    return parse_real(text.text()).value_or(a[0].real());
  }
  return std::isfinite(a[0].real()) ? round_off_digits(a[0], static_cast<size_t>(-digits)) : a[0];
}

Items keys_for(const Items& items, const Value& key) {
  if (key.is_unset() || key.is(Value::Kind::none)) return items;
  Items keys;
  for (const Value& item : items) keys.push_back(key.callable()({.positional = {item}}));
  return keys;
}

template <bool kLargest>
Value extreme(const Args& a) {
  const Items items = a.rest.size() == 1 ? items_of(a.rest[0]) : a.rest;
  if (items.empty() && !a.given(1)) fault("there is no {} of nothing", kLargest ? "max" : "min");
  if (items.empty()) return a[1];
  return sort_by(items, keys_for(items, a[0]), kLargest)[0];
}

Value python_sum(const Args& a) {
  Value total = a.get(1, 0);
  for (const Value& item : items_of(a[0])) total = apply(Operator::add, total, item);
  return total;
}

Value iterator_over(Items columns, Items rows) {
  Value iterator(std::move(rows), SequenceKind::iterator);
  iterator.sequence().columns = std::move(columns);
  return iterator;
}

Value python_zip(const Args& a) {
  std::vector<Items> columns;
  size_t count = a.rest.empty() ? 0 : SIZE_MAX;
  for (const Value& column : a.rest) {
    count = std::min(count, columns.emplace_back(items_of(column)).size());
  }
  Items rows;
  for (size_t i = 0; i < count; ++i) {
    Items row;
    for (const Items& column : columns) row.push_back(column[i]);
    rows.emplace_back(std::move(row), SequenceKind::tuple);
  }
  return iterator_over(a.rest, std::move(rows));
}

Value python_enumerate(const Args& a) {
  Items rows = items_of(a[0]);
  Value index = a.get(1, 0).integer();
  for (Value& row : rows) {
    row = Value(Items{index, row}, SequenceKind::tuple);
    index = apply(Operator::add, index, 1);
  }
  return iterator_over({Value(), a[0]}, std::move(rows));
}

Value python_dict(const Args& a) {
  Dict dict;
  if (a[0].is(Value::Kind::dict)) {
    dict = a[0].dict();
  } else if (a.has(0)) {
    for (const Value& row : items_of(a[0])) {
      const Items pair = items_of(row);
      if (pair.size() != 2) fault("dict() takes pairs, not {}", repr(row));
      dict.set(as_key(pair[0]), pair[1]);
    }
  }
  for (const auto& [name, value] : a.extra) dict.set(name, value);
  return dict;
}

template <SequenceKind kShape>
Value collect(const Args& a) {
  const Items items = a.given(0) ? items_of(a[0]) : Items{};
  return {kShape == SequenceKind::set ? unique_by(items, items) : items, kShape};
}

Value python_isinstance(const Args& a) {
  const Items types = a[1].is(Value::Kind::sequence) ? items_of(a[1]) : Items{a[1]};
  return std::ranges::any_of(types, [&](const Value& type) {
    const auto* builtin = type.callable().target<std::reference_wrapper<const Builtin>>();
    if (builtin == nullptr) fault("isinstance() needs a type");
    const std::string_view name = builtin->get().name;
    return name == a[0].type_name() || (name == "int" && a[0].is_whole());
  });
}

// clang-format off
constexpr auto kFunctions = std::to_array<Builtin>({
  {"range", "start stop? step?", python_range},
  {"len", "value", [](const Args& a) -> Value { return a[0].length(); }},
  {"str", "value?", [](const Args& a) -> Value { return str(a[0]); }},
  {"int", "value? base?", python_int},
  {"float", "value?", python_float},
  {"bool", "value?", [](const Args& a) -> Value { return a[0].truthy(); }},
  {"list", "items?", collect<SequenceKind::list>},
  {"tuple", "items?", collect<SequenceKind::tuple>},
  {"set", "items?", collect<SequenceKind::set>},
  {"dict", "pairs? **", python_dict},
  {"min", "* key? default?", extreme<false>},
  {"max", "* key? default?", extreme<true>},
  {"sum", "items start?", python_sum},
  {"abs", "number", [](const Args& a) { return apply_sign(std::signbit(a[0].real()) ? '-' : '+', a[0]); }},
  {"round", "number ndigits?", python_round},
  {"pow", "base exp", [](const Args& a) { return apply(Operator::power, a[0], a[1]); }},
  {"divmod", "a b", [](const Args& a) -> Value {
    return {{apply(Operator::floor_divide, a[0], a[1]), apply(Operator::remainder, a[0], a[1])}, SequenceKind::tuple};
  }},
  {"any", "items", [](const Args& a) -> Value { return std::ranges::any_of(items_of(a[0]), &Value::truthy); }},
  {"all", "items", [](const Args& a) -> Value { return std::ranges::all_of(items_of(a[0]), &Value::truthy); }},
  {"zip", "*", python_zip},
  {"enumerate", "items start?", python_enumerate},
  {"map", "function items", [](const Args& a) -> Value { a[0].callable(); return {keys_for(items_of(a[1]), a[0]), SequenceKind::iterator}; }},
  {"reversed", "items", [](const Args& a) { return slice({items_of(a[0]), SequenceKind::iterator}, {}, {}, -1); }},
  {"sorted", "items key? reverse?", [](const Args& a) -> Value {
    const Items items = items_of(a[0]);
    return sort_by(items, keys_for(items, a[1]), a.flag(2));
  }},
  {"isinstance", "value type", python_isinstance},
  {"repr", "value", [](const Args& a) -> Value { return repr(a[0]); }},
  {"format", "value spec?", [](const Args& a) -> Value { return format_value(a[0], a.get(1, "").text()); }},
  {"hex", "number", [](const Args& a) -> Value { return format_value(a[0].integer(), "#x"); }},
  {"oct", "number", [](const Args& a) -> Value { return format_value(a[0].integer(), "#o"); }},
  {"bin", "number", [](const Args& a) -> Value { return format_value(a[0].integer(), "#b"); }},
  {"chr", "code", [](const Args& a) -> Value {
    if (a[0].integer() < 1 || a[0].integer() > 127) fault("chr() takes an ASCII code");
    return std::string(1, static_cast<char>(a[0].integer()));
  }},
  {"ord", "character", [](const Args& a) -> Value {
    if (a[0].text().size() != 1) fault("ord() takes one ASCII character");
    return static_cast<unsigned char>(a[0].text()[0]);
  }},
});
// clang-format on

}  // namespace

Builtins python_functions() { return kFunctions; }

}  // namespace shadergen::tool::lang
