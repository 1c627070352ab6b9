#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"

namespace shadergen::tool {

// A template's output, with the place that each part of it came from.
struct Expansion {
  struct Origin {
    size_t start = 0;  // in the output; the part runs up to the next one's start
    Position from;
    bool verbatim = true;  // copied byte for byte; otherwise all of it stands for `from`
    size_t inclusion = 0;  // 1 + the index of the include that it was written under, or 0
  };

  struct Inclusion {
    Position where;
    size_t outer = 0;  // as Origin::inclusion
  };

  // Another expansion, of which this one is to copy parts.
  struct Excerpts {
    const Expansion& from;
    size_t outer;  // the inclusion that they come under
    size_t first;  // where the other's own inclusions start in this one's

    size_t inclusion_at(size_t offset) const;
  };

  Source output;  // under the template's path
  std::vector<Origin> origins;
  std::vector<Inclusion> inclusions;
  Hash hash;  // of the text

  void append(std::string_view text, Position from, bool verbatim, size_t inclusion);
  Excerpts excerpts_of(const Expansion& other, size_t outer);
  void append(const Excerpts& excerpts, size_t begin, size_t end);
  // Puts text that no template wrote before the line at `offset`.
  void insert(size_t offset, std::string_view text);

  Position position_of(size_t offset) const;
  // The "included from" notes for that place, innermost first.
  std::vector<Note> include_chain(size_t offset) const;
};

}  // namespace shadergen::tool
