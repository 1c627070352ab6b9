#include "project/includes.hpp"

#include <algorithm>
#include <set>

#include "project/file_kind.hpp"

namespace shadergen::tool {

const Source* find_include(Workspace& workspace, const Template& owner, const Source* from,
                           std::string_view name) {
  if (const auto made = owner.header_variants->find(name); made != owner.header_variants->end()) {
    return &made->second.source;
  }
  if (from != nullptr) {
    if (const Source* beside = workspace.find(fs::path(from->path).parent_path() / name)) {
      return beside;
    }
  }
  for (const fs::path& folder : owner.search_path) {
    if (const Source* found = workspace.find(folder / name)) return found;
  }
  return nullptr;
}

const HeaderVariant* header_variant(const Template& owner, const Source& header) {
  for (const auto& [name, made] : *owner.header_variants) {
    if (&made.source == &header) return &made;
  }
  return nullptr;
}

std::optional<Dialect> named_dialect(const Request& request, const Template& owner,
                                     const Source& file) {
  const HeaderVariant* made = header_variant(owner, file);
  if (const auto in_spec = made != nullptr ? made->dialect : owner.op.dialect) return in_spec;
  return request.dialect ? request.dialect : dialect_by_ending(file.path);
}

Dialect dialect_of(Context& context, const Template& owner, const Source& file,
                   const lang::Bindings& params) {
  if (const auto named = named_dialect(context.request, owner, file)) return *named;
  const Dialect found = context.expander.dialect_of(file, owner.language, params);
  // The shader's ending also says whose braces its headers have.
  return found == Dialect::tera_or_jinja2 ? dialect_by_ending(owner.source->path).value_or(found)
                                          : found;
}

Reachable IncludeGraph::from(const Template& owner, const Source& first) {
  lang::Bindings params;
  for (const std::string& name : owner.op.parameters) params.emplace_back(name, lang::Value());
  Reachable found;
  struct Visit {
    const Source* source;
    const Source* unit;  // the text that it becomes a part of
    std::optional<Dialect> dialect;
  };
  std::vector<Visit> visits{{&first, &first, std::nullopt}};
  std::set<std::pair<const Source*, bool>> seen{{&first, false}};
  std::set<std::pair<fs::path, bool>> real_paths;
  const auto follow = [&](std::string_view name, const Source* from, Visit next) {
    try {
      next.source = find_include(context_.workspace, owner, from, name);
    } catch (const Error&) {
      found.complete = false;
    }
    if (next.unit == nullptr) next.unit = next.source;
    if (next.source == nullptr || !seen.emplace(next.source, next.dialect.has_value()).second)
      return;
    // Headers that include each other through "../" would get a new path each time round.
    if (next.source->path.find("..") != std::string::npos &&
        header_variant(owner, *next.source) == nullptr) {
      std::error_code supplied;
      const fs::path real = fs::weakly_canonical(next.source->path, supplied);
      if (!real_paths.emplace(real, next.dialect.has_value()).second) return;
    }
    visits.push_back(next);
  };
  for (size_t i = 0; i < std::min(visits.size(), kMaxIncludes); ++i) {
    const auto [source, unit, inherited] = visits[i];
    Dialect dialect = Dialect::plain;
    try {
      dialect = inherited ? *inherited : dialect_of(context_, owner, *source, params);
    } catch (const Error&) {
      found.complete = false;
    }
    const Outline* outline =
        dialect == Dialect::plain ? nullptr : &context_.expander.outline(*source, dialect);
    found.files.push_back({source, outline, inherited.has_value()});
    if (outline != nullptr) {
      found.complete &= outline->complete;
      for (const std::string& name : outline->files) follow(name, source, {nullptr, unit, dialect});
    }
    if (owner.language != Language::glsl) continue;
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
