#include <algorithm>
#include <numeric>

#include "sanitize/machine/machine.hpp"

namespace shadergen::tool::sanitize {

Machine::Machine(Launch& launch, uint32_t number)
    : launch_(launch),
      code_(launch.code),
      number_(number),
      regs_(code_),
      ordering_(code_, number, launch.is_parallel ? own_releases_ : launch.releases),
      views_(launch.views()),
      all_lanes_(code_.lanes()),
      waiting_(code_.blocks.size()),
      changes_(launch.is_parallel ? own_changes_ : launch.atomic_changes),
      offsets_(code_.lanes() + 1) {
  std::iota(all_lanes_.begin(), all_lanes_.end(), 0);
  no_view_ = last_addressed_ = spirv::word(views_.size());
  views_.push_back({.robust = true});
  for (uint32_t axis = 0; axis < 3; ++axis) {
    regs_[kGroupCountRegister + axis].set_all(launch.dispatch.groups[axis]);
  }
  for (size_t i = 0; i < code_.resources.size(); ++i) {
    const Resource& resource = code_.resources[i];
    if (resource.storage != Storage::shared || !resource.used) continue;
    SharedMemory& memory = shared_.emplace_back();
    memory.bytes.resize(resource.bytes);
    memory.flags.resize(resource.bytes);
    memory.shadow.emplace(Shadow::Settings{resource.bytes, resource.granule, Storage::shared});
    if (resource.zeroed) memory.initial_flag = kDefinedByte;
    views_[i] = {.data = memory.bytes.data(),
                 .size = resource.bytes,
                 .flags = memory.flags.data(),
                 .shadow = &*memory.shadow,
                 .origins = &memory.origins,
                 .name = resource.name};
  }
}

void Machine::start(uint64_t ordinal) {
  ordinal_ = ordinal;
  const Triple id = launch_.grid[ordinal];
  for (uint32_t axis = 0; axis < 3; ++axis) regs_[kGroupRegister + axis].set_all(id[axis]);
  for (SharedMemory& memory : shared_) {
    std::ranges::fill(memory.bytes, std::byte{});
    std::ranges::fill(memory.flags, memory.initial_flag);
  }
  if (launch_.is_parallel && code_.releases) own_releases_ = {};
  ordering_.begin_workgroup();
  if (!launch_.is_parallel) launch_.history[number_].emplace_back(ordering_.now(), ordinal);
  iterations_ = idle_iterations_ = 0;
  has_polled_ = has_waited_ = false;
  first_to_leave_.reset();
  if (launch_.chain) chain_ = {std::vector<ChainProgress::Lane>(code_.lanes())};
  pending_ = {{}};
  waiting_[0] = all_lanes_;
}

void Machine::execute(const Step& step) {
  switch (step.action) {
      // clang-format off
    case Action::compute: return compute(step);
    case Action::poison: return poison(step);
    case Action::move: return move(step);
    case Action::read: return read_variable(step, result(step), operand(step, 0));
    case Action::assign: return assign(step);
    case Action::load_local: return load_local(step);
    case Action::array_length: return array_length(step);
    case Action::shuffle: return shuffle(step);
    case Action::reduce: return reduce(step);
    case Action::multiply_add: return multiply_add(step);
    case Action::image_size: return image_size(step);
    case Action::store_local: return store_local(step);
    case Action::check: return check(step);
    case Action::descriptor: return descriptor(step);
    case Action::load: return load(step);
    case Action::store: return store(step);
    case Action::atomic: return atomic(step);
    case Action::image_read: return image_read(step);
    case Action::image_write: return image_write(step);
    case Action::image_texel: return image_texel(step);
    case Action::image_sample: return image_sample(step);
    case Action::whole_subgroup: return whole_subgroup(step);
    case Action::fence: return ordering_.fence(active_.lanes, code_.synchronizations[step.detail]);
    case Action::barrier: return barrier(step);
    case Action::jump: case Action::branch: case Action::leave: return;
      // clang-format on
  }
}

void Machine::activate() {
  active_.begin = active_.lanes.front() / kChunk * kChunk;
  active_.end = (active_.lanes.back() / kChunk + 1) * kChunk;
}

// Takes the contents of `lanes`.
void Machine::defer(uint32_t block, LaneList& lanes, uint32_t site, Wait wait) {
  const auto at = std::ranges::lower_bound(pending_, block, std::greater{}, &Pending::block);
  LaneList& there = waiting_[block];
  if (at == pending_.end() || at->block != block) {
    pending_.insert(at, {block, site, wait});
    there.swap(lanes);
    return;
  }
  at->wait = wait;
  if (there.size() + lanes.size() == all_lanes_.size()) {
    there = all_lanes_;
  } else {
    merged_lanes_.resize(there.size() + lanes.size());
    std::ranges::merge(there, lanes, merged_lanes_.begin());
    there.swap(merged_lanes_);
  }
}

// False if no lanes can go on, as they have all left or some are polling.
bool Machine::take_next() {
  if (pending_.empty()) return false;
  auto next = pending_.rbegin();
  if (has_waited_) {
    const auto first = [&](Wait wait) {
      return std::ranges::find(pending_.rbegin(), pending_.rend(), wait, &Pending::wait);
    };
    next = first(Wait::change);
    if (next == pending_.rend() || changes_ == changes_seen_) {
      const bool any_polls = next != pending_.rend();
      next = first(Wait::turn);
      if (next == pending_.rend() && any_polls) return false;
      if (next == pending_.rend()) next = pending_.rbegin();
    } else {
      for (Pending& one : pending_) one.wait = one.wait == Wait::change ? Wait::turn : one.wait;
      next = first(Wait::turn);
    }
  }
  block_ = next->block;
  pending_.erase(std::next(next).base());
  active_.lanes.swap(waiting_[block_]);
  activate();
  return true;
}

bool Machine::is_needed_elsewhere(Reg variable) const {
  if (pending_.empty()) return false;
  const RegisterInfo& info = code_.register_info[variable];
  return std::ranges::any_of(pending_, [&](const Pending& one) {
    return one.block >= info.first_block && one.block <= info.last_block;
  });
}

// Where the active lanes go, after those that go to a later block have been left to wait.
uint32_t Machine::branch(const Step& step, const Block& block) {
  if (step.action == Action::jump) return block.next[0];
  const Register& condition = operand(step, 0);
  if (condition.taint != Taint::none) branch_on_undefined(step, condition);
  if (condition.uniform) return block.next[condition.value != 0 ? 0 : 1];
  const uint32_t* holds = condition.as<uint32_t>();
  LaneList& lanes = active_.lanes;
  size_t taken = 0;
  for (const uint16_t lane : lanes) taken += holds[lane];
  if (taken == 0 || taken == lanes.size()) return block.next[taken != 0 ? 0 : 1];

  const uint32_t stays = block.next[0] < block.next[1] ? 1 : 0;
  other_lanes_.resize(lanes.size());
  size_t kept = 0;
  for (size_t i = 0; i < lanes.size(); ++i) {
    const uint16_t lane = lanes[i];
    other_lanes_[i - kept] = lanes[kept] = lane;
    kept += holds[lane] == stays ? 1 : 0;
  }
  other_lanes_.resize(lanes.size() - kept);
  lanes.resize(kept);
  activate();
  defer(block.next[stays], other_lanes_, step.site);
  idle_iterations_ = 0;
  return block.next[1 - stays];
}

// Whether the loop has long read atomics that nothing changes.
bool Machine::is_idle() {
  constexpr uint32_t kPatience = 256;
  if (!std::exchange(has_polled_, false)) return false;
  if (changes_ != changes_seen_) {
    for (Pending& one : pending_) one.wait = one.wait == Wait::change ? Wait::turn : one.wait;
    changes_seen_ = changes_;
    idle_iterations_ = 0;
  }
  return ++idle_iterations_ % kPatience == 0;
}

// Once some lanes have had to wait in a loop, the others can reach a barrier before them.
bool Machine::waits_for_others(const Step& first) {
  return first.action == Action::barrier && active_.lanes.size() != all_lanes_.size() &&
         code_.synchronizations[first.detail].execution >= Reach::workgroup &&
         std::ranges::any_of(pending_, [](const Pending& one) { return one.wait != Wait::others; });
}

void Machine::barrier(const Step& step) {
  const Synchronization& how = code_.synchronizations[step.detail];
  const bool is_whole = how.execution >= Reach::workgroup;
  if (is_whole && active_.lanes.size() != all_lanes_.size()) report_divergence(step);
  // A divergent barrier still orders all, or races would follow that are only its effects.
  ordering_.barrier(is_whole ? all_lanes_ : active_.lanes, how);
}

Machine::Status Machine::resume() {
  for (Pending& one : pending_) one.wait = Wait::turn;
  const bool traces = launch_.options.trace_non_finite;
  for (bool running = take_next(); running;) {
    const Block& block = code_.blocks[block_];
    const Step* step = &code_.steps[block.first_step];
    const Step& last = code_.steps[block.last_step];
    if (!doubts_.empty()) end_selections();
    if (has_waited_ && waits_for_others(*step)) {
      defer(block_, active_.lanes, step->site, Wait::others);
      running = take_next();
      continue;
    }
    for (; step != &last; ++step) {
      execute(*step);
      if (traces && !first_non_finite) trace(*step);
    }
    if (last.action == Action::leave) {
      if (!first_to_leave_) first_to_leave_ = {active_.lanes.front(), last.site};
      running = take_next();
      continue;
    }
    const uint32_t next = branch(last, block);
    Wait wait = Wait::turn;
    if (next <= block_) {
      if (ordinal_ >= launch_.limit.load(std::memory_order_relaxed)) return Status::stopped;
      if (++iterations_ > launch_.options.max_steps) {
        report_endless(last);
        return Status::stopped;
      }
      if (code_.polls && is_idle()) {
        wait = Wait::change;
        has_waited_ = true;
      }
    }
    if (!has_waited_ && (pending_.empty() || next < pending_.back().block)) {
      block_ = next;
    } else {
      defer(next, active_.lanes, last.site, wait);
      running = take_next();
    }
  }
  if (!pending_.empty()) return Status::waiting;
  if (launch_.chain) end_chained_workgroup();
  return Status::finished;
}

}  // namespace shadergen::tool::sanitize
