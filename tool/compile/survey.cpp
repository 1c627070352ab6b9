#include "compile/survey.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compile/instructions.hpp"

namespace shadergen::tool {
namespace {

bool is_marked(std::span<const uint32_t> loop_merge) {
  return (loop_merge[3] & static_cast<uint32_t>(spv::LoopControlMask::Unroll)) != 0;
}

}  // namespace

// A loop's test is the last instruction before its first conditional branch.
MarkedLoops marked_loops_in(const Words& module) {
  MarkedLoops found = MarkedLoops::none;
  std::set<uint32_t> constants;
  bool in_header = false;
  uint32_t bound = 0;
  for_each_instruction(module, [&](spv::Op op, std::span<const uint32_t> words) {
    if (op == spv::Op::OpConstant) constants.insert(words[2]);
    if (op == spv::Op::OpLoopMerge) {
      in_header = is_marked(words);
    } else if (op == spv::Op::OpBranchConditional && std::exchange(in_header, false)) {
      found = std::max(found, constants.contains(bound) ? MarkedLoops::literal_bounds
                                                        : MarkedLoops::computed_bounds);
    } else if (op != spv::Op::OpLine) {
      bound = words.back();
    }
  });
  return found;
}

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
    if (op == spv::Op::OpLoopMerge && !is_marked(words)) open_loops.insert(words[1]);
    if (op == spv::Op::OpLabel) open_loops.erase(words[1]);
    if (op == spv::Op::OpAccessChain && !open_loops.empty() && copies.contains(words[3])) {
      found |= !std::ranges::all_of(words.subspan(4),
                                    [&](uint32_t id) { return constants.contains(id); });
    }
  });
  return found;
}

}  // namespace shadergen::tool
