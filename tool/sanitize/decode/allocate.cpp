#include <algorithm>
#include <bit>
#include <ranges>

#include "sanitize/decode/draft.hpp"

namespace shadergen::tool::sanitize {
namespace {

class Allocator {
 public:
  Allocator(Draft draft, Code& code)
      : code_(code), registers_(std::move(draft.registers)), blocks_(std::move(draft.blocks)) {}

  void run() {
    join_blocks();
    split_assignments();
    keep_across_blocks();
    number_units();
    find_live_units();
    drop_dead_steps();
    drop_copies();
    mark_last_uses();
    number_registers();
  }

 private:
  using Role = Draft::Role;
  using UnitSet = std::vector<uint64_t>;
  static constexpr uint32_t kNone = UINT32_MAX;

  std::span<Reg> results(const Step& step) {
    return {code_.registers.data() + step.first, step.results};
  }
  std::span<Reg> operands(const Step& step) {
    return {code_.registers.data() + step.first + step.results, step.operands};
  }
  bool is(Reg reg, Role role) const { return registers_[reg].role == role; }
  bool is_indexed(Reg reg) const {
    return is(reg, Role::variable) && code_.variables[registers_[reg].variable].indexed;
  }

  // A move, or with no source an assignment of the undefined value.
  Step set(Reg target, Reg source, const Step& like) {
    const Step step{.action = source != 0 ? Action::move : Action::assign,
                    .results = 1,
                    .operands = source != 0 ? 1U : 0U,
                    .first = spirv::word(code_.registers.size()),
                    .detail = like.detail,
                    .site = like.site};
    code_.registers.insert(code_.registers.end(), {target, source});
    return step;
  }

  // A barrier stays at the start of a block, where lanes can wait for others.
  void join_blocks() {
    std::vector<uint32_t> entries(blocks_.size());
    for (const Draft::Block& block : blocks_) {
      for (const uint32_t next : block.successors()) ++entries[next];
    }
    std::vector<Draft::Block> joined;
    std::vector<uint32_t> numbers(blocks_.size());
    for (uint32_t i = 0; i < blocks_.size(); ++i) {
      Draft::Block& block = blocks_[i];
      if (i != 0 && entries[i] == 1 && joined.back().steps.back().action == Action::jump &&
          joined.back().next[0] == i && block.steps.front().action != Action::barrier) {
        std::vector<Step>& steps = joined.back().steps;
        steps.pop_back();
        steps.insert(steps.end(), block.steps.begin(), block.steps.end());
        joined.back().next = block.next;
      } else {
        joined.push_back(std::move(block));
      }
      numbers[i] = spirv::word(joined.size() - 1);
    }
    for (Draft::Block& block : joined)
      block.next = {numbers[block.next[0]], numbers[block.next[1]]};
    blocks_ = std::move(joined);
  }

  void split_assignments() {
    for (Draft::Block& block : blocks_) {
      for (const Step& step : std::exchange(block.steps, {})) {
        if (step.action != Action::assign || code_.variables[step.detail].indexed) {
          block.steps.push_back(step);
          continue;
        }
        for (uint32_t i = 0; i < step.results; ++i) {
          const Reg source = step.operands != 0 ? operands(step)[i] : 0;
          block.steps.push_back(set(results(step)[i], source, step));
        }
      }
    }
  }

  // A result that another block uses goes into a variable, so that all temporaries are local.
  void keep_across_blocks() {
    std::vector<uint32_t> home(registers_.size(), kNone);
    Regs kept(registers_.size());
    for (uint32_t i = 0; i < blocks_.size(); ++i) {
      for (const Step& step : blocks_[i].steps) {
        for (const Reg reg : results(step)) home[reg] = i;
        for (const Reg reg : operands(step)) {
          if (reg == 0 || !is(reg, Role::temporary) || home[reg] == i || kept[reg] != 0) continue;
          kept[reg] = spirv::word(registers_.size());
          registers_.push_back({.role = Role::variable, .wide = registers_[reg].wide});
        }
      }
    }
    for (Draft::Block& block : blocks_) {
      for (const Step& step : std::exchange(block.steps, {})) {
        for (Reg& reg : operands(step)) reg = kept[reg] != 0 ? kept[reg] : reg;
        block.steps.push_back(step);
        for (uint32_t i = 0; i < step.results; ++i) {
          const Reg reg = results(step)[i];
          if (kept[reg] != 0) block.steps.push_back(set(kept[reg], reg, step));
        }
      }
    }
  }

  // Liveness is found for units: a whole variable if it is indexed, and otherwise each scalar.
  void number_units() {
    unit_.assign(registers_.size(), kNone);
    for (Reg reg = 1; reg < registers_.size(); ++reg) {
      if (!is(reg, Role::variable)) continue;
      const Reg first = is_indexed(reg) ? code_.variables[registers_[reg].variable].first : reg;
      unit_[reg] = first == reg ? units_++ : unit_[first];
    }
    live_in_.assign(blocks_.size(), UnitSet(units_ / 64 + 1));
    live_temporaries_.resize(registers_.size());
  }

  bool is_live(Reg reg) const {
    const uint32_t unit = unit_[reg];
    return unit == kNone ? live_temporaries_[reg] : (live_[unit / 64] >> unit % 64 & 1) != 0;
  }
  void set_live(Reg reg, bool live) {
    if (const uint32_t unit = unit_[reg]; unit != kNone) {
      const uint64_t bit = uint64_t{1} << unit % 64;
      live_[unit / 64] = live ? live_[unit / 64] | bit : live_[unit / 64] & ~bit;
    } else {
      live_temporaries_[reg] = live;
    }
  }
  Reg local_of(const Step& step) const {
    return code_.variables[code_.accesses[step.detail].object].first;
  }

  void start_from_end(const Draft::Block& block) {
    live_.assign(units_ / 64 + 1, 0);
    for (const uint32_t next : block.successors()) {
      for (size_t i = 0; i < live_.size(); ++i) live_[i] |= live_in_[next][i];
    }
  }

  // Takes `live_` back over a step, and says whether the step is needed.
  bool step_back(const Step& step) {
    const bool needed = has_effect(step.action) ||
                        std::ranges::any_of(results(step), [&](Reg reg) { return is_live(reg); });
    if (!needed) return false;
    for (const Reg reg : results(step)) {
      if (step.action != Action::move || !is_indexed(reg)) set_live(reg, false);
    }
    for (const Reg reg : operands(step)) set_live(reg, true);
    if (step.action == Action::load_local) set_live(local_of(step), true);
    return true;
  }

  void find_live_units() {
    for (bool changed = true; std::exchange(changed, false);) {
      for (size_t i = blocks_.size(); i-- > 0;) {
        start_from_end(blocks_[i]);
        for (const Step& step : std::views::reverse(blocks_[i].steps)) step_back(step);
        changed = changed || live_ != live_in_[i];
        live_in_[i] = live_;
      }
    }
  }

  void drop_dead_steps() {
    may_be_unset_.resize(registers_.size());
    for (Draft::Block& block : blocks_) {
      start_from_end(block);
      std::vector<Step> needed;
      for (Step step : std::views::reverse(block.steps)) {
        if (step.action == Action::atomic && step.results != 0 && !is_live(results(step)[0])) {
          step.first += std::exchange(step.results, 0);
        }
        if (!step_back(step)) continue;
        needed.push_back(step);
        if (step.action == Action::assign && step.operands == 0) {
          for (const Reg reg : results(step)) may_be_unset_[reg] = true;
        }
      }
      block.steps.assign(needed.rbegin(), needed.rend());
    }
  }

  // A variable stands for a copy of itself until it is written. One that may be unset keeps its
  // reads, since they are what a finding points at.
  void drop_copies() {
    std::vector<size_t> last_use(registers_.size());
    std::vector<size_t> next_write(registers_.size(), SIZE_MAX);
    Regs original(registers_.size());
    size_t position = SIZE_MAX;
    for (Draft::Block& block : std::views::reverse(blocks_)) {
      for (const Step& step : std::views::reverse(block.steps)) {
        --position;
        for (const Reg reg : results(step)) next_write[reg] = position;
        for (const Reg reg : operands(step)) last_use[reg] = std::max(last_use[reg], position);
        if (step.action != Action::read) continue;
        const Reg copy = results(step)[0];
        const Reg variable = operands(step)[0];
        if (!is_indexed(variable) && !may_be_unset_[variable] &&
            last_use[copy] <= next_write[variable]) {
          original[copy] = variable;
        }
      }
      for (const Step& step : block.steps) {
        for (Reg& reg : operands(step)) reg = original[reg] != 0 ? original[reg] : reg;
      }
      std::erase_if(block.steps, [&](const Step& step) {
        if (step.action == Action::move) return results(step)[0] == operands(step)[0];
        return step.action == Action::read && original[results(step)[0]] != 0;
      });
    }
  }

  void mark_last_uses() {
    for (Draft::Block& block : blocks_) {
      start_from_end(block);
      for (Step& step : std::views::reverse(block.steps)) {
        if (step.operands != 0) {
          const Reg first = operands(step)[0];
          step.consumes = (is(first, Role::temporary) || is(first, Role::variable)) &&
                          !is_indexed(first) && !is_live(first);
        }
        step_back(step);
      }
    }
  }

  Reg add_register(Reg drafted) {
    const Draft::Register& reg = registers_[drafted];
    code_.register_info.push_back({.value = reg.value,
                                   .variable = reg.variable,
                                   .scalar = drafted - code_.variables[reg.variable].first,
                                   .wide = reg.wide});
    return numbers_[drafted] = spirv::word(code_.register_info.size() - 1);
  }

  Reg number_of(Reg drafted) {
    if (drafted == 0 || numbers_[drafted] != 0) return numbers_[drafted];
    if (is(drafted, Role::temporary)) {
      Regs& spare = spare_[registers_[drafted].wide ? 1 : 0];
      if (spare.empty()) return add_register(drafted);
      numbers_[drafted] = spare.back();
      spare.pop_back();
      return numbers_[drafted];
    }
    if (!is_indexed(drafted)) return add_register(drafted);
    const Variable& variable = code_.variables[registers_[drafted].variable];
    for (Reg i = 0; i < variable.type->scalars; ++i) add_register(variable.first + i);
    return numbers_[drafted];
  }

  // A step's results never share a register with its operands.
  void number_step(Step step, std::vector<uint32_t>& uses, Regs& numbered) {
    const std::span<const Reg> all(code_.registers.data() + step.first,
                                   step.results + step.operands);
    if (step.action == Action::load_local || step.action == Action::store_local) {
      number_of(local_of(step));
    }
    step.first = spirv::word(numbered.size());
    for (const Reg reg : all) numbered.push_back(number_of(reg));
    for (size_t i = 0; i < all.size(); ++i) {
      const Reg reg = all[i];
      if (i >= step.results) --uses[reg];
      if (uses[reg] == 0 && is(reg, Role::temporary)) {
        spare_[registers_[reg].wide ? 1 : 0].push_back(numbers_[reg]);
      }
    }
    code_.steps.push_back(step);
  }

  void number_registers() {
    std::vector<uint32_t> uses(registers_.size());
    for (const Draft::Block& block : blocks_) {
      for (const Step& step : block.steps) {
        for (const Reg reg : operands(step)) ++uses[reg];
      }
    }
    numbers_.resize(registers_.size());
    for (Reg reg = 0; reg < kFirstFreeRegister; ++reg) add_register(reg);
    Regs numbered;
    for (const Draft::Block& block : blocks_) {
      const uint32_t first = spirv::word(code_.steps.size());
      for (const Step& step : block.steps) number_step(step, uses, numbered);
      code_.blocks.push_back({first, spirv::word(code_.steps.size() - 1), block.next});
    }
    code_.registers = std::move(numbered);
    for (Variable& variable : code_.variables) variable.first = numbers_[variable.first];
    record_live_ranges();
  }

  void record_live_ranges() {
    std::vector<std::pair<uint32_t, uint32_t>> ranges(units_, {kNone, 0});
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      for (size_t word = 0; word < live_in_[block].size(); ++word) {
        for (uint64_t bits = live_in_[block][word]; bits != 0; bits &= bits - 1) {
          auto& range = ranges[word * 64 + std::countr_zero(bits)];
          range = {std::min(range.first, block), block};
        }
      }
    }
    for (Reg reg = 1; reg < registers_.size(); ++reg) {
      if (unit_[reg] == kNone || numbers_[reg] == 0) continue;
      RegisterInfo& info = code_.register_info[numbers_[reg]];
      std::tie(info.first_block, info.last_block) = ranges[unit_[reg]];
    }
  }

  Code& code_;
  std::vector<Draft::Register> registers_;
  std::vector<Draft::Block> blocks_;
  std::vector<uint32_t> unit_;  // by register
  uint32_t units_ = 0;
  std::vector<UnitSet> live_in_;  // by block
  UnitSet live_;
  std::vector<bool> live_temporaries_;
  std::vector<bool> may_be_unset_;
  Regs numbers_;
  std::array<Regs, 2> spare_;  // narrow and wide
};

}  // namespace

void allocate(Draft draft, Code& code) { Allocator(std::move(draft), code).run(); }

}  // namespace shadergen::tool::sanitize
