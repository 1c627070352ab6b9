#include "emit/c/symbols.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "emit/cpp/names.hpp"

namespace shadergen::tool::emission {
namespace {

// Beyond what identifier_of avoids: <stdint.h>'s names, and those of the compiler and of NAME.c.
bool is_taken_by_c(std::string_view symbol) {
  const auto starts_with = [&](std::string_view start) { return symbol.starts_with(start); };
  const auto ends_with = [&](std::string_view end) { return symbol.ends_with(end); };
  return symbol == "main" || symbol == "restrict" || starts_with("SHADERGEN_") ||
         (symbol.size() > 1 && symbol[0] == '_' && is_upper(symbol[1])) ||
         (std::ranges::any_of(std::array{"int", "uint"}, starts_with) && ends_with("_t")) ||
         (std::ranges::any_of(std::array{"INT", "UINT"}, starts_with) &&
          std::ranges::any_of(std::array{"_MAX", "_MIN", "_C", "_WIDTH"}, ends_with));
}

}  // namespace

void check_symbol_patterns(std::string_view patterns) {
  const std::vector<std::string_view> both = split(patterns, ",");
  const auto is_pattern = [](std::string_view pattern) {
    return split(pattern, "{}").size() == 2 && is_identifier(replace_all(pattern, "{}", "x"));
  };
  if (both.size() != 2 || both[0] == both[1] || !std::ranges::all_of(both, is_pattern)) {
    fail(Location{},
         "give two different identifiers with one {{}} in each, as in '{{}}_data,{{}}_len'");
  }
}

CSymbols symbols_of(const Library& library, std::string_view patterns) {
  const std::string prefix = word_of(library.name);
  const std::string usual = fmt::format("{0}_{{}}_data,{0}_{{}}_len", prefix);
  const std::vector<std::string_view> both = split(patterns.empty() ? usual : patterns, ",");
  CSymbols symbols{.type = identifier_of(prefix + "_kernel"),
                   .table = identifier_of(prefix + "_table"),
                   .count = identifier_of(prefix + "_count"),
                   .guard = fmt::format("SHADERGEN_{}_H", prefix)};

  std::map<std::string, const LibraryKernel*> owners{
      {symbols.type, nullptr}, {symbols.table, nullptr}, {symbols.count, nullptr}};
  const auto claim = [&](std::string_view pattern, const LibraryKernel* kernel) {
    std::string symbol = identifier_of(replace_all(pattern, "{}", kernel->name));
    const auto [owner, is_new] = owners.emplace(symbol, kernel);
    if (is_new && !is_taken_by_c(symbol)) return symbol;
    Diagnostic fault{
        .where = kernel->defined_at,
        .text = fmt::format("the kernel '{}' would get the symbol {}, which is taken; change its "
                            "name or --symbols",
                            kernel->name, symbol)};
    if (!is_new && owner->second != nullptr) {
      fault.notes.push_back(
          {owner->second->defined_at, fmt::format("the kernel '{}' has it", owner->second->name)});
    }
    throw Error(std::move(fault));
  };
  for (const LibraryKernel* kernel : library.kernels()) {
    symbols.kernels.push_back({kernel, claim(both[0], kernel), claim(both[1], kernel)});
  }
  std::ranges::sort(symbols.kernels, {},
                    [](const CKernel& one) -> const std::string& { return one.kernel->name; });
  return symbols;
}

}  // namespace shadergen::tool::emission
