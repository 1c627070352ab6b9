#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace shadergen::tool {

// A place in a file as messages show it. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;    // in bytes
  std::string line_text;  // empty for a very long line, as in a generated file

  friend bool operator==(const Location&, const Location&) = default;
};

// Text with no byte order mark and with '\n' alone ending its lines.
struct Source {
  std::string path;
  std::string text;

  Location locate(size_t offset) const;
  // For a caller that knows the line, and perhaps the column, and so need not have them counted.
  Location locate(size_t offset, uint32_t line, uint32_t column = 0) const;
  // Where `line` starts, or the size of the text if there is no such line.
  size_t offset_of_line(uint32_t line) const;
};

// A cheap stand-in for a Location, valid while its Source lives.
struct Position {
  const Source* source = nullptr;
  size_t offset = 0;

  Location locate() const { return source != nullptr ? source->locate(offset) : Location{}; }
};

// Throws Error for text that is not in an ASCII-compatible encoding.
Source make_source(std::string path, std::string bytes);

}  // namespace shadergen::tool
