#include "frontend/wgsl/wgsl.hpp"

#include "frontend/wgsl/check/check.hpp"
#include "frontend/wgsl/parse/parse.hpp"

namespace shadergen::tool::wgsl {

bool is_predeclared(std::string_view word) { return Symbols::language().find(word) != 0; }

CompileResult compile(const Source& source, const Options& options) {
  const CheckedProgram checked = check(parse(source));
  return {lower(checked, options), checked.program().diagnostics};
}

}  // namespace shadergen::tool::wgsl
