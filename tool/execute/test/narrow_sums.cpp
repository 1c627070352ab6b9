#include "execute/test/narrow_sums.hpp"

#include <algorithm>
#include <set>

#include "spirv/operands.hpp"

namespace shadergen::tool {

bool has_narrow_sums(spirv::WordSpan words) {
  using namespace spirv;
  using enum spirv::Op;
  // An extended instruction may be `fma`.
  constexpr spirv::Op kSums[] = {OpFAdd,
                                 OpFSub,
                                 OpDot,
                                 OpExtInst,
                                 OpMatrixTimesVector,
                                 OpVectorTimesMatrix,
                                 OpMatrixTimesMatrix,
                                 OpGroupNonUniformFAdd,
                                 OpAtomicFAddEXT,
                                 OpCooperativeMatrixMulAddKHR};
  std::set<Id> narrow;  // types, and results that a device may compute at half precision
  for (const Instruction instruction : Instructions(words)) {
    const auto decorate = instruction.as<spirv::OpDecorate>();
    if (decorate && decorate.decoration() == Decoration::RelaxedPrecision)
      narrow.insert(decorate.target());
    const auto real = instruction.as<spirv::OpTypeFloat>();
    const auto vector = instruction.as<spirv::OpTypeVector>();
    const auto matrix = instruction.as<spirv::OpTypeMatrix>();
    const auto cooperative = instruction.as<spirv::OpTypeCooperativeMatrixKHR>();
    if ((real && real.width() < 32) || (vector && narrow.contains(vector.component_type())) ||
        (matrix && narrow.contains(matrix.column_type())) ||
        (cooperative && narrow.contains(cooperative.component_type()))) {
      narrow.insert(instruction.result());
    }
    if (std::ranges::count(kSums, instruction.op()) != 0 &&
        (narrow.contains(instruction.result_type()) || narrow.contains(instruction.result()))) {
      return true;
    }
  }
  return false;
}

}  // namespace shadergen::tool
