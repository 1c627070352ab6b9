#pragma once

#include <string>
#include <string_view>

#include "template/dialects/dialect.hpp"
#include "toolchain/stage.hpp"

namespace shadergen::tool {

enum class FileKind { other, spec, glsl, wgsl, header };

FileKind kind_of(std::string_view file_name);

// The dialect that a name such as "gemm.wgsl.j2" gives, or null.
const Dialect* dialect_by_ending(std::string_view file_name);

// The name without the endings that `kind_of` knows.
std::string_view stem_of(std::string_view file_name);

// Compute, unless it ends like "sky.vert" or "sky.vert.glsl".
Stage stage_by_ending(std::string_view file_name);

// The stem, and for another stage than compute its ending too: "sky_vert" for "sky.vert".
std::string op_name_of(std::string_view file_name);

}  // namespace shadergen::tool
