#include <unordered_set>

#include "base/scoped_assignment.hpp"
#include "sanitize/decode/decoder.hpp"
#include "spirv/guard_names.hpp"

namespace shadergen::tool::sanitize {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Op;

struct Case {
  uint64_t literal;
  Id target;
};

std::vector<Case> cases_of(spirv::OpSwitch instruction, bool wide) {
  const spirv::WordSpan words = instruction.literal_label_pairs();
  std::vector<Case> cases;
  for (size_t i = 0; i < words.size(); i += wide ? 3 : 2) {
    cases.push_back(wide ? Case{words[i] | uint64_t{words[i + 1]} << 32, words[i + 2]}
                         : Case{words[i], words[i + 1]});
  }
  return cases;
}

// The merge block comes first, and then the continue target, so that a depth-first walk finishes
// them before the rest of their construct.
template <typename IsWide>
std::vector<Id> structured_successors(std::span<const Instruction> block, IsWide is_wide) {
  std::vector<Id> all;
  for (const Instruction instruction : block) {
    if (const auto loop = instruction.as<spirv::OpLoopMerge>()) {
      all = {loop.merge_block(), loop.continue_target()};
    } else if (const auto selection = instruction.as<spirv::OpSelectionMerge>()) {
      all = {selection.merge_block()};
    } else if (instruction.op() == Op::OpBranch) {
      all.push_back(instruction.operands().front());
    } else if (const auto branch = instruction.as<spirv::OpBranchConditional>()) {
      all.insert(all.end(), {branch.false_label(), branch.true_label()});
    } else if (const auto choice = instruction.as<spirv::OpSwitch>()) {
      all.push_back(choice.default_label());
      for (const Case& one : cases_of(choice, is_wide(choice.selector())))
        all.push_back(one.target);
    }
  }
  return all;
}

}  // namespace

const Decoder::Function& Decoder::function(Id id) {
  Function& made = functions_[id];
  if (!made.order.empty()) return made;
  const Instructions all = module_.code();
  auto at = std::ranges::find_if(all, [&](Instruction instruction) {
    return instruction.op() == Op::OpFunction && instruction.result() == id;
  });
  Id first = 0;
  std::unordered_set<Id> wide;
  for (auto start = at; at != all.end() && at->op() != Op::OpFunctionEnd; ++at) {
    if (at->op() == Op::OpFunctionParameter) made.parameters.push_back(at->result());
    if (at->op() == Op::OpLabel) start = at;
    if (module_.type_of(*at).as<spirv::OpTypeInt>().width() == 64) wide.insert(at->result());
    if (spirv::within(at->op(), Op::OpBranch, Op::OpUnreachable)) {
      made.blocks[start->result()] = {start, at + 1};
      if (first == 0) first = start->result();
    }
  }
  if (first == 0) fail(Location{}, "the module has no body for the function %{}", id);

  const auto is_wide = [&](Id selector) {
    return wide.contains(selector) || (module_[selector] && type(selector).number.wide());
  };
  std::unordered_set<Id> seen;
  std::vector<std::pair<Id, bool>> work{{first, false}};
  while (!work.empty()) {
    const auto [block, finished] = work.back();
    work.pop_back();
    if (finished) made.order.push_back(block);
    if (finished || !seen.insert(block).second) continue;
    work.emplace_back(block, true);
    const std::vector<Id> next = structured_successors(made.blocks[block], is_wide);
    for (size_t i = next.size(); i-- > 0;) work.emplace_back(next[i], false);
  }
  std::ranges::reverse(made.order);
  return made;
}

void Decoder::call(Id callee, Frame frame) {
  constexpr uint32_t kMaxDepth = 200;
  const ScopedAssignment deeper(depth_, depth_ + 1);
  if (depth_ > kMaxDepth) refuse(fmt::format("calls nested more than {} deep", kMaxDepth));
  frame.function = &function(callee);
  for (const Id block : frame.function->order) frame.labels[block] = out_.label();
  for (const Id block : frame.function->order) {
    if (frame.block != 0) {
      if (!out_.is_reached(frame.labels[block])) continue;
      out_.place(frame.labels[block]);
    }
    frame.block = block;
    for (const Instruction& instruction : frame.function->blocks.at(block)) {
      visit(instruction);
      if (!lower_control(instruction, frame)) lower(instruction);
    }
  }
}

void Decoder::inline_call(spirv::OpFunctionCall instruction) {
  const std::vector<Id>& parameters = function(instruction.function()).parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    values_.at(parameters[i]) = value(instruction.arguments()[i]);
  }
  const Type& returned = type(instruction.result_type());
  const uint32_t result = out_.variable(returned, "the result");
  const Label end = out_.label();
  const uint32_t site = out_.site;
  call(instruction.function(), {.result = result, .end = end});
  out_.site = site;
  out_.place(end);
  define(instruction, out_.read(result, 0, returned.scalars));
}

void Decoder::lower(Instruction instruction) {
  if (instruction.op() == Op::OpExtInst || instruction.op() == Op::OpExtInstWithForwardRefsKHR) {
    lower_extended(spirv::OpExtInst{instruction});
  } else if (!lower_memory(instruction) && !lower_composite(instruction) &&
             !lower_atomic(instruction) && !lower_image(instruction) &&
             !lower_subgroup(instruction) && !lower_cooperative(instruction) &&
             !lower_arithmetic(instruction)) {
    refuse(instruction);
  }
}

uint32_t Decoder::phi_variable(Frame& frame, Instruction phi) {
  uint32_t& variable = frame.phis[phi.result()];
  if (variable == 0) variable = out_.variable(type(phi.result_type()), "a phi");
  return variable;
}

// Lanes that go elsewhere may set the target's phis too, as every way in sets them again.
Decoder::Label Decoder::edge(Frame& frame, Id target) {
  for (const Instruction instruction : frame.function->blocks.at(target)) {
    const auto phi = instruction.as<spirv::OpPhi>();
    const spirv::WordSpan pairs = phi.value_parent_pairs();
    for (size_t i = 0; i < pairs.size(); i += 2) {
      if (pairs[i + 1] == frame.block) out_.write(phi_variable(frame, phi), 0, regs(pairs[i]));
    }
  }
  return frame.labels.at(target);
}

void Decoder::lower_switch(spirv::OpSwitch instruction, Frame& frame) {
  const Value& selector = value(instruction.selector());
  const Number number = selector.number();
  for (const Case& one : cases_of(instruction, number.wide())) {
    const Reg literal = out_.constant(one.literal & number.mask(), number.wide());
    const Reg matches = out_.op(Fn::equal, selector[0], literal);
    const Label otherwise = out_.label();
    out_.branch(matches, edge(frame, one.target), otherwise);
    if (!out_.is_reached(otherwise)) return;
    out_.place(otherwise);
  }
  out_.jump(edge(frame, instruction.default_label()));
}

Reach Decoder::reach(Id of) const {
  const spirv::Scope scope{constant(of)};
  return scope == spirv::Scope::Invocation  ? Reach::invocation
         : scope == spirv::Scope::Subgroup  ? Reach::subgroup
         : scope == spirv::Scope::Workgroup ? Reach::workgroup
                                            : Reach::device;
}

Synchronization Decoder::synchronization(Id scope, Id semantics) {
  using enum spirv::MemorySemantics;
  const uint32_t bits = constant(semantics);
  const auto has = [&](spirv::MemorySemantics flag) { return (bits & spirv::word(flag)) != 0; };
  const bool both = has(AcquireRelease) || has(SequentiallyConsistent);
  return {.memory = reach(scope),
          .orders = {has(WorkgroupMemory), has(UniformMemory), has(ImageMemory)},
          .acquires = both || has(Acquire),
          .releases = both || has(Release)};
}

void Decoder::lower_barrier(Instruction instruction) {
  const uint32_t detail = spirv::word(code_.synchronizations.size());
  if (const auto fence = instruction.as<spirv::OpMemoryBarrier>()) {
    code_.synchronizations.push_back(synchronization(fence.memory(), fence.semantics()));
    return out_.step(Action::fence, {}, {}, detail);
  }
  const spirv::OpControlBarrier barrier{instruction};
  code_.synchronizations.push_back(synchronization(barrier.memory(), barrier.semantics()));
  code_.synchronizations.back().execution = reach(barrier.execution());
  const Label start = out_.label();
  out_.jump(start);
  out_.place(start);
  out_.step(Action::barrier, {}, {}, detail);
}

bool Decoder::lower_control(Instruction instruction, Frame& frame) {
  using enum spirv::Op;
  switch (instruction.op()) {
    case OpLabel:
    case OpLine:
    case OpNoLine:
    case OpNop:
    case OpLoopMerge:
    case OpSelectionMerge:
    case OpAssumeTrueKHR:
      break;
    case OpPhi:
      define(instruction, out_.read(phi_variable(frame, instruction), 0,
                                    type(instruction.result_type()).scalars));
      break;
    case OpFunctionCall:
      inline_call(spirv::OpFunctionCall{instruction});
      break;
    case OpBranch:
      out_.jump(edge(frame, instruction.operands().front()));
      break;
    case OpBranchConditional: {
      const spirv::OpBranchConditional branch{instruction};
      const Reg condition = value(branch.condition())[0];
      if (module_.name(branch.condition()) == spirv::kTexelInsideName) {
        out_.check(out_.negation(condition), Kind::out_of_bounds,
                   "stores a texel outside the texture, and WGSL drops it");
      }
      const Label if_true = edge(frame, branch.true_label());
      out_.branch(condition, if_true, edge(frame, branch.false_label()));
      break;
    }
    case OpSwitch:
      lower_switch(spirv::OpSwitch{instruction}, frame);
      break;
    case OpReturnValue:
      out_.write(frame.result, 0, regs(instruction.operands().front()));
      [[fallthrough]];
    case OpReturn:
      frame.end ? out_.jump(*frame.end) : out_.step(Action::leave, {}, {});
      break;
    case OpUnreachable:
      out_.check(out_.constant(1), Kind::undefined_operation,
                 "reaches code that is declared unreachable");
      out_.step(Action::leave, {}, {});
      break;
    case OpControlBarrier:
    case OpMemoryBarrier:
      lower_barrier(instruction);
      break;
    default:
      return false;
  }
  return true;
}

}  // namespace shadergen::tool::sanitize
