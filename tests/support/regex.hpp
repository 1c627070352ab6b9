// Matchers for POSIX's extended expressions, in which a dot also matches a line break.
#pragma once

#include <gmock/gmock.h>

#include <string>

namespace shadergen {

#if GTEST_USES_POSIX_RE

using testing::ContainsRegex;
using testing::MatchesRegex;

#else

// GoogleTest's own have neither sets nor groups here.
bool has_match(const std::string& text, const std::string& pattern);

MATCHER_P(ContainsRegex, pattern, "") { return has_match(arg, pattern); }
MATCHER_P(MatchesRegex, pattern, "") { return has_match(arg, "^(" + std::string(pattern) + ")$"); }

#endif

}  // namespace shadergen
