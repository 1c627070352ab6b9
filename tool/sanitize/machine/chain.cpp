#include <algorithm>

#include "sanitize/machine/machine.hpp"

// What a chained kernel owes the dispatches on either side of it; see docs/chaining.md.
namespace shadergen::tool::sanitize {
namespace {

// A lane's first reads find the counter one short, so that only a loop gets past them.
constexpr uint32_t kEarlyPolls = 4;
// After so many more that change nothing, the loop is taken to be endless.
constexpr uint32_t kMostRepeats = 64;

}  // namespace

bool Machine::is_counter(const Step& step, const Batch& batch) const {
  return code_.accesses[step.detail].space == Space::address &&
         views_[batch.view].address + batch.offsets.front() == launch_.chain->counter;
}

// Itself, or through a barrier after another lane's wait.
bool Machine::is_past_wait(uint32_t lane) {
  bool& known = chain_.lanes[lane].is_past_wait;
  known = known || std::ranges::any_of(chain_.waits, [&](Record wait) {
            return ordering_.by_barriers(wait, lane, Storage::buffer);
          });
  return known;
}

void Machine::report_incoherent(const Step& step, const Batch& batch) {
  const View& view = views_[batch.view];
  // Only what the dispatch writes has a shadow.
  const bool may_be_weights = view.shadow == nullptr;
  const Kind kind = may_be_weights ? Kind::incoherent_read : Kind::broken_chain;
  report_access(step, batch.lanes.front(), kind, [&] {
    return fmt::format(
        "in {}, with no coherence; put queuefamilycoherent on the block's member, under `#pragma "
        "use_vulkan_memory_model`{}",
        memory_text(view),
        may_be_weights ? ", or for weights `// sanitize: allow incoherent read` on this line" : "");
  });
}

// For a load, a store, or an atomic on anything but the counter.
void Machine::follow_chain(const Step& step, const Batch& batch, std::span<const uint16_t> lanes) {
  const Access& access = code_.accesses[step.detail];
  if (access.space != Space::address) return;
  chain_.spin.reset();
  const auto broken = [&](uint32_t lane, std::string_view why) {
    report_access(step, lane, Kind::broken_chain,
                  [&] { return fmt::format("in {}, {}", memory_text(views_[batch.view]), why); });
  };
  if (is_counter(step, batch)) return broken(lanes.front(), "which only atomics may touch");
  if (!access.coherent) return report_incoherent(step, batch);
  if (chain_.signal) return broken(lanes.front(), "after its workgroup has added to chain_counter");
  for (const uint16_t lane : lanes) {
    if (!is_past_wait(lane)) {
      return broken(lane, chain_.waits.empty()
                              ? "before its workgroup has waited for chain_counter to reach "
                                "chain_count"
                              : "with no barrier on buffers between the wait and it");
    }
    chain_.lanes[lane].latest = ordering_.now() | Record{lane} << kAccessorBits | access.accessor;
  }
}

// After one lane's atomic, with the word that it found and the one that it left.
void Machine::chained_atomic(const Step& step, const Batch& one, uint32_t before, uint32_t after) {
  if (!is_counter(step, one)) return follow_chain(step, one, one.lanes);
  const Access& access = code_.accesses[step.detail];
  const uint32_t lane = one.lanes.front();
  const bool adds =
      access.update == Update::combine && access.operation == operation_number(Fn::add, false);
  const char* const fault = access.size != sizeof before ? "but chain_counter has 32 bits"
                            : !access.coherent ? "with a scope narrower than the queue family"
                            : after != before && !adds ? "but may only add to chain_counter"
                                                       : nullptr;
  if (fault != nullptr) report_access(step, lane, Kind::broken_chain, [&] { return fault; });
  if (after != before) {
    signal(step, lane, views_[one.view].data + one.offsets.front(), after - before);
  } else if (step.results != 0) {
    poll_counter(step, lane, before);
  }
}

void Machine::poll_counter(const Step& step, uint32_t lane, uint32_t value) {
  const uint32_t count = launch_.chain->count;
  ChainProgress::Lane& progress = chain_.lanes[lane];
  const bool is_early = !is_past_wait(lane) && ++progress.polls <= kEarlyPolls;
  const uint32_t seen = is_early ? count - 1 : value + Chain::kEarlierWorkgroups;
  result(step).set(lane, seen);
  follow_spin(step, lane, seen);
  if (seen < count || progress.is_past_wait) return;
  progress.is_past_wait = true;
  chain_.waits.push_back(ordering_.now() | Record{lane} << kAccessorBits);
}

void Machine::spin_moves(const Register& value) {
  ChainProgress::Spin& spin = *chain_.spin;
  if (std::ranges::binary_search(active_.lanes, spin.lane)) {
    spin.round = combine(spin.round, {.low = value[spin.lane]});
  }
}

// A loop whose rounds are all the same lasts for as long as the counter stands still. One whose
// rounds differ may give up, after more of them than could be run here.
void Machine::follow_spin(const Step& step, uint32_t lane, uint32_t seen) {
  if (!chain_.spin) chain_.spin = {.lane = lane};
  ChainProgress::Spin& spin = *chain_.spin;
  if (spin.lane != lane) return;
  spin.repeats = spin.seen == seen && spin.round == spin.last_round ? spin.repeats + 1 : 0;
  spin.seen = seen;
  spin.last_round = std::exchange(spin.round, {});
  if (chain_.lanes[lane].polls == kEarlyPolls && spin.repeats == 0) {
    report_access(step, lane, Kind::broken_chain,
                  [] { return "in a loop that counts its tries, and so may give up too soon"; });
  }
  if (spin.repeats > kMostRepeats) iterations_ = launch_.options.max_steps;
}

void Machine::signal(const Step& step, uint32_t lane, const void* counter, uint32_t added) {
  const auto broken = [&](const std::string& what, std::optional<Remark> note = {}) {
    report(Kind::broken_chain, step.site, {}, [&](Finding& finding) {
      finding.text = fmt::format("{} adds {}", who(lane), what);
      if (note) finding.notes.push_back(*note);
    });
  };
  if (const std::optional<uint32_t> earlier = std::exchange(chain_.signal, step.site)) {
    return broken("to chain_counter, which its workgroup has already done",
                  Remark{code_.sites[*earlier], "it did so here"});
  }
  if (added != 1) return broken(fmt::format("{} to chain_counter, and not 1", added));
  // The count would pass that of the earlier dispatches while one of them is still running.
  if (!is_past_wait(lane)) return broken("to chain_counter before it has waited for chain_count");
  for (const ChainProgress::Lane& other : chain_.lanes) {
    if (other.latest == 0 || ordering_.is_released(other.latest, counter, Storage::buffer))
      continue;
    const Accessor& theirs = code_.accessors[accessor_of(other.latest)];
    return broken(ordering_.by_barriers(other.latest, lane, Storage::buffer)
                      ? "to chain_counter with no release of buffers to the queue family"
                      : "to chain_counter with no barrier on buffers after the others' accesses",
                  Remark{code_.sites[theirs.site],
                         fmt::format("{} {} a buffer here", who(lane_of(other.latest)),
                                     verb_of(theirs.use))});
  }
}

void Machine::end_chained_workgroup() {
  if (chain_.signal || !first_to_leave_) return;
  const auto [lane, site] = *first_to_leave_;
  report(Kind::broken_chain, site, {}, [&, first = lane](Finding& finding) {
    finding.text = fmt::format(
        "{} returns, and its workgroup never adds to chain_counter, so the next dispatch would "
        "wait for ever",
        who(first));
  });
}

}  // namespace shadergen::tool::sanitize
