#include "template/dialects/braces/filters.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "template/lang/meter.hpp"

namespace shadergen::tool::dialect {

lang::Value value_at_path(const Semantics& semantics, lang::Value subject,
                          const lang::Value& dotted_path) {
  if (dotted_path.is_unset() || dotted_path.is(lang::Value::Kind::none)) return subject;
  if (!dotted_path.is_text()) return semantics.expressions.element(subject, dotted_path);
  lang::spend_bytes(dotted_path.text().size());
  for (const std::string_view step : split(dotted_path.text(), ".")) {
    if (!subject.is_defined()) break;
    subject = semantics.expressions.element(
        subject, is_index(step) ? lang::call_python("int", {step}) : step);
  }
  return subject;
}

std::string indent_lines(std::string_view text, std::string_view prefix, bool first,
                         const std::function<bool(std::string_view line)>& indents) {
  lang::spend(static_cast<size_t>(std::ranges::count(text, '\n')));
  std::string out;
  bool is_first = true;
  for (const std::string_view line : split(text, "\n")) {
    lang::spend_bytes(prefix.size());
    if (!is_first) out += '\n';
    if (is_first ? first : indents(line)) out += prefix;
    out += line;
    is_first = false;
  }
  return out;
}

double rounded(double number, double digits, std::string_view method) {
  const double unit = std::pow(10.0, digits);
  if (method == "common") return std::round(number * unit) / unit;
  if (method == "ceil") return std::ceil(number * unit) / unit;
  if (method == "floor") return std::floor(number * unit) / unit;
  lang::fault("the method of round must be 'common', 'ceil' or 'floor'");
}

bool is_index(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

bool divides(const lang::Value& divisor, const lang::Value& number) {
  number.real();  // '%' would format a text
  return !apply(lang::Operator::remainder, number, divisor).truthy();
}

}  // namespace shadergen::tool::dialect
