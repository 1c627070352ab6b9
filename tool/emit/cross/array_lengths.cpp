#include "emit/cross/array_lengths.hpp"

#include "base/diagnostic.hpp"
#include "spirv/encode.hpp"
#include "spirv/module.hpp"

namespace shadergen::tool {

std::vector<uint32_t> with_scalar_array_lengths(std::vector<uint32_t> words) {
  using spirv::Op;
  const spirv::Module module(words);
  std::vector<spirv::Id> pending;
  for (const spirv::Instruction type : module.declarations()) {
    if (const auto array = type.as<spirv::OpTypeArray>()) pending.push_back(array.length());
  }
  std::vector<bool> seen(module.bound(), false);
  while (!pending.empty()) {
    const auto constant = module[pending.back()].as<spirv::OpSpecConstantOp>();
    pending.pop_back();
    if (!constant || seen[constant.result()]) continue;
    seen[constant.result()] = true;
    if (const auto extract = constant.operation().as<spirv::OpCompositeExtract>()) {
      const spirv::OpConstantComposite whole{module[extract.composite()]};
      const bool is_listed =
          whole.op() == Op::OpSpecConstantComposite || whole.op() == Op::OpConstantComposite;
      if (!is_listed || extract.indexes().size() != 1) {
        fail(Location{},
             "an array's length is computed from vectors of constants, which Metal cannot size "
             "an array by; compute it from scalars");
      }
      // `x | x` is x, and takes as many words as the extraction did.
      const spirv::Id component = whole.constituents()[extract.indexes().front()];
      const Op either =
          module.type_of(constant).op() == Op::OpTypeBool ? Op::OpLogicalOr : Op::OpBitwiseOr;
      spirv::overwrite(
          words, constant, Op::OpSpecConstantOp,
          {constant.result_type(), constant.result(), word(either), component, component});
    }
    for (const spirv::Id operand : constant.operation().operands()) pending.push_back(operand);
  }
  return words;
}

}  // namespace shadergen::tool
