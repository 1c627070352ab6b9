#include "frontend/wgsl/wgsl.hpp"

#include "frontend/wgsl/check/check.hpp"
#include "frontend/wgsl/parse/parse.hpp"

namespace shadergen::tool::wgsl {

CompileResult compile(const Source& source, const Options& options) {
  const CheckedProgram checked = check(parse(source));
  return {lower(checked, options), checked.program().diagnostics};
}

}  // namespace shadergen::tool::wgsl
