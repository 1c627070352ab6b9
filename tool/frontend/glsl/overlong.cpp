#include "frontend/glsl/overlong.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace shadergen::tool {

void refuse_overlong_expressions(std::string_view text, size_t unit) {
  constexpr size_t kMaxOperators = 10'000;
  constexpr size_t kLeastBytes = 2 * kMaxOperators;
  if (text.size() < kLeastBytes) return;
  for (const std::string_view statement : split(text, ";")) {
    if (statement.size() < kLeastBytes) continue;
    size_t operators = 0;
    std::vector<size_t> at_open_brackets{0};
    for (size_t at = 1; at < statement.size(); ++at) {
      const char c = statement[at];
      const std::string_view pair = statement.substr(at, 2);
      if (pair == "//" || pair == "/*") {
        at = std::min(statement.find(pair == "//" ? "\n" : "*/", at + 2), statement.size());
      } else if (c == '(' || c == '[') {
        at_open_brackets.push_back(operators);
      } else if (c == ',' || c == ')' || c == ']') {
        operators = at_open_brackets.back();
        if (c != ',' && at_open_brackets.size() > 1) at_open_brackets.pop_back();
      } else if (c != statement[at - 1] &&
                 std::string_view("+-*/%&|^<>").find(c) != std::string_view::npos &&
                 ++operators > kMaxOperators) {
        const std::string_view before = text.substr(0, &statement[at] - text.data());
        const auto line = std::ranges::count(before, '\n') + 1;
        fail(Location{unit_name(unit), static_cast<uint32_t>(line)},
             "this expression chains more than the limit of {} operators", kMaxOperators);
      }
    }
  }
}

}  // namespace shadergen::tool
