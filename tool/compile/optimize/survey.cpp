#include "compile/optimize/survey.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compile/optimize/instructions.hpp"

namespace shadergen::tool {
namespace {

// The ids that each block leads to or names: blocks, functions and resources. Any word that equals
// such an id counts as a use of it, so a literal can only make something seem live.
struct UseGraph {
  std::vector<uint32_t> entry_points;
  std::set<uint32_t> resources;
  std::map<uint32_t, std::vector<uint32_t>> uses;
};

bool is_resource(spv::StorageClass storage) {
  using enum spv::StorageClass;
  return storage == UniformConstant || storage == Uniform || storage == StorageBuffer ||
         storage == PushConstant || storage == Workgroup;
}

// The value of each constant that some branch tests. Most modules have none.
std::map<uint32_t, uint32_t> constant_conditions(const Words& module) {
  std::map<uint32_t, uint32_t> constants;
  std::map<uint32_t, uint32_t> tested;
  for_each_instruction(module, [&](spv::Op op, std::span<const uint32_t> words) {
    using enum spv::Op;
    if (op == OpConstantTrue || op == OpConstantFalse) constants[words[2]] = op == OpConstantTrue;
    if (op == OpConstant) constants[words[2]] = words[3];
    if (op != OpBranchConditional && op != OpSwitch) return;
    if (const auto found = constants.find(words[1]); found != constants.end()) {
      tested.insert(*found);
    }
  });
  return tested;
}

uint32_t branch_taken(spv::Op op, std::span<const uint32_t> words, uint32_t value) {
  if (op == spv::Op::OpBranchConditional) return words[value != 0 ? 2 : 3];
  for (size_t at = 3; at + 1 < words.size(); at += 2) {
    if (words[at] == value) return words[at + 1];
  }
  return words[2];
}

UseGraph live_uses(const Words& module, const std::map<uint32_t, uint32_t>& conditions) {
  UseGraph graph;
  std::vector<uint32_t>* uses = nullptr;  // of the current block or function
  bool at_function_start = false;
  for_each_instruction(module, [&](spv::Op op, std::span<const uint32_t> words) {
    using enum spv::Op;
    const bool branches = op == OpBranchConditional || op == OpSwitch;
    if (op == OpEntryPoint) {
      graph.entry_points.push_back(words[2]);
    } else if (op == OpVariable) {
      if (is_resource(static_cast<spv::StorageClass>(words[3]))) graph.resources.insert(words[2]);
    } else if (op == OpFunction) {
      uses = &graph.uses[words[2]];
      at_function_start = true;
    } else if (op == OpLabel) {
      if (std::exchange(at_function_start, false)) uses->push_back(words[1]);
      uses = &graph.uses[words[1]];
    } else if (branches && conditions.contains(words[1])) {
      uses->push_back(branch_taken(op, words, conditions.at(words[1])));
    } else if (uses != nullptr && op != OpLine && op != OpPhi && op != OpSelectionMerge &&
               op != OpLoopMerge) {
      uses->insert(uses->end(), words.begin() + 1, words.end());
    }
  });
  return graph;
}

}  // namespace

bool copies_parameter_in_loop(const Words& module) {
  std::set<uint32_t> constants;
  std::set<uint32_t> parameters;
  std::set<uint32_t> copies;
  std::set<uint32_t> open_loops;  // by their merge blocks
  bool found = false;
  for_each_instruction(module, [&](spv::Op op, std::span<const uint32_t> words) {
    if (op == spv::Op::OpConstant) constants.insert(words[2]);
    if (op == spv::Op::OpFunctionParameter) parameters.insert(words[2]);
    if (op == spv::Op::OpStore && parameters.contains(words[2])) copies.insert(words[1]);
    if (op == spv::Op::OpLoopMerge && !asks_to_unroll(words)) open_loops.insert(words[1]);
    if (op == spv::Op::OpLabel) open_loops.erase(words[1]);
    if (op == spv::Op::OpAccessChain && !open_loops.empty() && copies.contains(words[3])) {
      found |= !std::ranges::all_of(words.subspan(4),
                                    [&](uint32_t id) { return constants.contains(id); });
    }
  });
  return found;
}

bool has_resource_in_dead_code(const Words& module) {
  const auto conditions = constant_conditions(module);
  if (conditions.empty()) return false;
  UseGraph graph = live_uses(module, conditions);
  for (std::vector<uint32_t> pending = graph.entry_points; !pending.empty();) {
    const uint32_t id = pending.back();
    pending.pop_back();
    graph.resources.erase(id);
    if (auto reached = graph.uses.extract(id)) {
      pending.insert(pending.end(), reached.mapped().begin(), reached.mapped().end());
    }
  }
  return std::ranges::any_of(graph.uses, [&](const auto& unreached) {
    return std::ranges::any_of(unreached.second,
                               [&](uint32_t id) { return graph.resources.contains(id); });
  });
}

}  // namespace shadergen::tool
