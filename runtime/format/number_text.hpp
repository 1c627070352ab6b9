// Doubles as text, whatever the locale. These use streams, since libc++ has no std::from_chars for
// doubles before version 20, and macOS no std::to_chars before 13.3.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shadergen::detail {

// The shortest text that reads back as the same value, such as "1000", "0.1" or "1e+60".
std::string shortest_text(double value);

std::string fixed_text(double value, int decimals);

// Nothing unless all of the text is a decimal number in a double's range.
std::optional<double> parse_double(std::string_view text);

}  // namespace shadergen::detail
