#include "driver/directives.hpp"

#include <optional>

#include "base/text.hpp"

namespace shadergen::tool {
namespace {

constexpr size_t kAbsent = std::string_view::npos;

// What follows `word` in a text that starts with that directive.
std::optional<std::string_view> directive(std::string_view text, std::string_view word) {
  text = trim_left(text, " \t");
  if (!text.starts_with('#')) return std::nullopt;
  text = trim_left(text.substr(1), " \t");
  if (!text.starts_with(word)) return std::nullopt;
  return trim_left(text.substr(word.size()), " \t");
}

std::optional<std::string_view> quoted_name(std::string_view text) {
  if (text.find_first_of("\"'`<") != 0) return std::nullopt;
  const size_t close = text.find(text[0] == '<' ? '>' : text[0], 1);
  if (close == kAbsent) return std::nullopt;
  return text.substr(1, close - 1);
}

}  // namespace

std::vector<IncludeLine> include_lines(std::string_view text) {
  std::vector<IncludeLine> found;
  for (const std::string_view line : split(text, "\n")) {
    if (const auto name = quoted_name(directive(line, "include").value_or(""))) {
      found.push_back({static_cast<size_t>(line.data() - text.data()),
                       static_cast<size_t>(name->data() - text.data()) + name->size() + 1, *name});
    }
  }
  return found;
}

std::vector<std::string_view> names_in_tags(std::string_view text) {
  std::vector<std::string_view> names;
  for (const std::string_view piece : split(text, "{%")) {
    const std::string_view tag = trim_left(piece, "-+ \t\n");
    for (const std::string_view word : {"include", "import", "from"}) {
      if (!tag.starts_with(word)) continue;
      if (const auto name = quoted_name(trim_left(tag.substr(word.size())))) names.push_back(*name);
    }
  }
  return names;
}

size_t after_version(std::string_view text) {
  std::string_view rest = trim_left(text);
  while (rest.starts_with("//") || rest.starts_with("/*")) {
    const std::string_view closer = rest[1] == '/' ? "\n" : "*/";
    const size_t close = rest.find(closer, 2);
    if (close == kAbsent) return 0;
    rest = trim_left(rest.substr(close + closer.size()));
  }
  if (!directive(rest, "version")) return 0;
  size_t end = rest.find('\n');
  // A comment that opens on this line would swallow what is put after it.
  if (const size_t open = rest.substr(0, end).rfind("/*"); open != kAbsent) {
    end = rest.find('\n', rest.find("*/", open));
  }
  return end == kAbsent ? 0 : text.size() - rest.size() + end + 1;
}

}  // namespace shadergen::tool
