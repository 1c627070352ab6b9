#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "template/dialects/dialect.hpp"

// Detects the dialect of a file that names none, from the template markup in its code.
namespace shadergen::tool::dialect {

// What one dialect's scanner finds in a file. Each offset is that of the first of its kind.
struct FoundMarkup {
  std::optional<size_t> certain;  // markup that can be nothing else
  bool likely = false;            // markup that counts unless another dialect's is certain
  std::optional<size_t> quoted;   // markup in a comment or a string that would change the code
  // Names in what is markup only if a parameter has that name, as in `S s = {{x}};`.
  std::unordered_set<std::string_view> if_parameters;
  // The same in `#define F(x) {{ x }}`, where they are the macro's arguments.
  std::unordered_set<std::string_view> macro_arguments;
};

struct MarkupSyntax {
  std::string_view label;                      // for messages, such as "{%"
  std::span<const std::string_view> triggers;  // a file with none of these needs no scan
  std::span<const std::string_view> openers;   // what starts markup in the name of an #include
  // `code` is `text` as code_only() gives it. The names that it finds point into `text`.
  FoundMarkup (*scan)(std::string_view text, std::string_view code, Language language) = nullptr;
};

bool contains_any(std::string_view text, std::span<const std::string_view> parts);

// The markup of all dialects in one file. Its comments and strings never make it a template.
class Markup {
 public:
  Markup(const Source& source, Language language);

  // Throws Error where the text could be meant in two ways.
  const Dialect* detect(const lang::Bindings& params) const;

 private:
  const Dialect* certain_dialect() const;
  void refuse_if_ambiguous(const FoundMarkup& found, const lang::Bindings& params) const;

  const Source* source_;
  std::vector<std::pair<const Dialect*, FoundMarkup>> found_;
};

}  // namespace shadergen::tool::dialect
