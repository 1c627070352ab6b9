// A record has a line for each call of glslc: its working folder, which may be relative to the
// record's, and then its arguments, with tabs between them. In each, a tab, a line's end and a
// backslash are written \t, \n, \r and \\.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shadergen::tool::glslc {

inline constexpr std::string_view kRecordEnding = ".calls";

// With the line's end.
std::string record_line(std::span<const std::string> fields);

// Of a line without its end. There is always at least one.
std::vector<std::string> fields_of(std::string_view line);

}  // namespace shadergen::tool::glslc
