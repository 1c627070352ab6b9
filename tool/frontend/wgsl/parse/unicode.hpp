#pragma once

#include <cstdint>
#include <string_view>

namespace shadergen::tool::wgsl {

struct CodePoint {
  char32_t value;
  uint32_t length;  // in bytes
};

// The first code point of `text`, which is not empty. A malformed byte reads as U+FFFD.
CodePoint decode_utf8(std::string_view text);

// Both are false for ASCII.
bool is_xid_start(char32_t c);
bool is_xid_continue(char32_t c);

}  // namespace shadergen::tool::wgsl
