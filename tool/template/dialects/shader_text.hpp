#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "template/dialects/dialect.hpp"

namespace shadergen::tool {

// A shader's text with blanks for its comments, and with a quote for each character of its
// strings. Offsets and lines stay as they were.
std::string code_only(std::string_view text, Language language);

// Just past the comment that opens at `at`, or the end of the text. WGSL's comments nest.
size_t end_of_block_comment(std::string_view text, size_t at, bool nests);

// The end of the line that `at` is in, and of the lines that a backslash joins to it.
size_t end_of_glsl_line(std::string_view text, size_t at);

// What follows `word` in a text that starts with that preprocessor directive.
std::optional<std::string_view> after_directive(std::string_view text, std::string_view word);

// The runs of letters, digits and underscores that do not start with a digit.
std::vector<std::string_view> identifiers_in(std::string_view text);

}  // namespace shadergen::tool
