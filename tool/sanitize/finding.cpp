#include "sanitize/sanitize.hpp"

namespace shadergen::tool::sanitize {

std::string_view name_of(Kind kind) {
  constexpr std::string_view kNames[] = {
      "out of bounds",       "data race",    "uninitialised read", "divergent barrier",
      "undefined operation", "endless loop", "broken chain",       "incoherent read"};
  return kNames[static_cast<size_t>(kind)];
}

Note to_note(const Remark& remark, std::string_view kernel) {
  const Site& site = remark.site;
  if (site.where.line != 0) return {site.where, remark.text};
  return {{.file = std::string(kernel)},
          fmt::format("{} ({}, in {})", remark.text, site.instruction, site.function)};
}

Diagnostic to_diagnostic(const Finding& finding, std::string_view kernel) {
  const Note head =
      to_note({finding.site, fmt::format("{}: {}", name_of(finding.kind), finding.text)}, kernel);
  Diagnostic diagnostic{.where = head.where, .text = head.text};
  for (const Remark& note : finding.notes) diagnostic.notes.push_back(to_note(note, kernel));
  return diagnostic;
}

}  // namespace shadergen::tool::sanitize
