#include "publish/depfile.hpp"

#include "base/diagnostic.hpp"
#include "platform/files.hpp"

namespace shadergen::tool {
namespace {

// Make reads these as syntax, and has no escape for them that Ninja and CMake share.
constexpr std::string_view kUnescapable = "=;|";

// Such a character becomes a wildcard. Make then finds the file; Ninja misses it, and always
// reruns.
std::string escaped_for_make(std::string_view path) {
  // Make knows a drive's colon, and would misread it with an escape.
  std::string out = path_text(fs::path(path).root_name());
  size_t backslashes = 0;
  for (const char c : path.substr(out.size())) {
    if (c == '\n' || c == '\r' || c == '\t') {
      fail(Location{std::string(path)}, "a depfile cannot hold a path with a tab or a line break");
    }
    if (c == ' ') out.append(backslashes, '\\');
    if (c == ' ' || c == '#' || c == ':') out += '\\';
    if (c == '$') out += '$';
    out += kUnescapable.find(c) == std::string_view::npos ? c : '?';
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return out;
}

}  // namespace

std::string depfile_text(const std::string& target, const std::set<std::string>& dependencies) {
  if (const size_t at = target.find_first_of(kUnescapable); at != std::string::npos) {
    fail(Location{target}, "a depfile's target cannot hold '{}'; give it as a relative path",
         target[at]);
  }
  std::string rule = escaped_for_make(target) + ':';
  // An empty rule for each input lets Make go on when that file has been removed.
  std::string empty_rules;
  for (const std::string& path : dependencies) {
    // Make's built-in rules would try to link the folder `a` from a file `a.cpp`.
    const bool is_folder = path != "." && folder_exists(path);
    const std::string word = escaped_for_make(is_folder ? path_text((fs::path(path) / ".")) : path);
    rule += " \\\n  " + word;
    if (word.find('%') == std::string::npos) empty_rules += word + ":\n";
  }
  return rule + '\n' + empty_rules;
}

}  // namespace shadergen::tool
