#pragma once

#include <string_view>
#include <vector>

#include "base/source.hpp"

namespace shadergen::tool::lang {

struct Token {
  enum class Kind { name, number, string, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;  // a string with its prefix and quotes; for `end`, the closer
  size_t offset = 0;
};

struct LexOptions {
  // Any of these ends the tokens if it stands outside brackets and quotes. If there is none, the
  // end of the range does; "\n" also accepts that end.
  std::vector<std::string_view> closers;
  bool python = true;    // string prefixes and '#' comments
  bool escapes = true;   // a backslash in a string; without them, backquotes make strings too
  bool dollars = false;  // a '$' is a blank
};

// The last token is of kind `end`.
std::vector<Token> tokenize(const Source& source, size_t begin, size_t end,
                            const LexOptions& options);

}  // namespace shadergen::tool::lang
