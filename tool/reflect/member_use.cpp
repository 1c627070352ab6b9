#include "reflect/member_use.hpp"

namespace shadergen::tool::reflection {

MemberUse::MemberUse(const spirv::Module& module) {
  using spirv::Id;
  using spirv::Op;
  const auto index = [&](Id id) {
    return module[id].op() == Op::OpConstant ? module.constant_value(id) : kAny;
  };
  const auto note = [&](Id pointer, spirv::WordSpan indexes = {}) {
    const auto variable = module[pointer].as<spirv::OpVariable>();
    if (variable && (variable.storage_class() == spirv::StorageClass::Uniform ||
                     variable.storage_class() == spirv::StorageClass::PushConstant)) {
      paths_.insert({pointer, index(indexes[0]), index(indexes[1])});
    }
  };
  for (const spirv::Instruction instruction : module.code()) {
    const Op op = instruction.op();
    if (op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain) {
      const spirv::OpAccessChain chain{instruction};
      note(chain.base(), chain.indexes());
    } else if (const auto load = instruction.as<spirv::OpLoad>()) {
      note(load.pointer());
    } else if (const auto alias = instruction.as<spirv::OpCopyObject>()) {
      note(alias.operand());
    } else if (const auto copy = instruction.as<spirv::OpCopyMemory>()) {
      note(copy.source());
    } else if (const auto call = instruction.as<spirv::OpFunctionCall>()) {
      for (const Id argument : call.arguments()) note(argument);
    }
  }
}

bool MemberUse::reaches(spirv::Id variable, uint32_t member, uint32_t inner) const {
  if (paths_.contains({variable, kAny, kAny}) || paths_.contains({variable, member, kAny}))
    return true;
  if (inner != kAny) return paths_.contains({variable, member, inner});
  const auto next = paths_.lower_bound({variable, member, 0});
  return next != paths_.end() && (*next)[0] == variable && (*next)[1] == member;
}

}  // namespace shadergen::tool::reflection
