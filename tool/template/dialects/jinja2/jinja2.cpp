#include "template/dialects/jinja2/jinja2.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "template/dialects/braces/filters.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/parse_number.hpp"

// Jinja2's functions, filters and tests. Its operators are Python's.
namespace shadergen::tool::dialect {
namespace {

using namespace lang;

Items jinja_items(const Value& value) {
  return value.defined().is_defined() ? items_of(value) : Items{};
}

Value iterator(Items items) { return {std::move(items), SequenceKind::iterator}; }

Value jinja_element(const Value& subject, const Value& index) {
  Value found = element_at(subject, index);
  // Jinja would give the method, which is defined and true.
  if (!found.is_defined() && index.is_text() && find(methods_of(subject), index.text())) {
    fault("'{}' is a method of the {}; call it", index.text(), subject.type_name());
  }
  return found;
}

Value loop_member(LoopIterator& loop, size_t index, std::string_view name) {
  if (name == "last") return !loop.has(index + 1);
  if (name == "length") return loop.count();
  if (name == "revindex") return loop.count() - index;
  if (name == "revindex0") return loop.count() - index - 1;
  if (name == "previtem" && index > 0) return loop.at(index - 1);
  if (name == "nextitem" && loop.has(index + 1)) return loop.at(index + 1);
  if (name != "cycle") return Value::undefined(fmt::format("the loop has no '{}' here", name));
  return Value::function([index](const Arguments& arguments) {
    if (arguments.positional.empty()) fault("cycle() needs values");
    return arguments.positional[index % arguments.positional.size()];
  });
}

Value jinja_loop(const std::shared_ptr<LoopIterator>& iterator, size_t index) {
  Value loop = dict_of({{"index", index + 1}, {"index0", index}, {"first", index == 0}});
  loop.dict().computed = [index, weak = std::weak_ptr(iterator)](const Value& name) {
    const std::shared_ptr<LoopIterator> running = weak.lock();
    if (!running) fault("'loop' is used after its loop has ended");
    return loop_member(*running, index, name.text());
  };
  return loop;
}

Value jinja_length(const Args& a) { return a[0].defined().is_defined() ? a[0].length() : 0; }

template <PythonName kName>
Value on_text(const Args& a) {
  Args converted = a;
  converted.values[0] = str(a[0]);
  return as_python<kName>(converted);
}

Value jinja_int(const Args& a) {
  if (a[0].defined().is_number()) return call_python("int", {a[0]});
  Value fallback = a.given(1) ? a[1] : 0;
  if (!a[0].is_text()) return fallback;
  if (const auto whole = parse_integer(a[0].text(), a.get(2, 10).integer())) return *whole;
  const auto real = parse_real(a[0].text());
  return real && std::isfinite(*real) ? to_integer(*real) : fallback;
}

Value jinja_float(const Args& a) {
  if (a[0].defined().is_number()) return a[0].real();
  const auto real = a[0].is_text() ? parse_real(a[0].text()) : std::nullopt;
  return real ? *real : a.given(1) ? a[1] : 0.0;
}

Value jinja_round(const Args& a) {
  const std::string method = a.get(2, "common").text();
  if (method == "common") return call_python("round", {a[0], a.given(1) ? a[1] : 0});
  return rounded(a[0].real(), a.get(1, 0).real(), method) + 0.0;  // Jinja gives no -0.0 here
}

Items jinja_keys(const Items& items, const Value& path, bool case_sensitive) {
  Items keys;
  for (const Value& item : items) {
    const Value key = value_at_path(kJinjaSemantics, item, path).defined();
    keys.push_back(key.is_text() && !case_sensitive ? to_lower(ascii_text(key)) : key);
  }
  return keys;
}

Value end_of(const Value& items, bool last) {
  const bool direct = items.is_text() || items.is(SequenceKind::list);
  const Value found = element_at(direct ? items : jinja_items(items), last ? -1 : 0);
  return found.is_defined() ? found : Value::undefined("the sequence is empty");
}

template <bool kLargest>
Value jinja_extreme(const Args& a) {
  const Items items = jinja_items(a[0]);
  return end_of(sort_by(items, jinja_keys(items, a[2], a.flag(1)), kLargest), false);
}

Value jinja_sort(const Args& a) {
  const Items items = jinja_items(a[0]);
  return sort_by(items, jinja_keys(items, a[3], a.flag(2)), a.flag(1));
}

Value jinja_unique(const Args& a) {
  const Items items = jinja_items(a[0]);
  return iterator(unique_by(items, jinja_keys(items, a[2], a.flag(1))));
}

Value jinja_dictsort(const Args& a) {
  const Items rows = items_of(call_python("items", {a[0]}));
  const std::string by = a.get(2, "key").text();
  if (by != "key" && by != "value") fault("dictsort sorts by 'key' or by 'value'");
  const Value column = by == "value" ? 1 : 0;
  return sort_by(rows, jinja_keys(rows, column, a.flag(1)), a.flag(3));
}

Value jinja_batch(const Args& a) {
  const Items items = jinja_items(a[0]);
  if (a[1].integer() < 1) fault("a batch holds at least one element");
  const auto size = static_cast<size_t>(a[1].integer());
  Items rows;
  for (size_t start = 0; start < items.size(); start += size) {
    Items row;
    for (size_t i = start; i - start < size && (i < items.size() || a.has(2)); ++i) {
      spend(1);
      row.push_back(i < items.size() ? items[i] : a[2]);
    }
    rows.emplace_back(std::move(row));
  }
  return iterator(std::move(rows));
}

// Applies the filter or test that `rest[0]` names, with the remaining arguments.
Value apply_named(Builtins table, std::string_view what, const Value& subject, const Args& a) {
  const RecursionGuard recursion;
  spend(a.rest.size() + a.extra.size());
  Arguments arguments{a.rest, a.extra};
  arguments.positional[0] = subject;
  return require(table, a.rest[0].text(), what)(std::move(arguments));
}

Value jinja_map(const Args& a) {
  const Value* path = find(a.extra, "attribute");
  const Value* fallback = find(a.extra, "default");
  if (a.rest.empty() && path == nullptr) fault("map() needs a filter or an attribute");
  Items items = jinja_items(a[0]);
  for (Value& item : items) {
    item = a.rest.empty() ? value_at_path(kJinjaSemantics, item, *path)
                          : apply_named(jinja_filters(), "filter", item, a);
    if (!item.is_defined() && fallback != nullptr) item = *fallback;
  }
  return iterator(std::move(items));
}

template <bool kKeep>
Value jinja_select(const Args& a) {
  Items items = jinja_items(a[0]);
  std::erase_if(items, [&](const Value& item) {
    const Value tested = a.values.size() > 1 ? value_at_path(kJinjaSemantics, item, a[1]) : item;
    return (a.rest.empty() ? tested : apply_named(jinja_tests(), "test", tested, a)).truthy() !=
           kKeep;
  });
  return iterator(std::move(items));
}

Value jinja_default(const Args& a) {
  const bool missing = !a[0].is_defined() || (a.flag(2) && !a[0].truthy());
  if (!missing) return a[0];
  return a.given(1) ? a[1] : "";
}

Value jinja_indent(const Args& a) {
  const Value width = a.get(1, 4);
  const Value prefix = width.is_text() ? width : apply(Operator::multiply, " ", width);
  return indent_lines(a[0].text(), prefix.text(), a.flag(2),
                      [&](std::string_view line) { return !line.empty() || a.flag(3); });
}

bool separates_words(char c) {
  return is_space(c) || std::string_view("-({[<").find(c) != std::string_view::npos;
}

template <Operator kOperator>
Value by_operator(const Args& a) {
  return apply(kOperator, a[0], a[1]);
}

bool is_iterable(const Value& value) {
  return value.is_text() || value.is(Value::Kind::sequence) || value.is(Value::Kind::dict);
}

Value new_dict(const Args& a) { return call_python("dict", a.rest, a.extra); }

// clang-format off
constexpr auto kJinjaFunctions = std::to_array<Builtin>({
  {"range", "*", [](const Args& a) { return call_python("range", a.rest); }},
  {"dict", "* **", new_dict},
  {"namespace", "* **", new_dict},
});

constexpr auto kJinjaFilters = std::to_array<Builtin>({
  {"int", "self default? base?", jinja_int},
  {"float", "self default?", jinja_float},
  {"round", "self precision? method?", jinja_round},
  {"abs", "self", as_python<"abs">},
  {"string", "self", as_python<"str">},
  {"list", "self", [](const Args& a) -> Value { return jinja_items(a[0]); }},
  {"length", "self", jinja_length},
  {"count", "self", jinja_length},
  {"first", "self", [](const Args& a) { return end_of(a[0], false); }},
  {"last", "self", [](const Args& a) { return end_of(a[0], true); }},
  {"reverse", "self", [](const Args& a) {
    // Of an iterator, Jinja makes a list.
    const SequenceKind sequence_kind = a[0].is(SequenceKind::iterator) ? SequenceKind::list : SequenceKind::iterator;
    return slice(a[0].is_text() ? a[0] : Value(jinja_items(a[0]), sequence_kind), {}, {}, -1);
  }},
  {"min", "self case_sensitive? attribute?", jinja_extreme<false>},
  {"max", "self case_sensitive? attribute?", jinja_extreme<true>},
  {"sum", "self attribute? start?", [](const Args& a) {
    return call_python("sum", {jinja_keys(jinja_items(a[0]), a[1], true), a.get(2, 0)});
  }},
  {"sort", "self reverse? case_sensitive? attribute?", jinja_sort},
  {"dictsort", "self case_sensitive? by? reverse?", jinja_dictsort},
  {"items", "self", [](const Args& a) { return iterator(a[0].is_defined() ? items_of(call_python("items", {a[0]})) : Items{}); }},
  {"unique", "self case_sensitive? attribute?", jinja_unique},
  {"join", "self d? attribute?", [](const Args& a) -> Value {
    return join(jinja_keys(jinja_items(a[0]), a[2], true), str(a[1]), str);
  }},
  {"batch", "self linecount fill_with?", jinja_batch},
  {"map", "self * **", jinja_map},
  {"select", "self * **", jinja_select<true>},
  {"reject", "self * **", jinja_select<false>},
  {"selectattr", "self attribute * **", jinja_select<true>},
  {"rejectattr", "self attribute * **", jinja_select<false>},
  {"default", "self default_value? boolean?", jinja_default},
  {"d", "self default_value? boolean?", jinja_default},
  {"upper", "self", on_text<"upper">},
  {"lower", "self", on_text<"lower">},
  {"capitalize", "self", on_text<"capitalize">},
  {"title", "self", [](const Args& a) -> Value { return title_case(str(a[0]), separates_words); }},
  {"trim", "self chars?", on_text<"strip">},
  {"center", "self width?", [](const Args& a) { return call_python("center", {str(a[0]), a.get(1, 80)}); }},
  {"replace", "self old new count?", [](const Args& a) {
    return call_python("replace", {str(a[0]), str(a[1]), str(a[2]), a[3]});
  }},
  {"format", "self * **", [](const Args& a) -> Value {
    return percent_format(str(a[0]), a.extra.empty() ? Value(a.rest, SequenceKind::tuple) : dict_of(a.extra));
  }},
  {"indent", "self width? first? blank?", jinja_indent},
  {"safe", "self", as_python<"str">},
});

constexpr auto kJinjaTests = std::to_array<Builtin>({
  {"defined", "self", [](const Args& a) -> Value { return a[0].is_defined(); }},
  {"undefined", "self", is_of_kind<Value::Kind::undefined>},
  {"none", "self", is_of_kind<Value::Kind::none>},
  {"boolean", "self", is_of_kind<Value::Kind::boolean>},
  {"integer", "self", is_of_kind<Value::Kind::integer>},
  {"float", "self", is_of_kind<Value::Kind::real>},
  {"string", "self", is_of_kind<Value::Kind::text>},
  {"mapping", "self", is_of_kind<Value::Kind::dict>},
  {"callable", "self", [](const Args& a) -> Value { return a[0].defined().is(Value::Kind::function); }},
  {"number", "self", [](const Args& a) -> Value { return a[0].is_number(); }},
  {"sequence", "self", [](const Args& a) -> Value { return is_iterable(a[0]) && !a[0].is(SequenceKind::iterator); }},
  {"iterable", "self", [](const Args& a) -> Value { return !a[0].defined().is_defined() || is_iterable(a[0]); }},
  {"true", "self", [](const Args& a) -> Value { return identical(a[0], true); }},
  {"false", "self", [](const Args& a) -> Value { return identical(a[0], false); }},
  {"odd", "self", [](const Args& a) -> Value { return equal(apply(Operator::remainder, a[0], 2), 1); }},
  {"even", "self", [](const Args& a) -> Value { return divides(2, a[0]); }},
  {"divisibleby", "self num", [](const Args& a) -> Value { return divides(a[1], a[0]); }},
  {"lower", "self", on_text<"islower">},
  {"upper", "self", on_text<"isupper">},
  {"in", "self seq", by_operator<Operator::in>},
  {"sameas", "self other", by_operator<Operator::is>},
  {"eq", "self other", by_operator<Operator::equal>},
  {"==", "self other", by_operator<Operator::equal>},
  {"equalto", "self other", by_operator<Operator::equal>},
  {"ne", "self other", by_operator<Operator::not_equal>},
  {"!=", "self other", by_operator<Operator::not_equal>},
  {"lt", "self other", by_operator<Operator::less>},
  {"<", "self other", by_operator<Operator::less>},
  {"lessthan", "self other", by_operator<Operator::less>},
  {"le", "self other", by_operator<Operator::less_equal>},
  {"<=", "self other", by_operator<Operator::less_equal>},
  {"gt", "self other", by_operator<Operator::greater>},
  {">", "self other", by_operator<Operator::greater>},
  {"greaterthan", "self other", by_operator<Operator::greater>},
  {"ge", "self other", by_operator<Operator::greater_equal>},
  {">=", "self other", by_operator<Operator::greater_equal>},
});
// clang-format on

constexpr auto kJinjaEndings = std::to_array<std::string_view>({".j2", ".jinja", ".jinja2"});

}  // namespace

constinit const Semantics kJinjaSemantics{
    .expressions = {.element = jinja_element,
                    .functions = [] { return Builtins(kJinjaFunctions); },
                    .undefined_is_value = true,
                    .attributes_are_keys = true},
    .loop_items = [](const Value& value, bool) { return value.is_defined() ? value : Items{}; },
    .loop_variable = jinja_loop,
    .else_after_early_exit = true};

constinit const Dialect kJinja2{.name = "jinja2",
                                .endings = kJinjaEndings,
                                .parse = parse_jinja,
                                .semantics = &kJinjaSemantics};

Builtins jinja_filters() { return kJinjaFilters; }
Builtins jinja_tests() { return kJinjaTests; }

}  // namespace shadergen::tool::dialect
