#include <algorithm>

#include "sanitize/machine/machine.hpp"

// A branch on an undefined value is no use of it if both ways only compute, and then meet. It is a
// select, as glslang writes `c ? a : b`, and what either way sets becomes undefined.
namespace shadergen::tool::sanitize {
namespace {

// Whether another lane, or the host, can tell that it ran.
bool is_observable(Action action) {
  using enum Action;
  constexpr Action kObservable[] = {shuffle, reduce,      multiply_add,   store, atomic,
                                    leave,   image_write, whole_subgroup, fence, barrier};
  return std::ranges::find(kObservable, action) != std::end(kObservable);
}

std::optional<Selection> find_selection(const Code& code, uint32_t header) {
  Selection found;
  std::set<uint32_t> reached;
  for (uint32_t at = header;; at = reached.extract(reached.begin()).value()) {
    if (at != header && reached.empty()) {
      found.merge = at;
      return found;
    }
    const Block& block = code.blocks[at];
    for (uint32_t i = block.first_step; at != header && i <= block.last_step; ++i) {
      const Step& step = code.steps[i];
      if (is_observable(step.action)) return std::nullopt;
      if (step.action == Action::move || step.action == Action::assign) {
        found.variables.insert(code.results(step).begin(), code.results(step).end());
      } else if (step.action == Action::store_local) {
        const Variable& array = code.variables[code.accesses[step.detail].object];
        for (Reg k = 0; k < array.type->scalars; ++k) found.variables.insert(array.first + k);
      }
    }
    if (std::ranges::min(block.next) <= at) return std::nullopt;
    reached.insert(block.next.begin(), block.next.end());
  }
}

}  // namespace

void Machine::branch_on_undefined(const Step& step, const Register& condition) {
  const auto [entry, is_new] = selections_.try_emplace(block_);
  if (is_new) entry->second = find_selection(code_, block_);
  if (!entry->second) return report_uses(step, condition, "decides a branch");
  for (const uint16_t lane : active_.lanes) {
    const Undefined cause = condition.undefined(lane);
    if (cause.bits != 0) doubts_.push_back({&*entry->second, lane, cause});
  }
}

void Machine::end_selections() {
  std::erase_if(doubts_, [&](const Doubt& doubt) {
    if (doubt.selection->merge != block_) return false;
    for (const Reg variable : doubt.selection->variables) {
      const RegisterInfo& info = code_.register_info[variable];
      if (block_ < info.first_block || block_ > info.last_block) continue;
      Undefined undefined = doubt.cause;
      undefined.bits = regs_[variable].all_bits();
      regs_.mark(regs_[variable], doubt.lane, undefined);
    }
    return true;
  });
}

}  // namespace shadergen::tool::sanitize
