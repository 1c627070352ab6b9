#include "sanitize/report/suppressions.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "sanitize/sanitize.hpp"

namespace shadergen::tool::report {
namespace {

bool names_location(std::string_view place, const Location& where) {
  if (where.line == 0) return false;
  for (const std::string& file : {where.file, path_text(fs::path(where.file).filename())}) {
    if (glob_match(place, file) || glob_match(place, fmt::format("{}:{}", file, where.line)))
      return true;
  }
  return false;
}

std::vector<std::string_view> kinds_of_finding() {
  std::vector<std::string_view> names;
  // The kinds after this one are of chained kernels, which the layer does not check as such.
  for (int kind = 0; kind <= static_cast<int>(sanitize::Kind::endless_loop); ++kind) {
    names.push_back(name_of(static_cast<sanitize::Kind>(kind)));
  }
  return names;
}

}  // namespace

bool Suppression::matches(const Finding& finding) const {
  const auto names_note = [&](const Note& note) { return names_location(place, note.where); };
  return glob_match(kind, finding.kind) &&
         (glob_match(place, finding.kernel) || names_location(place, finding.diagnostic.where) ||
          std::ranges::any_of(finding.diagnostic.notes, names_note));
}

std::vector<Suppression> parse_suppressions(const Source& file) {
  const std::vector<std::string_view> kinds = kinds_of_finding();
  std::vector<Suppression> all;
  for (const std::string_view whole : split(file.text, "\n")) {
    const std::string_view line = trim(whole.substr(0, whole.find('#')));
    if (line.empty()) continue;
    const Position where{&file, static_cast<size_t>(line.data() - file.text.data())};
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos || colon + 1 == line.size()) {
      fail(where, "expected KIND: PLACE, as in 'data race: reduce.comp:31'");
    }
    const std::string_view kind = trim(line.substr(0, colon));
    if (std::ranges::none_of(kinds,
                             [&](std::string_view name) { return glob_match(kind, name); })) {
      fail(where, "'{}' is no kind of finding; the kinds are {}", kind,
           fmt::format("{}", fmt::join(kinds, ", ")));
    }
    all.push_back({std::string(kind), std::string(trim(line.substr(colon + 1)))});
  }
  return all;
}

}  // namespace shadergen::tool::report
