#include "base/source.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"

namespace shadergen::tool {

Location Source::locate(size_t offset) const {
  const std::string_view before = std::string_view(text).substr(0, offset);
  return locate(offset, static_cast<uint32_t>(std::ranges::count(before, '\n') + 1));
}

Location Source::locate(size_t offset, uint32_t line, uint32_t column) const {
  constexpr size_t kLongestLine = 1000;
  const std::string_view all = text;
  const std::string_view before = all.substr(0, offset);
  const size_t start = column == 0 ? before.rfind('\n') + 1  // npos + 1 is 0
                                   : before.size() - std::min<size_t>(column - 1, before.size());
  const std::string_view rest = all.substr(start, kLongestLine + 1);
  const std::string_view shown = rest.substr(0, rest.find('\n'));
  return {.file = path,
          .line = line,
          .column = static_cast<uint32_t>(before.size() - start + 1),
          .line_text = std::string(shown.size() > kLongestLine ? "" : shown)};
}

size_t Source::offset_of_line(uint32_t line) const {
  size_t offset = 0;
  for (; line > 1; --line) {
    offset = text.find('\n', offset);
    if (offset == std::string::npos) return text.size();
    ++offset;
  }
  return offset;
}

Source make_source(std::string path, std::string bytes) {
  if (bytes.find('\0') != std::string::npos) {
    fail(Location{.file = path}, "the file holds NUL bytes, as UTF-16 text does; save it as UTF-8");
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (size_t out = bytes.find('\r'); out != std::string::npos) {
    for (size_t in = out; in < bytes.size(); ++in) {
      if (bytes[in] == '\r' && bytes[in + 1] == '\n') continue;
      bytes[out++] = bytes[in] == '\r' ? '\n' : bytes[in];
    }
    bytes.resize(out);
  }
  return {std::move(path), std::move(bytes)};
}

}  // namespace shadergen::tool
