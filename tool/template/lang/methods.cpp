#include <algorithm>
#include <array>
#include <bit>

#include "base/text.hpp"
#include "template/lang/builtins.hpp"
#include "template/lang/format.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/operators.hpp"

// The methods of Python's str, list, dict and int.
namespace shadergen::tool::lang {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

std::string_view self(const Args& a) { return a[0].text(); }

// The subject, which is about to be searched for the first argument.
std::string_view searched(const Args& a) {
  spend_searching(self(a), a[1].text());
  return self(a);
}

Value text_split(const Args& a) {
  std::string_view rest = a.has(1) ? searched(a) : trim_left(self(a));
  if (a.has(1) && a[1].text().empty()) fault("the separator is empty");
  Items pieces;
  for (int64_t left = a.get(2, -1).integer(); left != 0; --left) {
    const size_t at = a.has(1) ? rest.find(a[1].text()) : rest.find_first_of(kWhitespace);
    if (at == kNotFound) break;
    pieces.emplace_back(rest.substr(0, at));
    rest = a.has(1) ? rest.substr(at + a[1].text().size()) : trim_left(rest.substr(at));
  }
  if (a.has(1) || !rest.empty()) pieces.emplace_back(rest);
  return pieces;
}

Value text_replace(const Args& a) {
  if (a[1].text().empty()) fault("the text to replace is empty");
  const Value pieces = text_split({.values = {a[0], a[1], a[3]}});
  return join(pieces.sequence().items, a[2].text(), str);
}

Value text_lines(const Args& a) {
  Items lines;
  for (std::string_view rest = self(a); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\n\r\v\f"));
    lines.emplace_back(line);
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<size_t>(rest.size(), 1));
  }
  return lines;
}

template <std::string_view (*kTrim)(std::string_view, std::string_view)>
Value text_strip(const Args& a) {
  return a.has(1) ? kTrim(searched(a), ascii_text(a[1])) : kTrim(self(a), kWhitespace);
}

template <bool kAtEnd>
Value text_has_edge(const Args& a) {
  const Items edges = a[1].is_text() ? Items{a[1]} : items_of(a[1]);
  return std::ranges::any_of(edges, [&](const Value& edge) {
    spend_reading(edge.text().size());
    return kAtEnd ? self(a).ends_with(edge.text()) : self(a).starts_with(edge.text());
  });
}

Value character_index(std::string_view text, size_t byte) {
  return byte == kNotFound ? Value(-1) : Value(Value(text.substr(0, byte)).length());
}

// `kLeftShare` halves of the padding go to the left.
template <int64_t kLeftShare>
Value text_pad(const Args& a) {
  const int64_t width = std::max<int64_t>(a[1].integer(), 0);
  spend(static_cast<size_t>(width));
  const int64_t missing = std::max<int64_t>(width - static_cast<int64_t>(a[0].length()), 0);
  const int64_t left = missing * kLeftShare / 2 + (kLeftShare == 1 ? missing & width & 1 : 0);
  const auto fill = [&](int64_t n) { return apply(Operator::multiply, a.get(2, " "), n).text(); };
  return fill(left) + a[0].text() + fill(missing - left);
}

Value text_zfill(const Args& a) {
  std::string text = text_pad<2>({.values = {a[0], a[1], "0"}}).text();
  if (self(a).starts_with('-') || self(a).starts_with('+')) {
    std::swap(text[0], text[text.size() - self(a).size()]);
  }
  return text;
}

template <bool (*kClass)(char)>
Value text_is(const Args& a) {
  return !self(a).empty() && std::ranges::all_of(ascii_text(a[0]), kClass);
}

template <bool (*kCase)(char), bool (*kOtherCase)(char)>
Value text_is_cased(const Args& a) {
  return std::ranges::any_of(ascii_text(a[0]), kCase) && std::ranges::none_of(self(a), kOtherCase);
}

constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }

// The elements of a list that is about to take `added`.
Items& changing(const Value& list, const Value& added = {}) {
  if (!list.is(SequenceKind::list)) fault("a {} cannot be changed", list.type_name());
  check_no_cycle(list, added);
  return list.sequence().items;
}

Value list_index(const Args& a) {
  const Items& items = a[0].sequence().items;
  const auto found = std::ranges::find_if(items, [&](const Value& v) { return equal(v, a[1]); });
  if (found == items.end()) fault("{} is not in the {}", repr(a[1]), a[0].type_name());
  return found - items.begin();
}

Value list_pop(const Args& a) {
  Items& items = changing(a[0]);
  const int64_t index = a.get(1, -1).integer();
  Value removed = element_at(a[0], index).defined();
  const auto at = (index < 0 ? items.end() : items.begin()) + index;
  spend(static_cast<size_t>(items.end() - at));
  items.erase(at);
  return removed;
}

Value list_insert(const Args& a) {
  Items& items = changing(a[0], a[2]);
  const auto after = static_cast<ptrdiff_t>(slice(a[0], a[1].integer(), {}, {}).length());
  items.insert(items.end() - after, a[2]);
  return {};
}

Value list_extend(const Args& a) {
  changing(a[0]);
  apply(Operator::add_in_place, a[0], a[1]);
  return {};
}

Value dict_rows(const Args& a, Value (*row)(const Value& key, const Value& value)) {
  Items rows;
  for (const auto& [key, value] : a[0].dict().entries) rows.push_back(row(key, value));
  return rows;
}

Value dict_update(const Args& a) {
  const Value added = call_python("dict", {a[1]}, a.extra);
  for (const auto& [key, value] : added.dict().entries) set_element(a[0], key, value);
  return {};
}

// clang-format off
constexpr auto kTextMethods = std::to_array<Builtin>({
  {"lower", "self", [](const Args& a) -> Value { return to_lower(ascii_text(a[0])); }},
  {"upper", "self", [](const Args& a) -> Value { return to_upper(ascii_text(a[0])); }},
  {"capitalize", "self", [](const Args& a) -> Value {
    return to_upper(ascii_text(a[0]).substr(0, 1)) + to_lower(self(a).substr(self(a).empty() ? 0 : 1));
  }},
  {"title", "self", [](const Args& a) -> Value { return title_case(a[0], [](char c) { return !is_letter(c); }); }},
  {"startswith", "self prefix", text_has_edge<false>},
  {"endswith", "self suffix", text_has_edge<true>},
  {"removeprefix", "self prefix", [](const Args& a) -> Value {
    return self(a).substr(self(a).starts_with(a[1].text()) ? a[1].text().size() : 0);
  }},
  {"removesuffix", "self suffix", [](const Args& a) -> Value {
    return self(a).substr(0, self(a).size() - (self(a).ends_with(a[1].text()) ? a[1].text().size() : 0));
  }},
  {"strip", "self chars?", text_strip<trim>},
  {"lstrip", "self chars?", text_strip<trim_left>},
  {"rstrip", "self chars?", text_strip<trim_right>},
  {"split", "self sep? maxsplit?", text_split},
  {"splitlines", "self", text_lines},
  {"replace", "self old new count?", text_replace},
  {"join", "self items", [](const Args& a) -> Value {
    return join(items_of(a[1]), self(a), [](const Value& item) { return item.text(); });
  }},
  {"format", "self * **", [](const Args& a) -> Value { return brace_format(self(a), {a.rest, a.extra}); }},
  {"find", "self sub", [](const Args& a) { return character_index(self(a), searched(a).find(a[1].text())); }},
  {"rfind", "self sub", [](const Args& a) { return character_index(self(a), searched(a).rfind(a[1].text())); }},
  {"index", "self sub", [](const Args& a) {
    const size_t at = searched(a).find(a[1].text());
    if (at == kNotFound) fault("{} is not in the str", repr(a[1]));
    return character_index(self(a), at);
  }},
  {"count", "self sub", [](const Args& a) -> Value { return text_split({.values = {a[0], a[1].text(), {}}}).length() - 1; }},
  {"ljust", "self width fill?", text_pad<0>},
  {"center", "self width fill?", text_pad<1>},
  {"rjust", "self width fill?", text_pad<2>},
  {"zfill", "self width", text_zfill},
  {"isdigit", "self", text_is<is_digit>},
  {"isalpha", "self", text_is<is_letter>},
  {"isalnum", "self", text_is<is_alphanumeric>},
  {"isspace", "self", text_is<is_space>},
  {"islower", "self", text_is_cased<is_lower, is_upper>},
  {"isupper", "self", text_is_cased<is_upper, is_lower>},
});

constexpr auto kListMethods = std::to_array<Builtin>({
  {"append", "self item", [](const Args& a) { changing(a[0], a[1]).push_back(a[1]); return Value(); }},
  {"extend", "self items", list_extend},
  {"insert", "self index item", list_insert},
  {"pop", "self index?", list_pop},
  {"remove", "self item", [](const Args& a) { list_pop({.values = {a[0], list_index(a)}}); return Value(); }},
  {"reverse", "self", [](const Args& a) { changing(a[0]) = items_of(slice(a[0], {}, {}, -1)); return Value(); }},
  {"sort", "self key? reverse?", [](const Args& a) { changing(a[0]) = items_of(call_python("sorted", a.values)); return Value(); }},
  {"copy", "self", [](const Args& a) -> Value { return {items_of(a[0]), a[0].sequence().sequence_kind}; }},
  {"index", "self item", list_index},
  {"count", "self item", [](const Args& a) -> Value {
    return std::ranges::count_if(a[0].sequence().items, [&](const Value& v) { return equal(v, a[1]); });
  }},
});

constexpr auto kDictMethods = std::to_array<Builtin>({
  {"keys", "self", [](const Args& a) -> Value { return items_of(a[0]); }},
  {"values", "self", [](const Args& a) { return dict_rows(a, [](const Value&, const Value& v) { return v; }); }},
  {"items", "self", [](const Args& a) {
    return dict_rows(a, [](const Value& k, const Value& v) { return Value(Items{k, v}, SequenceKind::tuple); });
  }},
  {"get", "self key default?", [](const Args& a) {
    const Value* found = a[0].dict().find(a[1]);
    return found != nullptr ? *found : a.get(2, {});
  }},
  {"update", "self other? **", dict_update},
  {"copy", "self", [](const Args& a) -> Value { return a[0].dict(); }},
});

constexpr auto kIntegerMethods = std::to_array<Builtin>({
  {"bit_length", "self", [](const Args& a) -> Value {
    return std::bit_width(static_cast<uint64_t>(call_python("abs", {a[0]}).integer()));
  }},
});
// clang-format on

}  // namespace

Builtins methods_of(const Value& subject) {
  if (subject.is_text()) return kTextMethods;
  if (subject.is(Value::Kind::sequence)) return kListMethods;
  if (subject.is(Value::Kind::dict)) return kDictMethods;
  if (subject.is_whole()) return kIntegerMethods;
  return {};
}

}  // namespace shadergen::tool::lang
