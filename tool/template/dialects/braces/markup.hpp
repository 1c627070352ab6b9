#pragma once

#include <string_view>

#include "template/dialects/markup.hpp"

namespace shadergen::tool::dialect {

// The "{{", "{%" and "{#" that Jinja2 and Tera share.
extern const MarkupSyntax kBraceMarkup;

// Whether the "{{" that `text` starts with is GLSL's own, as in {{1, 2}, {3, 4}}.
bool opens_initializer(std::string_view text);

}  // namespace shadergen::tool::dialect
