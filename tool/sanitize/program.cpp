#include <bit>
#include <optional>
#include <set>

#include "sanitize/decode/decoder.hpp"

namespace shadergen::tool::sanitize {
namespace {

// Finds what the scheduler and the race detector must allow for.
void study_atomics(Code& code) {
  std::optional<uint32_t> only_operation;
  bool has_release = false;
  for (const Step& step : code.steps) {
    if (step.action == Action::fence || step.action == Action::barrier) {
      const Synchronization& fence = code.synchronizations[step.detail];
      // A plain barrier() is no sign that atomics carry any order.
      has_release = has_release || step.action == Action::fence || fence.memory == Reach::device;
    }
    if (step.action != Action::atomic) continue;
    const Access& access = code.accesses[step.detail];
    const bool is_shared =
        access.space == Space::view && code.resources[access.object].storage == Storage::shared;
    has_release = has_release || access.synchronization.releases;
    code.polls = code.polls || step.results != 0;
    code.narrow_atomics = code.narrow_atomics || access.synchronization.memory <
                                                     (is_shared ? Reach::workgroup : Reach::device);
    if (is_shared) continue;
    code.polls_storage = code.polls_storage || step.results != 0;
    const bool commutes = access.update == Update::combine && step.results == 0 &&
                          !operations()[access.operation].float_result &&
                          only_operation.value_or(access.operation) == access.operation;
    only_operation = access.operation;
    code.order_matters = code.order_matters || !commutes;
  }
  code.releases = has_release && code.polls;
  code.order_matters = code.order_matters || (code.releases && only_operation);
}

}  // namespace

Program::Program(spirv::WordSpan module, const Specialization& specialization) {
  const uint32_t size = specialization.subgroup_size;
  if (!std::has_single_bit(size) || size < kMinSubgroupSize || size > kMaxSubgroupSize) {
    fail(Location{}, "the subgroup size is {}, and must be a power of two from {} to {}", size,
         kMinSubgroupSize, kMaxSubgroupSize);
  }
  auto code = std::make_shared<Code>();
  try {
    Decoder(module, specialization, *code).run();
  } catch (const std::out_of_range&) {
    fail(Location{}, "the module is not valid SPIR-V: an instruction's operands do not fit it");
  }
  study_atomics(*code);
  code_ = std::move(code);
}

std::array<uint32_t, 3> Program::workgroup_size() const { return code_->workgroup_size; }

bool depends_on_subgroup_size(spirv::WordSpan module) {
  using enum spirv::Capability;
  std::set<spirv::Id> subgroup_scopes;  // the constants with that scope's number
  for (const spirv::Instruction instruction : spirv::Instructions(module)) {
    if (const auto declared = instruction.as<spirv::OpCapability>()) {
      // Every subgroup operation and built-in needs one of these, but a barrier does not.
      const spirv::Capability capability = declared.capability();
      if ((capability >= GroupNonUniform && capability <= GroupNonUniformQuad) ||
          capability == GroupNonUniformRotateKHR || capability == CooperativeMatrixKHR ||
          capability == SubgroupBallotKHR || capability == SubgroupVoteKHR) {
        return true;
      }
    } else if (const auto constant = instruction.as<spirv::OpConstant>()) {
      if (spirv::Scope{constant.value().front()} == spirv::Scope::Subgroup)
        subgroup_scopes.insert(instruction.result());
    } else if (const auto barrier = instruction.as<spirv::OpControlBarrier>()) {
      if (subgroup_scopes.contains(barrier.execution()) ||
          subgroup_scopes.contains(barrier.memory()))
        return true;
    } else if (const auto fence = instruction.as<spirv::OpMemoryBarrier>()) {
      if (subgroup_scopes.contains(fence.memory())) return true;
    } else if (is_atomic(instruction.op())) {
      if (subgroup_scopes.contains(instruction.operands()[1])) return true;
    }
  }
  return false;
}

}  // namespace shadergen::tool::sanitize
