#include "template/dialects/dialect.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include "base/text.hpp"
#include "template/dialects/markup.hpp"

namespace shadergen::tool {
namespace {

constexpr const Dialect* kDialects[] = {
#define DIALECT(name) &dialect::name,
#include "template/dialects/dialects.def"
#undef DIALECT
};

std::vector<std::string_view> names_in_table() {
  std::vector<std::string_view> names;
  for (const Dialect* row : all_dialects()) {
    if (!row->name.empty()) names.push_back(row->name);
  }
  return names;
}

}  // namespace

std::span<const Dialect* const> all_dialects() { return kDialects; }

const Dialect* parse_dialect(std::string_view name, const Location& where) {
  for (const Dialect* row : all_dialects()) {
    if (!name.empty() && row->name == name) return row;
  }
  const std::vector<std::string_view> names = names_in_table();
  fail(where, "the dialect must be one of {}{}", fmt::to_string(fmt::join(names, ", ")),
       did_you_mean(name, names));
}

std::string dialect_names() {
  std::vector<std::string_view> names = names_in_table();
  std::sort(names.begin() + 1, names.end());  // "plain" stays first
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::span<const std::string_view> template_endings() {
  static const std::vector<std::string_view> endings = [] {
    std::vector<std::string_view> all{""};
    for (const Dialect* row : all_dialects()) {
      all.insert(all.end(), row->endings.begin(), row->endings.end());
    }
    std::ranges::sort(all);
    return all;
  }();
  return endings;
}

const Dialect* dialect_with_ending(std::string_view ending) {
  for (const Dialect* row : all_dialects()) {
    if (std::ranges::count(row->endings, ending) != 0) return row;
  }
  return nullptr;
}

const Dialect* narrowed(const Dialect* detected, const Dialect* hint) {
  const bool fits = hint != nullptr &&
                    std::ranges::count(detected->candidates, hint->parse, &Dialect::parse) != 0;
  return fits ? hint : detected;
}

bool has_markup(std::string_view file_name) {
  return std::ranges::any_of(all_dialects(), [&](const Dialect* row) {
    return row->markup != nullptr && dialect::contains_any(file_name, row->markup->openers);
  });
}

}  // namespace shadergen::tool
