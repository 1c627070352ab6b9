#include "compile/optimize/known_faults.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "spirv/encode.hpp"

namespace shadergen::tool {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Op;

using Code = std::span<const Instruction>;

bool only_gives_a_value(Op op) {
  using enum Op;
  return op == OpLoad || op == OpArrayLength || within(op, OpAccessChain, OpInBoundsAccessChain) ||
         within(op, OpVectorExtractDynamic, OpTranspose) || within(op, OpConvertFToU, OpBitCount) ||
         within(op, OpPhi, OpUnreachable) || op == OpLine || op == OpFunctionParameter;
}

// Judges runs of instructions in an unoptimised module.
class SideEffects {
 public:
  explicit SideEffects(Code all) {
    for (size_t at = 0, start = 0; at < all.size(); ++at) {
      const Instruction instruction = all[at];
      if (instruction.op() == Op::OpFunction) start = at;
      if (instruction.op() == Op::OpFunctionEnd) {
        bodies_[all[start].result()] = all.subspan(start + 1, at - start - 1);
      }
      if (instruction.as<spirv::OpExtInstImport>().name() == "GLSL.std.450") {
        glsl_set_ = instruction.result();
      }
      const auto variable = instruction.as<spirv::OpVariable>();
      if (variable && variable.storage_class() == spirv::StorageClass::Function) {
        locals_[variable.result()] = 0;
      }
      for_each_local(instruction, [&](Id id) { ++locals_[id]; });
    }
  }

  // A store to a variable that only this code uses is none. glslang makes such temporaries for
  // arguments and for `?:`.
  bool any_in(Code code) {
    std::map<Id, size_t> uses;
    std::map<Id, Id> bases;  // of access chains
    for (const Instruction instruction : code)
      for_each_local(instruction, [&](Id id) { ++uses[id]; });
    return std::ranges::any_of(code, [&](Instruction instruction) {
      const auto base = [&](Id id) { return bases.contains(id) ? bases[id] : id; };
      if (const auto chain = instruction.as<spirv::OpAccessChain>())
        bases[chain.result()] = base(chain.base());
      if (const auto store = instruction.as<spirv::OpStore>()) {
        const auto local = locals_.find(base(store.pointer()));
        return local == locals_.end() || local->second != uses[local->first];
      }
      if (const auto call = instruction.as<spirv::OpFunctionCall>())
        return any_in_function(call.function());
      if (const auto extended = instruction.as<spirv::OpExtInst>()) {
        return extended.set() != glsl_set_ ||
               writes_through_pointer(spirv::GLSLstd450{extended.instruction()});
      }
      return instruction.op() != Op::OpVariable && !only_gives_a_value(instruction.op());
    });
  }

 private:
  template <typename Visit>
  void for_each_local(Instruction instruction, const Visit& visit) const {
    if (instruction.op() == Op::OpVariable || instruction.op() == Op::OpLine) return;
    for (const uint32_t word : instruction.words_after_opcode()) {
      if (locals_.contains(word)) visit(word);
    }
  }

  bool any_in_function(Id id) {
    const auto [verdict, is_new] = verdicts_.try_emplace(id, true);
    if (is_new) verdict->second = any_in(bodies_[id]);
    return verdict->second;
  }

  std::map<Id, Code> bodies_;
  std::map<Id, bool> verdicts_;
  std::map<Id, size_t> locals_;  // with the number of their uses
  Id glsl_set_ = 0;
};

// From a loop's OpLoopMerge to the branch that leaves it. Empty if it has no test before its body.
Code condition_of(Code loop) {
  const spirv::OpLoopMerge merge{loop.front()};
  const Id exit = merge.merge_block();
  for (size_t at = 1; at < loop.size(); ++at) {
    if (loop[at].op() == Op::OpLabel && loop[at].result() == merge.continue_target()) break;
    const auto branch = loop[at].as<spirv::OpBranchConditional>();
    if (branch.true_label() == exit || branch.false_label() == exit) return loop.first(at);
  }
  return {};
}

std::vector<spirv::OpLoopMerge> loops_unsafe_to_unroll(const Words& module) {
  std::vector<Instruction> all;
  std::ranges::copy(spirv::Instructions(module), std::back_inserter(all));
  std::optional<SideEffects> effects;
  std::vector<spirv::OpLoopMerge> unsafe;
  for (size_t at = 0; at < all.size(); ++at) {
    const auto loop = all[at].as<spirv::OpLoopMerge>();
    if (!asks_to_unroll(loop)) continue;
    const Code condition = condition_of(Code(all).subspan(at));
    if (std::ranges::all_of(condition, only_gives_a_value, &Instruction::op)) continue;
    if (!effects) effects.emplace(all);
    if (effects->any_in(condition)) unsafe.push_back(loop);
  }
  return unsafe;
}

}  // namespace

Words without_unsafe_unrolling(const Words& module) {
  Words result = module;
  for (const spirv::OpLoopMerge loop : loops_unsafe_to_unroll(result)) {
    const uint32_t control = word(loop.loop_control()) & ~word(spirv::LoopControl::Unroll);
    spirv::overwrite(result, loop, Op::OpLoopMerge,
                     {loop.merge_block(), loop.continue_target(), control}, loop.parameters());
  }
  return result;
}

BufferLoads buffer_loads(const Words& module) {
  using enum spirv::StorageClass;
  std::set<Id> pointer_types;
  std::set<Id> pointers;
  bool uniforms_may_be_buffers = false;  // as before SPIR-V 1.3
  std::map<Id, Op> aggregates;
  BufferLoads loads;
  for (const Instruction instruction : spirv::Instructions(module)) {
    const Op op = instruction.op();
    if (const auto decorate = instruction.as<spirv::OpDecorate>()) {
      uniforms_may_be_buffers |= decorate.decoration() == spirv::Decoration::BufferBlock;
    } else if (const auto pointer = instruction.as<spirv::OpTypePointer>()) {
      const spirv::StorageClass storage = pointer.storage_class();
      if (storage == StorageBuffer || storage == PhysicalStorageBuffer || storage == Workgroup ||
          (storage == Uniform && uniforms_may_be_buffers)) {
        pointer_types.insert(pointer.result());
      }
    } else if (op == Op::OpVariable || op == Op::OpAccessChain) {
      if (pointer_types.contains(instruction.result_type())) pointers.insert(instruction.result());
    } else if (op == Op::OpTypeArray || op == Op::OpTypeStruct) {
      aggregates[instruction.result()] = op;
    } else if (op == Op::OpLoad && pointers.contains(spirv::OpLoad{instruction}.pointer())) {
      ++loads.count;
      loads.may_be_copied |= aggregates.contains(instruction.result_type());
    } else if (op == Op::OpCompositeConstruct && aggregates.contains(instruction.result_type())) {
      loads.may_be_copied |= aggregates[instruction.result_type()] == Op::OpTypeArray;
    }
  }
  return loads;
}

}  // namespace shadergen::tool
