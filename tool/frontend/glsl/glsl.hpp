#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.hpp"
#include "toolchain/options.hpp"

namespace shadergen::tool {

// The compiler sees no paths. It knows each text as a numbered unit, the shader itself as unit 0,
// and names it so in messages and debug lines.
std::string unit_name(size_t unit);
std::optional<size_t> unit_number(std::string_view name);

struct IncludeRequest {
  size_t from = 0;
  std::string name;
  bool quoted = true;  // not in angle brackets
};

// Gives the text of the next unit, which must outlive the compilation. May throw Error.
using Includer = std::function<std::string_view(const IncludeRequest&)>;

struct GlslResult {
  Words spirv;  // unoptimised; empty if there are errors
  Diagnostics diagnostics;
};

// Lets the includer's first Error through, and throws one for a text past a limit.
GlslResult compile_glsl(std::string_view text, const CompileOptions& options,
                        const Includer& includer);

// The stage that a `#pragma shader_stage` names, once the preprocessor has run. Throws Error for
// an unknown stage, or for two that differ.
std::optional<Stage> pragma_stage(std::string_view text, const CompileOptions& options,
                                  const Includer& includer);

bool glsl_has_extension(std::string_view name);

}  // namespace shadergen::tool
