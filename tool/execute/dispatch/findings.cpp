#include "execute/dispatch/findings.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "platform/files.hpp"

namespace shadergen::tool {

Location with_folder(Location where, const LibraryKernel& kernel, const Library& library) {
  std::vector<const LibraryKernel*> kernels = library.kernels();
  kernels.insert(kernels.begin(), &kernel);
  for (const LibraryKernel* one : kernels) {
    for (const SourceUnit& unit : one->units) {
      if (fs::path(unit.source->path).filename() != where.file) continue;
      where.file = unit.source->path;
      return where;
    }
  }
  return where;
}

Diagnostic finding_diagnostic(const sanitize::Finding& finding, const LibraryKernel& kernel,
                              const Library& library) {
  Diagnostic diagnostic = to_diagnostic(finding, kernel.name);
  diagnostic.where = with_folder(diagnostic.where, kernel, library);
  for (Note& note : diagnostic.notes) {
    if (!note.where.file.empty()) note.where = with_folder(note.where, kernel, library);
  }
  return diagnostic;
}

void FindingLog::add(const std::string& key, Diagnostic finding, const std::string& kernel,
                     const std::vector<Note>& notes) {
  const auto [found, is_new] = by_place_.try_emplace({finding.where.file, key}, entries_.size());
  if (is_new) {
    finding.notes.insert(finding.notes.end(), notes.begin(), notes.end());
    entries_.push_back({std::move(finding)});
  }
  std::vector<std::string>& kernels = entries_[found->second].kernels;
  if (std::ranges::count(kernels, kernel) == 0) kernels.push_back(kernel);
}

Diagnostics FindingLog::diagnostics() const {
  constexpr size_t kMostNamed = 5;
  Diagnostics all;
  for (const Entry& entry : entries_) {
    all.push_back(entry.first);
    const auto others = std::span(entry.kernels).subspan(1);
    if (others.empty()) continue;
    const size_t named = std::min(others.size(), kMostNamed);
    all.back().notes.push_back(
        {.text = fmt::format(
             "also in {}{}", fmt::join(others.first(named), ", "),
             named < others.size() ? fmt::format(" and {} more", others.size() - named) : "")});
  }
  return all;
}

}  // namespace shadergen::tool
