#include "template/lang/builtins.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "template/lang/meter.hpp"
#include "template/lang/operators.hpp"

namespace shadergen::tool::lang {

Args bind_arguments(std::string_view function, std::string_view parameters, Arguments arguments) {
  Args args;
  auto next = arguments.positional.begin();
  Bindings& keywords = arguments.keywords;
  const std::vector<std::string_view> names = split(parameters, " ");
  for (const std::string_view parameter : names) {
    if (parameter == "*") {
      args.rest.assign(next, arguments.positional.end());
      next = arguments.positional.end();
    } else if (parameter == "**") {
      args.extra = std::exchange(keywords, {});
    } else if (!parameter.empty()) {
      spend(keywords.size() / 8);
      const std::string_view name = trim_right(parameter, "?");
      const auto keyword = std::ranges::find(keywords, name, &Bindings::value_type::first);
      if (next != arguments.positional.end()) {
        if (keyword != keywords.end()) fault("{}() got '{}' twice", function, name);
        args.values.push_back(std::move(*next++));
      } else if (keyword != keywords.end()) {
        args.values.push_back(std::move(keyword->second));
        keywords.erase(keyword);
      } else if (name != parameter) {
        args.values.push_back(Value::unset());
      } else {
        fault("{}() needs the argument '{}'", function, name);
      }
    }
  }
  if (next != arguments.positional.end()) fault("{}() got too many arguments", function);
  if (!keywords.empty()) {
    std::vector<std::string_view> known = names;
    for (std::string_view& name : known) name = trim_right(name, "?");
    fault("{}() has no parameter '{}'{}", function, keywords[0].first,
          did_you_mean(keywords[0].first, known));
  }
  return args;
}

Value Builtin::operator()(Arguments arguments) const {
  const Args args = bind_arguments(name, parameters, std::move(arguments));
  for (const Value& value : args.values) {
    if (value.is_text() && name != "len") spend_reading(value.text().size());
  }
  return body(args);
}

const Builtin* find(Builtins table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Builtin::name);
  return found == table.end() ? nullptr : &*found;
}

std::string no_such(Builtins table, std::string_view name, std::string_view what) {
  std::vector<std::string_view> known;
  for (const Builtin& builtin : table) known.push_back(builtin.name);
  return fmt::format("there is no {} '{}'{}", what, name, did_you_mean(name, known));
}

const Builtin& require(Builtins table, std::string_view name, std::string_view what) {
  if (const Builtin* found = find(table, name)) return *found;
  fault("{}", no_such(table, name, what));
}

Value call_python(std::string_view name, Items arguments, Bindings keywords) {
  const Builtin* builtin = find(python_functions(), name);
  if (builtin == nullptr) {
    builtin = &require(methods_of(arguments[0]), name,
                       fmt::format("{} method", arguments[0].defined().type_name()));
  }
  return (*builtin)({std::move(arguments), std::move(keywords)});
}

const std::string& ascii_text(const Value& value) {
  if (value.text().size() != value.length()) fault("this works only on ASCII text");
  return value.text();
}

std::string title_case(const Value& text, bool (*separates)(char)) {
  std::string out = to_lower(ascii_text(text));
  for (size_t i = 0; i < out.size(); ++i) {
    if (i == 0 || separates(out[i - 1])) out[i] = to_upper(out[i]);
  }
  return out;
}

Items sort_by(const Items& items, const Items& keys, bool reverse) {
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  // A NaN among the keys would make the order inconsistent.
  for (const Value& key : keys) {
    if (!equal(key, key)) fault("nan has no order");
  }
  std::ranges::stable_sort(order, [&](size_t a, size_t b) {
    return reverse ? less(keys[b], keys[a]) : less(keys[a], keys[b]);
  });
  Items sorted;
  for (const size_t index : order) sorted.push_back(items[index]);
  return sorted;
}

Items unique_by(const Items& items, const Items& keys) {
  Dict seen;
  Items kept;
  for (size_t i = 0; i < items.size(); ++i) {
    if (seen.set(keys[i], {})) kept.push_back(items[i]);
  }
  return kept;
}

}  // namespace shadergen::tool::lang
