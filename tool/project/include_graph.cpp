#include "project/include_graph.hpp"

#include <algorithm>
#include <set>

namespace shadergen::tool {

ReachableFiles IncludeGraph::from(const Template& owner, const Source& first) {
  lang::Bindings params;
  for (const std::string& name : owner.op.parameters) params.emplace_back(name, lang::Value());
  ReachableFiles found;
  struct Visit {
    const Source* source;
    const Source* unit;  // the text that it becomes a part of
    const Dialect* dialect = nullptr;
  };
  std::vector<Visit> visits{{&first, &first, nullptr}};
  std::set<std::pair<const Source*, bool>> seen{{&first, false}};
  std::set<std::pair<fs::path, bool>> real_paths;
  if (&first == owner.source) {
    for (const Source* prelude : owner.preludes) {
      if (seen.emplace(prelude, false).second) visits.push_back({prelude, &first, nullptr});
    }
  }
  const auto follow = [&](std::string_view name, const Source* from, Visit next) {
    try {
      next.source = loader_.find_include(owner, from, name);
    } catch (const Error&) {
      found.complete = false;
    }
    if (next.unit == nullptr) next.unit = next.source;
    if (next.source == nullptr || !seen.emplace(next.source, next.dialect != nullptr).second)
      return;
    // Headers that include each other through "../" would get a new path each time round.
    if (next.source->path.find("..") != std::string::npos &&
        header_variant(owner, *next.source) == nullptr) {
      const fs::path real = real_path(next.source->path);
      if (!real_paths.emplace(real, next.dialect != nullptr).second) return;
    }
    visits.push_back(next);
  };
  for (size_t i = 0; i < std::min(visits.size(), kMaxIncludes); ++i) {
    const auto [source, unit, inherited] = visits[i];
    const Dialect* dialect = &dialect::kPlain;
    try {
      dialect = inherited != nullptr ? inherited : loader_.dialect_of(owner, *source, params);
    } catch (const Error&) {
      found.complete = false;
    }
    const Outline* outline =
        dialect == &dialect::kPlain ? nullptr : &loader_.expander().outline(*source, dialect);
    found.files.push_back({source, outline, inherited != nullptr});
    if (outline != nullptr) {
      found.complete &= outline->complete;
      for (const std::string& name : outline->files) follow(name, source, {nullptr, unit, dialect});
    }
    const std::string_view text = source->text;
    for (const IncludeLine& line : lines_.get(source, [&] { return include_lines(text); })) {
      if (has_markup(line.name)) {
        found.complete = false;
      } else {
        follow(line.name, text[line.end - 1] == '"' ? unit : nullptr, {});
      }
    }
  }
  return found;
}

}  // namespace shadergen::tool
