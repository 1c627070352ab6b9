#include "frontend/wgsl/check/check.hpp"

#include "frontend/wgsl/check/analyses.hpp"
#include "frontend/wgsl/check/checker.hpp"

namespace shadergen::tool::wgsl {

CheckedProgram check(Program program) {
  Checker(program).run();
  check_aliasing(program);
  check_uniformity(program);
  return CheckedProgram(std::move(program));
}

}  // namespace shadergen::tool::wgsl
