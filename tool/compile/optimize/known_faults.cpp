#include "compile/optimize/known_faults.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "compile/optimize/instructions.hpp"

namespace shadergen::tool {
namespace {

using Instructions = std::span<const std::span<const uint32_t>>;

spv::Op op_of(std::span<const uint32_t> words) {
  return static_cast<spv::Op>(words[0] & spv::OpCodeMask);
}

bool only_gives_a_value(spv::Op op) {
  using enum spv::Op;
  const auto within = [op](spv::Op first, spv::Op last) { return op >= first && op <= last; };
  return op == OpLoad || op == OpArrayLength || within(OpAccessChain, OpInBoundsAccessChain) ||
         within(OpVectorExtractDynamic, OpTranspose) || within(OpConvertFToU, OpBitCount) ||
         within(OpPhi, OpUnreachable) || op == OpLine || op == OpFunctionParameter;
}

// Judges runs of instructions in an unoptimised module.
class SideEffects {
 public:
  explicit SideEffects(Instructions all) {
    for (size_t at = 0, start = 0; at < all.size(); ++at) {
      const std::span<const uint32_t> words = all[at];
      const spv::Op op = op_of(words);
      if (op == spv::Op::OpFunction) start = at;
      if (op == spv::Op::OpFunctionEnd)
        bodies_[all[start][2]] = all.subspan(start + 1, at - start - 1);
      if (op == spv::Op::OpExtInstImport && literal_string(words.subspan(2)) == "GLSL.std.450") {
        mathematics_ = words[1];
      }
      if (op == spv::Op::OpVariable &&
          words[3] == static_cast<uint32_t>(spv::StorageClass::Function)) {
        locals_[words[2]] = 0;
      }
      for_each_local(words, [&](uint32_t id) { ++locals_[id]; });
    }
  }

  // A store to a variable that only this code uses is none. glslang makes such temporaries for
  // arguments and for `?:`.
  bool any_in(Instructions code) {
    std::map<uint32_t, size_t> uses;
    std::map<uint32_t, uint32_t> bases;  // of access chains
    for (const auto words : code) for_each_local(words, [&](uint32_t id) { ++uses[id]; });
    return std::ranges::any_of(code, [&](std::span<const uint32_t> words) {
      const spv::Op op = op_of(words);
      const auto base = [&](uint32_t id) { return bases.contains(id) ? bases[id] : id; };
      if (op == spv::Op::OpAccessChain) bases[words[2]] = base(words[3]);
      if (op == spv::Op::OpStore) {
        const auto local = locals_.find(base(words[1]));
        return local == locals_.end() || local->second != uses[local->first];
      }
      if (op == spv::Op::OpFunctionCall) return any_in_function(words[3]);
      // Of these, modf and frexp write through a pointer.
      if (op == spv::Op::OpExtInst) {
        return words[3] != mathematics_ || words[4] == GLSLstd450Modf ||
               words[4] == GLSLstd450Frexp;
      }
      return op != spv::Op::OpVariable && !only_gives_a_value(op);
    });
  }

 private:
  template <typename Visit>
  void for_each_local(std::span<const uint32_t> words, const Visit& visit) const {
    if (op_of(words) == spv::Op::OpVariable || op_of(words) == spv::Op::OpLine) return;
    for (const uint32_t word : words.subspan(1)) {
      if (locals_.contains(word)) visit(word);
    }
  }

  bool any_in_function(uint32_t id) {
    const auto [verdict, is_new] = verdicts_.try_emplace(id, true);
    if (is_new) verdict->second = any_in(bodies_[id]);
    return verdict->second;
  }

  std::map<uint32_t, Instructions> bodies_;
  std::map<uint32_t, bool> verdicts_;
  std::map<uint32_t, size_t> locals_;  // with the number of their uses
  uint32_t mathematics_ = 0;
};

// From a loop's OpLoopMerge to the branch that leaves it. Empty if it has no test before its body.
Instructions condition_of(Instructions loop) {
  const uint32_t merge_block = loop[0][1];
  const uint32_t continue_target = loop[0][2];
  for (size_t at = 1; at < loop.size(); ++at) {
    const std::span<const uint32_t> words = loop[at];
    if (op_of(words) == spv::Op::OpLabel && words[1] == continue_target) break;
    if (op_of(words) == spv::Op::OpBranchConditional &&
        (words[2] == merge_block || words[3] == merge_block)) {
      return loop.first(at);
    }
  }
  return {};
}

}  // namespace

Words without_unsafe_unrolling(const Words& module) {
  std::vector<std::span<const uint32_t>> all;
  for_each_instruction(module, [&](spv::Op, auto words) { all.push_back(words); });
  std::optional<SideEffects> effects;
  Words result = module;
  for (size_t at = 0; at < all.size(); ++at) {
    if (op_of(all[at]) != spv::Op::OpLoopMerge || !asks_to_unroll(all[at])) continue;
    if (!effects) effects.emplace(all);
    if (!effects->any_in(condition_of(Instructions(all).subspan(at)))) continue;
    result[&all[at][3] - module.data()] &= ~static_cast<uint32_t>(spv::LoopControlMask::Unroll);
  }
  return result;
}

BufferLoads buffer_loads(const Words& module) {
  using enum spv::StorageClass;
  std::set<uint32_t> pointer_types;
  std::set<uint32_t> pointers;
  bool uniforms_may_be_buffers = false;  // as before SPIR-V 1.3
  std::map<uint32_t, spv::Op> aggregates;
  BufferLoads loads;
  for_each_instruction(module, [&](spv::Op op, std::span<const uint32_t> words) {
    if (op == spv::Op::OpDecorate) {
      uniforms_may_be_buffers |= words[2] == static_cast<uint32_t>(spv::Decoration::BufferBlock);
    } else if (op == spv::Op::OpTypePointer) {
      const auto storage = static_cast<spv::StorageClass>(words[2]);
      if (storage == StorageBuffer || storage == PhysicalStorageBuffer || storage == Workgroup ||
          (storage == Uniform && uniforms_may_be_buffers)) {
        pointer_types.insert(words[1]);
      }
    } else if (op == spv::Op::OpVariable || op == spv::Op::OpAccessChain) {
      if (pointer_types.contains(words[1])) pointers.insert(words[2]);
    } else if (op == spv::Op::OpTypeArray || op == spv::Op::OpTypeStruct) {
      aggregates[words[1]] = op;
    } else if (op == spv::Op::OpLoad && pointers.contains(words[3])) {
      ++loads.count;
      loads.may_be_copied |= aggregates.contains(words[1]);
    } else if (op == spv::Op::OpCompositeConstruct && aggregates.contains(words[1])) {
      loads.may_be_copied |= aggregates[words[1]] == spv::Op::OpTypeArray;
    }
  });
  return loads;
}

}  // namespace shadergen::tool
