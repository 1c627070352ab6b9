#include "base/distinct_names.hpp"

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace shadergen::tool {

void DistinctNames::add(const std::string& name, std::string_view identifier,
                        const Location& where) {
  const auto [entry, is_new] = seen_.try_emplace(to_lower(identifier), &name, &where);
  if (is_new) return;
  const auto& [other, other_where] = entry->second;
  const std::string text =
      *other == name
          ? fmt::format("two {} are named '{}'", plural_, name)
          : fmt::format("the {} '{}' and '{}' {}", plural_, name, *other,
                        to_lower(*other) == to_lower(name) ? "differ only in letter case"
                                                           : "collide as C++ identifiers");
  throw Error(Diagnostic{
      .where = where, .text = text, .notes = {{*other_where, "the other is defined here"}}});
}

}  // namespace shadergen::tool
