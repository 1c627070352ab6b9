#pragma once

#include <array>
#include <string>
#include <string_view>
#include <unordered_set>

#include "base/source.hpp"
#include "lang/value.hpp"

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

// The signs of templating in a text.
class Markup {
 public:
  Markup(const Source& source, Language language);

  // Throws Error for a text with sure signs of two dialects.
  Dialect dialect(const lang::Bindings& params) const;

 private:
  // A sign that may be no template, as in a comment or in `S s = {{x}};`, counts only if it
  // mentions a parameter.
  struct Signs {
    bool sure = false;
    std::unordered_set<std::string_view> mentioned;
    size_t read_to = 0;

    // Adds the words from `at` up to one of `closers`.
    void mention(std::string_view text, size_t at, std::string_view closers);
    bool hold(const lang::Bindings& params) const;
  };

  Signs dollar_;
  Signs braces_;
  Position first_tag_;
};

// Whether the "{{" that `text` starts with is GLSL's own, as in {{1, 2}, {3, 4}}.
bool opens_initializer(std::string_view text);

}  // namespace shadergen::tool
