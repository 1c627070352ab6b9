#include "reflect/member_use.hpp"

namespace shadergen::tool::reflection {

MemberUse::MemberUse(const Module& module) {
  const auto note = [&](uint32_t pointer, uint32_t member_id, uint32_t inner_id) {
    const Instruction variable = module[pointer];
    if (variable.op() != spv::OpVariable) return;
    if (variable[3] != spv::StorageClassUniform && variable[3] != spv::StorageClassPushConstant)
      return;
    const auto index = [&](uint32_t id) {
      return module[id].op() == spv::OpConstant ? module[id][3] : kAny;
    };
    paths_.insert({pointer, index(member_id), index(inner_id)});
  };
  for (const Instruction& instruction : module.code()) {
    const uint32_t op = instruction.op();
    if (op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain) {
      note(instruction[3], instruction[4], instruction[5]);
    } else if (op == spv::OpLoad || op == spv::OpCopyObject) {
      note(instruction[3], 0, 0);
    } else if (op == spv::OpCopyMemory || op == spv::OpFunctionCall) {
      for (const uint32_t id : instruction.from(2)) note(id, 0, 0);
    }
  }
}

bool MemberUse::reaches(uint32_t variable, uint32_t member, uint32_t inner) const {
  if (paths_.contains({variable, kAny, kAny}) || paths_.contains({variable, member, kAny}))
    return true;
  if (inner != kAny) return paths_.contains({variable, member, inner});
  const auto next = paths_.lower_bound({variable, member, 0});
  return next != paths_.end() && (*next)[0] == variable && (*next)[1] == member;
}

}  // namespace shadergen::tool::reflection
