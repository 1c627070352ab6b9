#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "base/source.hpp"
#include "template/lang/value.hpp"

namespace shadergen::tool {

enum class Language { glsl, wgsl };

enum class Dialect {
  plain,
  dollar,
  tera,
  jinja2,
  tera_or_jinja2,  // whichever works
};

// Of the dialects that a spec can name, in the order of the enum.
inline constexpr std::array<std::string_view, 4> kDialectNames{"plain", "dollar", "tera", "jinja2"};

// Throws Error for a name that is not in kDialectNames.
Dialect parse_dialect(std::string_view name, const Location& where);

inline constexpr std::string_view kNameTheDialect =
    "name the dialect with --dialect, or with 'dialect:' in the spec";

// Whether the name in an `#include` is computed.
bool has_markup(std::string_view file_name);

// The template markup in a shader's code. Its comments and strings never make it a template.
class Markup {
 public:
  Markup(const Source& source, Language language);

  // Throws Error where the text could be meant in two ways.
  Dialect dialect(const lang::Bindings& params) const;

 private:
  class Scanner;

  const Source* source_;
  // The offset of the first of each, if there is one.
  std::optional<size_t> dollar_;
  std::optional<size_t> tag_;
  std::optional<size_t> quoted_markup_;  // in a comment or a string, yet it would change the code
  bool braces_ = false;
  // The names in braces that may be the shader's own, as in `S s = {{x}};`.
  std::unordered_set<std::string_view> in_initializers_;
  // The same in `#define F(x) {{ x }}`, where they are the macro's arguments.
  std::unordered_set<std::string_view> macro_arguments_;
};

// Whether the "{{" that `text` starts with is GLSL's own, as in {{1, 2}, {3, 4}}.
bool opens_initializer(std::string_view text);

}  // namespace shadergen::tool
