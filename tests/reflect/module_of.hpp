#pragma once

#include "compile/library.hpp"
#include "compile/optimize/optimize.hpp"
#include "frontend/glsl/glsl.hpp"
#include "reflect/reflect.hpp"

namespace shadergen::tool {

// `text` follows "#version 450".
inline CompiledModule module_of(std::string_view text, const CompileOptions& options = {}) {
  const GlslResult named = compile_glsl(fmt::format("#version 450\n{}", text), options, {});
  if (named.spirv.empty()) throw Error(named.diagnostics);
  Words shipped = optimize(named.spirv, options).value().spirv;
  Interface interface = reflect(named.spirv, shipped, {});
  return {std::move(shipped), std::move(interface)};
}

}  // namespace shadergen::tool
