#include "template/dialects/markup.hpp"

#include <algorithm>
#include <string>

#include "template/dialects/shader_text.hpp"

namespace shadergen::tool::dialect {

bool contains_any(std::string_view text, std::span<const std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

Markup::Markup(const Source& source, Language language) : source_(&source) {
  const auto is_triggered = [&](const Dialect* row) {
    return row->markup != nullptr && contains_any(source.text, row->markup->triggers);
  };
  if (std::ranges::none_of(all_dialects(), is_triggered)) return;
  const std::string code = code_only(source.text, language);
  for (const Dialect* row : all_dialects()) {
    if (row->markup == nullptr) continue;
    found_.emplace_back(row, row->markup->scan(source.text, code, language));
  }
}

const Dialect* Markup::detect(const lang::Bindings& params) const {
  if (const Dialect* certain = certain_dialect()) return certain;
  for (const auto& [row, found] : found_) {
    if (found.likely) return row;
    for (const auto& param : params) {
      if (found.if_parameters.contains(param.first)) return row;
    }
  }
  for (const auto& entry : found_) refuse_if_ambiguous(entry.second, params);
  return &kPlain;
}

const Dialect* Markup::certain_dialect() const {
  const Dialect* first = nullptr;
  for (const auto& [row, found] : found_) {
    if (!found.certain) continue;
    if (first != nullptr) {
      fail(Position{source_, *found.certain}, "the file has both '{}' and '{}' templating; {}",
           first->markup->label, row->markup->label, kNameTheDialect);
    }
    first = row;
  }
  return first;
}

void Markup::refuse_if_ambiguous(const FoundMarkup& found, const lang::Bindings& params) const {
  if (found.quoted) {
    fail(Position{source_, *found.quoted},
         "this file's only template markup is in comments or strings, yet it would change the "
         "code; {}",
         kNameTheDialect);
  }
  for (const auto& [name, value] : params) {
    const auto argument = found.macro_arguments.find(name);
    if (argument == found.macro_arguments.end()) continue;
    fail(Position{source_, static_cast<size_t>(argument->data() - source_->text.data())},
         "'{}' could be the macro's argument or the template's parameter; {}", name,
         kNameTheDialect);
  }
}

}  // namespace shadergen::tool::dialect
