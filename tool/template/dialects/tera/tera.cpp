#include "template/dialects/tera/tera.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "template/dialects/braces/filters.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/parse_number.hpp"

// What Tera means by its operators, filters and tests.
namespace shadergen::tool::dialect {
namespace {

using namespace lang;

bool is_tera_number(const Value& value) {
  return value.is(Value::Kind::integer) || value.is(Value::Kind::real);
}

std::string tera_show(const Value& value) {
  const RecursionGuard recursion;
  switch (value.defined().kind()) {
    case Value::Kind::none:
      return "";
    case Value::Kind::boolean:
      return value.truthy() ? "true" : "false";
    case Value::Kind::real: {
      std::array<char, 400> digits{};
      return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(),
                                           value.real(), std::chars_format::fixed)
                                 .ptr};
    }
    case Value::Kind::sequence:
      return '[' + join(value.sequence().items, ", ", tera_show) + ']';
    case Value::Kind::dict:
      return "[object]";
    default:
      return str(value);
  }
}

// Tera's values are JSON's, where 1, 1.0 and true are three.
bool same_json(const Value& left, const Value& right) {
  const RecursionGuard recursion;
  if (!equal(left, right) || left.kind() != right.kind()) return false;
  if (left.is(Value::Kind::sequence)) {
    return std::ranges::equal(left.sequence().items, right.sequence().items, same_json);
  }
  return !left.is(Value::Kind::dict) ||
         std::ranges::all_of(left.dict().entries, [&](const auto& entry) {
           return same_json(entry.second, element_at(right, entry.first));
         });
}

bool tera_contains(const Value& container, const Value& part) {
  if (!container.is(Value::Kind::sequence)) return apply(Operator::in, part, container).truthy();
  return std::ranges::any_of(container.sequence().items,
                             [&](const Value& item) { return same_json(item, part); });
}

// '~' writes the float that a name holds as JSON does.
std::string concatenated(const Value& part) {
  if (!part.is(Value::Kind::real)) return str(part);
  const double size = std::abs(part.real());
  if (size >= 1e-5 && size < 1e-4) return tera_show(part);
  return replace_all(replace_all(str(part), "e+", "e"), "e-0", "e-");
}

Value tera_apply(Operator op, const Value& left, const Value& right) {
  if (op == Operator::in || op == Operator::not_in) {
    return tera_contains(right, left) == (op == Operator::in);
  }
  if (op == Operator::equal || op == Operator::not_equal) {
    // A number is neither equal nor unequal to anything but a number.
    if (is_tera_number(left) != is_tera_number(right)) return false;
    return (is_tera_number(left) ? equal : same_json)(left, right) == (op == Operator::equal);
  }
  for (const Value* side : {&left, &right}) {
    if (!is_tera_number(*side) && !(op == Operator::concatenate && side->is_text())) {
      fault("in Tera, '{}' does not work on {}", spelling(op), side->type_name());
    }
  }
  if (op == Operator::concatenate) return concatenated(left) + concatenated(right);
  Value result = apply(op, left, right);
  if (!std::isfinite(result.real())) fault("in Tera, a number must be finite");
  if (op == Operator::divide && result.real() == std::trunc(result.real())) {
    return to_integer(result.real());
  }
  if (op != Operator::remainder) return result;
  if (result.is_whole()) return result.truthy() ? left.integer() % right.integer() : 0;
  return std::fmod(left.real(), right.real());
}

Value tera_loop_items(const Value& value, bool unpacks) {
  if (unpacks != value.is(Value::Kind::dict)) {
    fault("in Tera, a loop takes a key and a value from a dict and one name from anything else");
  }
  if (!unpacks) return value;
  return sort_by(items_of(call_python("items", {value})), items_of(value), false);
}

Value tera_loop(const std::shared_ptr<LoopIterator>& loop, size_t index) {
  return dict_of({{"index", index + 1},
                  {"index0", index},
                  {"first", index == 0},
                  {"last", !loop->has(index + 1)}});
}

// Tera writes an index into a path, so 1 and "1" are the same one.
Value tera_element(const Value& subject, const Value& index) {
  if (subject.is(Value::Kind::dict)) {
    return element_at(subject, subject.dict().find(index) != nullptr ? index : str(index));
  }
  const std::string digits = str(index);
  spend_reading(digits.size());
  if (subject.is_text() || !is_index(digits)) {
    return Value::undefined(
        fmt::format("the {} has no element {}", subject.type_name(), repr(index)));
  }
  return element_at(subject, call_python("int", {index}));
}

Value tera_range(const Args& a) {
  const Items bounds{a.get(1, 0), a[0], a.get(2, 1)};
  for (const Value& bound : bounds) {
    if (bound.integer() < 0) fault("range() takes no negative numbers");
  }
  if (less(bounds[1], bounds[0])) fault("range() starts after its end");
  return call_python("range", bounds);
}

// Rust's numbers have no '_'.
std::optional<double> rust_real(std::string_view text) {
  return text.find('_') == std::string_view::npos ? parse_real(text) : std::nullopt;
}

Value tera_int(const Args& a) {
  if (!a[0].is_text()) return call_python("int", {a[0]});
  const std::string_view text = trim(a[0].text());
  const int64_t base = a.get(2, 10).integer();
  const std::string_view prefix = base == 2 ? "0b" : base == 8 ? "0o" : base == 16 ? "0x" : "";
  const bool python_only = text.find('_') != std::string_view::npos ||
                           (!prefix.empty() && !text.starts_with(prefix) &&
                            to_lower(trim_left(text, "+-")).starts_with(prefix));
  if (const auto whole = python_only ? std::nullopt : parse_integer(text, base)) return *whole;
  const auto real = text.find('.') != std::string_view::npos ? rust_real(text) : std::nullopt;
  return real ? to_integer(*real) : a.get(1, 0);
}

Value tera_float(const Args& a) {
  if (!a[0].is_text()) return a[0].real();
  const double number = rust_real(a[0].text()).value_or(a.get(1, 0.0).real());
  return std::isfinite(number) ? number : Value();
}

Value element_or_blank(const Value& list, int64_t index) {
  list.sequence();
  const Value found = element_at(list, index);
  return found.is_defined() ? found : "";
}

Items values_at(const Value& list, const Value& path) {
  spend(list.length());
  const bool whole = path.is_text() && path.text().empty();
  Items values;
  for (const Value& item : list.sequence().items) {
    values.push_back(whole ? item : value_at_path(kTeraSemantics, item, path));
  }
  return values;
}

Value tera_sort(const Args& a) {
  Items keys = values_at(a[0], a[1]);
  for (Value& key : keys) {
    if (key.is(Value::Kind::sequence)) key = key.length();
  }
  return sort_by(items_of(a[0]), keys, false);
}

Value tera_unique(const Args& a) {
  const Items keys = values_at(a[0], a[1]);
  Dict seen;
  Items kept;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!keys[i].is_defined()) continue;
    const Value key = keys[i].is_text() && !a.flag(2) ? to_lower(ascii_text(keys[i])) : keys[i];
    if (seen.set(key, {})) kept.push_back(element_at(a[0], i));
  }
  return kept;
}

bool is_present(const Value& value) { return value.is_defined() && !value.is(Value::Kind::none); }

Value tera_filter(const Args& a) {
  const Items values = values_at(a[0], a[1]);
  Items kept;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!is_present(values[i]) || (a.has(2) && !same_json(values[i], a[2]))) continue;
    kept.push_back(element_at(a[0], i));
  }
  return kept;
}

Value tera_map(const Args& a) {
  Items values = values_at(a[0], a[1]);
  std::erase_if(values, [](const Value& value) { return !is_present(value); });
  return values;
}

// Tera's strings have no escapes, but a pattern has these two.
std::string with_escapes(const Value& text) {
  return replace_all(replace_all(text.text(), "\\n", "\n"), "\\t", "\t");
}

template <bool kAtEnd>
Value tera_trim_matches(const Args& a) {
  std::string_view text = a[0].text();
  const std::string pattern = with_escapes(a[1]);
  while (!pattern.empty() && (kAtEnd ? text.ends_with(pattern) : text.starts_with(pattern))) {
    text = text.substr(kAtEnd ? 0 : pattern.size(), text.size() - pattern.size());
  }
  return text;
}

Value tera_indent(const Args& a) {
  std::string_view text = a[0].text();
  if (text.empty()) return text;
  if (text.ends_with('\n')) text.remove_suffix(1);
  return indent_lines(text, a.get(1, "    ").text(), a.flag(2),
                      [&](std::string_view line) { return a.flag(3) || !trim(line).empty(); });
}

bool is_outside_word(char c) { return !is_word_char(c) && c != '\''; }

// clang-format off
constexpr auto kTeraFunctions = std::to_array<Builtin>({
  {"range", "end start? step_by?", tera_range},
  {"throw", "message", [](const Args& a) -> Value { fault("{}", a[0].text()); }},
});

constexpr auto kTeraFilters = std::to_array<Builtin>({
  {"int", "self default? base?", tera_int},
  {"float", "self default?", tera_float},
  {"round", "self method? precision?", [](const Args& a) -> Value {
    return rounded(a[0].real(), a.get(2, 0).real(), a.get(1, "common").text());
  }},
  {"abs", "self", as_python<"abs">},
  {"length", "self", as_python<"len">},
  {"reverse", "self", [](const Args& a) { return slice(a[0], {}, {}, -1); }},
  {"first", "self", [](const Args& a) { return element_or_blank(a[0], 0); }},
  {"last", "self", [](const Args& a) { return element_or_blank(a[0], -1); }},
  {"nth", "self n", [](const Args& a) {
    if (a[1].integer() < 0) fault("nth() takes no negative number");
    return element_or_blank(a[0], a[1].integer());
  }},
  {"join", "self sep?", [](const Args& a) -> Value { return join(a[0].sequence().items, a.get(1, "").text(), tera_show); }},
  {"sort", "self attribute?", tera_sort},
  {"unique", "self attribute? case_sensitive?", tera_unique},
  {"slice", "self start? end?", [](const Args& a) { return slice(a[0].sequence().items, a.get(1, {}), a.get(2, {}), {}); }},
  {"concat", "self with", [](const Args& a) {
    return apply(Operator::add, a[0].sequence().items, a[1].is(Value::Kind::sequence) ? items_of(a[1]) : Items{a[1].defined()});
  }},
  {"map", "self attribute", tera_map},
  {"filter", "self attribute value?", tera_filter},
  {"get", "self key default?", [](const Args& a) {
    return a[0].dict().find(a[1]) == nullptr && a.given(2) ? a[2] : Value(element_at(a[0], a[1]).defined());
  }},
  {"as_str", "self", [](const Args& a) -> Value { return tera_show(a[0]); }},
  {"upper", "self", as_python<"upper">},
  {"lower", "self", as_python<"lower">},
  {"capitalize", "self", as_python<"capitalize">},
  {"title", "self", [](const Args& a) -> Value { return title_case(a[0], is_outside_word); }},
  {"trim", "self", as_python<"strip">},
  {"trim_start", "self", as_python<"lstrip">},
  {"trim_end", "self", as_python<"rstrip">},
  {"trim_start_matches", "self pat", tera_trim_matches<false>},
  {"trim_end_matches", "self pat", tera_trim_matches<true>},
  {"replace", "self from to", as_python<"replace">},
  {"split", "self pat", [](const Args& a) { return call_python("split", {a[0], with_escapes(a[1])}); }},
  {"indent", "self prefix? first? blank?", tera_indent},
  {"default", "self value", [](const Args& a) { return a[is_present(a[0]) ? 0 : 1]; }},
  {"safe", "self", [](const Args& a) { return a[0].defined(); }},
});

constexpr auto kTeraTests = std::to_array<Builtin>({
  {"defined", "self", [](const Args& a) -> Value { return a[0].is_defined(); }},
  {"undefined", "self", is_of_kind<Value::Kind::undefined>},
  {"string", "self", [](const Args& a) -> Value { return a[0].defined().is_text(); }},
  {"iterable", "self", [](const Args& a) -> Value { return a[0].defined().is(Value::Kind::sequence) || a[0].is(Value::Kind::dict); }},
  {"object", "self", [](const Args& a) -> Value { return a[0].defined().is(Value::Kind::dict); }},
  {"number", "self", [](const Args& a) -> Value { return is_tera_number(a[0].defined()); }},
  {"odd", "self", [](const Args& a) -> Value { return !divides(2, a[0]); }},
  {"even", "self", [](const Args& a) -> Value { return divides(2, a[0]); }},
  {"divisibleby", "self number", [](const Args& a) -> Value { return divides(a[1], a[0]); }},
  {"starting_with", "self prefix", as_python<"startswith">},
  {"ending_with", "self suffix", as_python<"endswith">},
  {"containing", "self part", [](const Args& a) -> Value { return tera_contains(a[0], a[1]); }},
});
// clang-format on

constexpr Semantics tera_semantics(bool strict) {
  return {.expressions = {.show = tera_show,
                          .apply = tera_apply,
                          .element = tera_element,
                          .functions = [] { return Builtins(); },
                          .undefined_is_value = true,
                          .undefined_is_false = true,
                          .conditions_must_be_defined = strict,
                          .logic_gives_bools = true,
                          .attributes_are_keys = true},
          .loop_items = tera_loop_items,
          .loop_variable = tera_loop,
          .macros_have_namespaces = true,
          .only_loops_have_scopes = true};
}

constexpr Semantics kStrictTeraSemantics = tera_semantics(true);
constexpr auto kTeraEndings = std::to_array<std::string_view>({".tera"});

}  // namespace

constinit const Semantics kTeraSemantics = tera_semantics(false);

constinit const Dialect kTera{
    .name = "tera", .endings = kTeraEndings, .parse = parse_tera, .semantics = &kTeraSemantics};
constinit const Dialect kStrictTera{
    .name = "tera", .parse = parse_tera, .semantics = &kStrictTeraSemantics};

Builtins tera_functions() { return kTeraFunctions; }
Builtins tera_filters() { return kTeraFilters; }
Builtins tera_tests() { return kTeraTests; }

}  // namespace shadergen::tool::dialect
