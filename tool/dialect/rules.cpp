#include "dialect/rules.hpp"

#include "base/text.hpp"

namespace shadergen::tool::dialect {

constinit const Rules kDollarRules{
    .loop_items = [](const lang::Value& value, bool) { return items_of(value); }};

lang::Value value_at_path(lang::Value subject, const lang::Value& dotted_path) {
  if (!dotted_path.is_defined()) return subject;
  const std::string path = str(dotted_path);
  for (const std::string_view step : split(path, ".")) {
    if (!subject.is_defined()) break;
    const auto index = lang::parse_integer(step, 10);
    subject = element_at(subject, index ? lang::Value(*index) : lang::Value(step));
  }
  return subject;
}

std::string indent_lines(std::string_view text, std::string_view prefix, bool first, bool blank) {
  std::string out;
  bool is_first = true;
  for (const std::string_view line : split(text, "\n")) {
    lang::spend_bytes(prefix.size());
    if (!is_first) out += '\n';
    if (is_first ? first : blank || !line.empty()) out += prefix;
    out += line;
    is_first = false;
  }
  return out;
}

bool divides(const lang::Value& divisor, const lang::Value& number) {
  return !apply(lang::Operator::remainder, number.real(), divisor).truthy();
}

}  // namespace shadergen::tool::dialect
