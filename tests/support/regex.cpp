#include "support/regex.hpp"

#include <regex>

#include "base/text.hpp"

namespace shadergen {

bool has_match(const std::string& text, const std::string& pattern) {
  // Standard libraries differ on whether a dot matches a line break.
  const auto one_line = [](const std::string& lines) {
    return tool::replace_all(lines, "\n", "\x01");
  };
  return std::regex_search(one_line(text), std::regex(one_line(pattern)));
}

}  // namespace shadergen
