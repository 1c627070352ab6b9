#include "compile/optimize/heuristics.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compile/optimize/known_faults.hpp"
#include "spirv/operands.hpp"

namespace shadergen::tool {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Op;

// A flag for each id of a module. The checks below run on every module, where a std::set is slow.
class IdSet {
 public:
  explicit IdSet(const Words& module) : flags_(spirv::header_of(module).bound, false) {}

  void insert(Id id) {
    if (id < flags_.size()) flags_[id] = true;
  }
  bool contains(Id id) const { return id < flags_.size() && flags_[id]; }

 private:
  std::vector<bool> flags_;
};

// The ids that each block leads to or names: blocks, functions and resources. Any word that equals
// such an id counts as a use of it, so a literal can only make something seem live.
struct UseGraph {
  std::vector<Id> entry_points;
  std::set<Id> resources;
  std::map<Id, std::vector<Id>> uses;
};

bool is_resource(spirv::StorageClass storage) {
  using enum spirv::StorageClass;
  return storage == UniformConstant || storage == Uniform || storage == StorageBuffer ||
         storage == PushConstant || storage == Workgroup;
}

// What an OpBranchConditional or an OpSwitch tests; otherwise 0.
Id tested_by(Instruction branch) {
  return branch.op() == Op::OpSwitch ? spirv::OpSwitch{branch}.selector()
                                     : branch.as<spirv::OpBranchConditional>().condition();
}

// The value of each constant that some branch tests. Most modules have none.
std::map<Id, uint32_t> constant_conditions(const Words& module) {
  IdSet is_constant(module);
  std::vector<std::pair<Id, uint32_t>> values;
  std::map<Id, uint32_t> tested;
  for (const Instruction instruction : spirv::Instructions(module)) {
    const Op op = instruction.op();
    if (within(op, Op::OpConstantTrue, Op::OpConstant)) {
      is_constant.insert(instruction.result());
      values.emplace_back(
          instruction.result(),
          op == Op::OpConstantTrue ? 1 : spirv::OpConstant{instruction}.value().front());
    } else if (op == Op::OpBranchConditional || op == Op::OpSwitch) {
      if (const Id condition = tested_by(instruction); is_constant.contains(condition))
        tested[condition] = 0;
    }
  }
  for (const auto& [id, value] : values) {
    if (const auto found = tested.find(id); found != tested.end()) found->second = value;
  }
  return tested;
}

Id branch_taken(Instruction branch, uint32_t value) {
  if (const auto two_way = branch.as<spirv::OpBranchConditional>()) {
    return value != 0 ? two_way.true_label() : two_way.false_label();
  }
  const spirv::OpSwitch selection{branch};
  const spirv::WordSpan cases = selection.literal_label_pairs();
  for (size_t at = 0; at + 1 < cases.size(); at += 2) {
    if (cases[at] == value) return cases[at + 1];
  }
  return selection.default_label();
}

UseGraph live_uses(const Words& module, const std::map<Id, uint32_t>& conditions) {
  UseGraph graph;
  std::vector<Id>* uses = nullptr;  // of the current block or function
  bool at_function_start = false;
  for (const Instruction instruction : spirv::Instructions(module)) {
    const Op op = instruction.op();
    if (const auto entry = instruction.as<spirv::OpEntryPoint>()) {
      graph.entry_points.push_back(entry.entry_point());
    } else if (const auto variable = instruction.as<spirv::OpVariable>()) {
      if (is_resource(variable.storage_class())) graph.resources.insert(variable.result());
    } else if (op == Op::OpFunction) {
      uses = &graph.uses[instruction.result()];
      at_function_start = true;
    } else if (op == Op::OpLabel) {
      if (std::exchange(at_function_start, false)) uses->push_back(instruction.result());
      uses = &graph.uses[instruction.result()];
    } else if (const Id tested = tested_by(instruction);
               tested != 0 && conditions.contains(tested)) {
      uses->push_back(branch_taken(instruction, conditions.at(tested)));
    } else if (uses != nullptr && op != Op::OpLine && op != Op::OpPhi &&
               op != Op::OpSelectionMerge && op != Op::OpLoopMerge) {
      const spirv::WordSpan words = instruction.words_after_opcode();
      uses->insert(uses->end(), words.begin(), words.end());
    }
  }
  return graph;
}

}  // namespace

bool copies_parameter_in_loop(const Words& module) {
  IdSet constants(module);
  IdSet parameters(module);
  IdSet copies(module);
  std::set<Id> open_loops;  // by their merge blocks
  const auto is_constant = [&](Id id) { return constants.contains(id); };
  for (const Instruction instruction : spirv::Instructions(module)) {
    switch (instruction.op()) {
      case Op::OpConstant:
        constants.insert(instruction.result());
        break;
      case Op::OpFunctionParameter:
        parameters.insert(instruction.result());
        break;
      case Op::OpStore:
        if (const spirv::OpStore store{instruction}; parameters.contains(store.object()))
          copies.insert(store.pointer());
        break;
      case Op::OpLoopMerge:
        if (const spirv::OpLoopMerge loop{instruction}; !asks_to_unroll(loop))
          open_loops.insert(loop.merge_block());
        break;
      case Op::OpLabel:
        if (!open_loops.empty()) open_loops.erase(instruction.result());
        break;
      case Op::OpAccessChain: {
        const spirv::OpAccessChain chain{instruction};
        const bool indexes_copy = !open_loops.empty() && copies.contains(chain.base());
        if (indexes_copy && !std::ranges::all_of(chain.indexes(), is_constant)) return true;
        break;
      }
      default:
        break;
    }
  }
  return false;
}

bool passes_array_in_loop(const Words& module) {
  IdSet arrays(module);  // their types, pointers to those, and the values of such pointers
  std::set<Id> open_loops;
  const auto is_array = [&](Id id) { return arrays.contains(id); };
  for (const Instruction instruction : spirv::Instructions(module)) {
    switch (instruction.op()) {
      case Op::OpTypeArray:
        arrays.insert(instruction.result());
        break;
      case Op::OpTypePointer:
        if (is_array(spirv::OpTypePointer{instruction}.type())) arrays.insert(instruction.result());
        break;
      case Op::OpVariable:
        if (is_array(instruction.result_type())) arrays.insert(instruction.result());
        break;
      case Op::OpLoopMerge:
        open_loops.insert(spirv::OpLoopMerge{instruction}.merge_block());
        break;
      case Op::OpLabel:
        if (!open_loops.empty()) open_loops.erase(instruction.result());
        break;
      case Op::OpFunctionCall:
        if (!open_loops.empty() &&
            std::ranges::any_of(spirv::OpFunctionCall{instruction}.arguments(), is_array)) {
          return true;
        }
        break;
      default:
        break;
    }
  }
  return false;
}

bool has_unread_shared_variable(const Words& module) {
  // For a pointer into shared memory, its variable.
  std::vector<Id> roots(spirv::header_of(module).bound);
  const auto root_of = [&](Id id) { return id < roots.size() ? roots[id] : 0; };
  std::set<Id> written;
  IdSet read(module);
  for (const Instruction instruction : spirv::Instructions(module)) {
    if (const auto variable = instruction.as<spirv::OpVariable>()) {
      if (variable.storage_class() == spirv::StorageClass::Workgroup)
        roots.at(variable.result()) = variable.result();
    } else if (const auto chain = instruction.as<spirv::OpAccessChain>()) {
      roots.at(chain.result()) = root_of(chain.base());
    } else if (const auto store = instruction.as<spirv::OpStore>()) {
      if (const Id root = root_of(store.pointer())) written.insert(root);
    } else {
      // A literal that equals a pointer's id can only make its variable seem read.
      for (const uint32_t word : instruction.words_after_opcode()) read.insert(root_of(word));
    }
  }
  return !std::ranges::all_of(written, [&](Id variable) { return read.contains(variable); });
}

bool has_resource_in_dead_code(const Words& module) {
  const auto conditions = constant_conditions(module);
  if (conditions.empty()) return false;
  UseGraph graph = live_uses(module, conditions);
  for (std::vector<Id> pending = graph.entry_points; !pending.empty();) {
    const Id id = pending.back();
    pending.pop_back();
    graph.resources.erase(id);
    if (auto reached = graph.uses.extract(id)) {
      pending.insert(pending.end(), reached.mapped().begin(), reached.mapped().end());
    }
  }
  return std::ranges::any_of(graph.uses, [&](const auto& unreached) {
    return std::ranges::any_of(unreached.second,
                               [&](Id id) { return graph.resources.contains(id); });
  });
}

}  // namespace shadergen::tool
