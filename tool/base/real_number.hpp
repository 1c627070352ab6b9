#pragma once

#include <optional>
#include <string_view>

namespace shadergen::tool {

struct RealNumber {
  double value = 0;
  bool is_in_range = true;  // otherwise the value is zero or infinite
};

// Reads all of `text` as std::from_chars would, which Apple's library lacks for doubles. A
// hexadecimal number has no 0x.
std::optional<RealNumber> read_real_number(std::string_view text, bool hex = false);

}  // namespace shadergen::tool
