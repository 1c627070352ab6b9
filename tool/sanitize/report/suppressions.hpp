#pragma once

#include "sanitize/report/records.hpp"

namespace shadergen::tool::report {

// A line `KIND: PLACE` of a suppressions file. Both parts are globs.
struct Suppression {
  std::string kind;
  std::string place;  // a kernel, a file or `file:line`

  bool matches(const Finding& finding) const;
};

// Throws Error for a line that is none, or that names no kind of finding.
std::vector<Suppression> parse_suppressions(const Source& file);

}  // namespace shadergen::tool::report
