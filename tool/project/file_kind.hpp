#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "template/dialects/dialect.hpp"

namespace shadergen::tool {

enum class FileKind { other, spec, glsl, wgsl, header };

// A shader's name may go on with one of these, as in "gemm.wgsl.j2".
inline constexpr std::array<std::string_view, 5> kTemplateEndings{"", ".j2", ".jinja", ".jinja2",
                                                                  ".tera"};

FileKind kind_of(std::string_view file_name);

// The dialect that a name such as "gemm.wgsl.j2" gives.
std::optional<Dialect> dialect_by_ending(std::string_view file_name);

// The name without the endings that `kind_of` knows.
std::string_view stem_of(std::string_view file_name);

}  // namespace shadergen::tool
