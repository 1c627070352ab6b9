#include "emit/cross/array_lengths.hpp"

#include "base/diagnostic.hpp"
#include "reflect/module.hpp"

namespace shadergen::tool {

std::vector<uint32_t> with_scalar_array_lengths(std::vector<uint32_t> words) {
  using reflection::Instruction;
  const reflection::Module module(words);
  std::vector<uint32_t> pending;
  for (const Instruction& type : module.head()) {
    if (type.op() == spv::OpTypeArray) pending.push_back(type[3]);
  }
  std::vector<bool> seen(module.bound(), false);
  while (!pending.empty()) {
    const Instruction constant = module[pending.back()];
    pending.pop_back();
    if (constant.op() != spv::OpSpecConstantOp || seen[constant[2]]) continue;
    seen[constant[2]] = true;
    if (constant[3] == spv::OpCompositeExtract) {
      const Instruction whole = module[constant[4]];
      const bool is_listed =
          whole.op() == spv::OpSpecConstantComposite || whole.op() == spv::OpConstantComposite;
      if (!is_listed || constant.from(5).size() != 1) {
        fail(Location{},
             "an array's length is computed from vectors of constants, which Metal cannot size "
             "an array by; compute it from scalars");
      }
      // `x | x` is x, and takes as many words as the extraction did.
      const uint32_t component = whole[3 + constant[5]];
      uint32_t* rewritten = &words[constant.words.data() - words.data()];
      rewritten[3] =
          module[constant[1]].op() == spv::OpTypeBool ? spv::OpLogicalOr : spv::OpBitwiseOr;
      rewritten[4] = rewritten[5] = component;
    }
    for (const uint32_t operand : constant.from(4)) pending.push_back(operand);
  }
  return words;
}

}  // namespace shadergen::tool
