#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace shadergen::tool::lang {

// int(text, base) and float(text); nothing if the text is no such number, and a fault if it is
// one that does not fit.
std::optional<int64_t> parse_integer(std::string_view text, int64_t base);
std::optional<double> parse_real(std::string_view text);

}  // namespace shadergen::tool::lang
