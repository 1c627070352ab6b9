#include "template/dialects/dollar/dollar.hpp"

#include <array>

#include "base/text.hpp"
#include "template/dialects/markup.hpp"
#include "template/dialects/semantics.hpp"

namespace shadergen::tool::dialect {
namespace {

constexpr auto kDollarTriggers = std::to_array<std::string_view>({"$"});
constexpr auto kDollarOpeners = std::to_array<std::string_view>({"${", "$<"});

// Looks for an opener, or for a '$' that starts a line.
FoundMarkup scan_dollars(std::string_view text, std::string_view code, Language /*language*/) {
  for (size_t at = code.find('$'); at != std::string_view::npos; at = code.find('$', at + 1)) {
    const std::string_view before = trim_right(text.substr(0, at), " \t");
    if (contains_any(text.substr(at, 2), kDollarOpeners) || before.empty() ||
        before.ends_with('\n')) {
      return {.certain = at};
    }
  }
  return {};
}

constexpr MarkupSyntax kDollarMarkup{
    .label = "$", .triggers = kDollarTriggers, .openers = kDollarOpeners, .scan = scan_dollars};

// A dollar template's headers share its escapes, though they hold no markup.
bool has_no_dollar(const Source& header) { return header.text.find('$') == std::string::npos; }

}  // namespace

constinit const Dialect kDollar{.name = "dollar",
                                .markup = &kDollarMarkup,
                                .parse = parse_dollar,
                                .semantics = &kPythonSemantics,
                                .helpers = dollar_helpers,
                                .extends_to_header = has_no_dollar};

}  // namespace shadergen::tool::dialect
