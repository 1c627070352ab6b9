#include "project/directives.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "template/dialects/shader_text.hpp"

namespace shadergen::tool {
namespace {

constexpr size_t kAbsent = std::string_view::npos;

std::optional<std::string_view> quoted_name(std::string_view text) {
  if (text.find_first_of("\"<") != 0) return std::nullopt;
  const size_t close = text.find(text[0] == '<' ? '>' : text[0], 1);
  if (close == kAbsent) return std::nullopt;
  return text.substr(1, close - 1);
}

}  // namespace

std::vector<IncludeLine> include_lines(std::string_view text) {
  std::vector<IncludeLine> found;
  if (text.find("include") == kAbsent) return found;
  const std::string code = code_only(text, Language::glsl);
  for (size_t at = code.find('#'); at != kAbsent; at = code.find('#', at)) {
    const size_t start = code.rfind('\n', at) + 1;  // npos + 1 is 0
    const size_t end = std::min(code.find('\n', at), code.size());
    const auto rest = after_directive(std::string_view(code).substr(start, end - start), "include");
    if (const auto name =
            rest ? quoted_name(text.substr(end - rest->size(), rest->size())) : rest) {
      // A comment may end on this line, before the directive.
      const bool alone = trim_left(text.substr(start, at - start)).empty();
      found.push_back({alone ? start : at, end - rest->size() + name->size() + 2, *name});
    }
    at = end;
  }
  return found;
}

bool has_version(std::string_view text) {
  if (after_version(text) != 0) return true;
  const std::string code = code_only(text, Language::glsl);
  for (size_t at = code.find('#'); at != kAbsent; at = code.find('#', at + 1)) {
    if (after_directive(std::string_view(code).substr(at), "version")) return true;
  }
  return false;
}

size_t after_version(std::string_view text) {
  std::string_view rest = trim_left(text);
  while (rest.starts_with("//") || rest.starts_with("/*")) {
    const std::string_view closer = rest[1] == '/' ? "\n" : "*/";
    const size_t close = rest.find(closer, 2);
    if (close == kAbsent) return 0;
    rest = trim_left(rest.substr(close + closer.size()));
  }
  if (!after_directive(rest, "version")) return 0;
  size_t end = rest.find('\n');
  // A comment that opens on this line would swallow what is put after it.
  if (const size_t open = rest.substr(0, end).rfind("/*"); open != kAbsent) {
    end = rest.find('\n', rest.find("*/", open));
  }
  return end == kAbsent ? 0 : text.size() - rest.size() + end + 1;
}

}  // namespace shadergen::tool
