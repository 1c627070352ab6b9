#include <algorithm>

#include "sanitize/machine/machine.hpp"

// What a chained kernel owes the dispatches on either side of it; see docs/chaining.md.
namespace shadergen::tool::sanitize {
namespace {

// A lane's first reads find the counter one short, so that only a loop gets past them.
constexpr uint32_t kEarlyPolls = 4;

}  // namespace

// Itself, or through a barrier after another lane's wait.
bool Machine::has_waited(uint32_t lane) {
  bool& known = chain_.lanes[lane].has_waited;
  known = known || std::ranges::any_of(chain_.waits, [&](Record wait) {
            return ordering_.by_barriers(wait, lane, Storage::buffer);
          });
  return known;
}

// For a load, a store, or an atomic on anything but the counter.
void Machine::follow_chain(const Step& step, std::span<const uint16_t> lanes) {
  const Access& access = code_.accesses[step.detail];
  if (access.space != Space::address) return;
  const auto broken = [&](uint32_t lane, std::string_view why) {
    report_access(step, lane, Kind::broken_chain, [&] { return std::string(why); });
  };
  if (!access.coherent && is_write(code_.accessors[access.accessor].use)) {
    return broken(lanes.front(),
                  "which is not queuefamilycoherent, so the next dispatch may not see it");
  }
  if (!access.coherent) {
    return report_access(step, lanes.front(), Kind::incoherent_read, [] {
      return "which is not queuefamilycoherent; if no dispatch of the chain writes it, add "
             "`// sanitize: allow incoherent read`";
    });
  }
  if (chain_.signal) return broken(lanes.front(), "after its workgroup has added to chain_counter");
  for (const uint16_t lane : lanes) {
    if (!has_waited(lane)) {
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
  const View& view = views_[one.view];
  const Access& access = code_.accesses[step.detail];
  const bool is_counter =
      access.space == Space::address && view.address + one.offsets[0] == launch_.chain->counter;
  if (!is_counter) return follow_chain(step, one.lanes);
  if (!access.coherent) {
    report_access(step, one.lanes[0], Kind::broken_chain,
                  [] { return "with a scope that is narrower than the queue family"; });
  }
  if (after != before) {
    signal(step, one.lanes[0], view.data + one.offsets[0], after - before);
  } else if (step.results != 0) {
    poll_counter(step, one.lanes[0], before);
  }
}

void Machine::poll_counter(const Step& step, uint32_t lane, uint32_t value) {
  const uint32_t count = launch_.chain->count;
  ChainProgress::Lane& progress = chain_.lanes[lane];
  const bool is_early = !has_waited(lane) && progress.polls++ < kEarlyPolls;
  const uint32_t seen = is_early ? count - 1 : value + 1;
  result(step).set(lane, seen);
  if (seen < count || progress.has_waited) return;
  progress.has_waited = true;
  chain_.waits.push_back(ordering_.now() | Record{lane} << kAccessorBits);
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
  if (!has_waited(lane)) return broken("to chain_counter before it has waited for chain_count");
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
