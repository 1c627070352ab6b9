#include "sanitize/machine/ordering.hpp"

#include <algorithm>

namespace shadergen::tool::sanitize {

ReleaseGraph::Node ReleaseGraph::add(Release release) {
  releases_.push_back(std::move(release));
  return spirv::word(releases_.size() - 1);
}

ReleaseGraph::Node ReleaseGraph::join(Node a, Node b) {
  const auto [older, newer] = std::minmax(a, b);
  // A lane that polls one place acquires the same node again and again.
  const std::array<Node, 2>& parents = releases_[newer].parents;
  const bool is_known = older == 0 || older == newer || older == parents[0] || older == parents[1];
  return is_known ? newer : add({.parents = {a, b}});
}

bool ReleaseGraph::covers(Node known, Record access, Record own_workgroup) {
  if (known != root_) {
    root_ = known;
    frontier_ = {known};
    seen_ = std::unordered_set<Node>{0, known};
    found_.clear();
  }
  const auto is_covered_by = [&](const Release& release) {
    const uint32_t lane = lane_of(access);
    const Record until = std::max({release.by_all, lane == release.lane ? release.by_lane : 0,
                                   release.by_each.empty() ? 0 : release.by_each[lane]});
    return access >= release.workgroup && access < until &&
           (access < release.to_device || release.workgroup == own_workgroup);
  };
  if (const auto after = found_.upper_bound(access); after != found_.begin()) {
    for (auto at = found_.lower_bound(std::prev(after)->first); at != after; ++at) {
      if (is_covered_by(releases_[at->second])) return true;
    }
  }
  while (!frontier_.empty()) {
    const Node node = frontier_.front();
    frontier_.pop_front();
    const Release& release = releases_[node];
    for (const Node parent : release.parents) {
      if (seen_.insert(parent).second) frontier_.push_back(parent);
    }
    if (release.workgroup != 0) found_.emplace(release.workgroup, node);
    if (is_covered_by(release)) return true;
  }
  return false;
}

Ordering::Ordering(const Code& code, uint32_t machine, ReleaseGraph& graph)
    : code_(code), graph_(graph), now_(Record{machine} << kMachineShift) {
  if (code.synchronizations.empty() && !code.releases) return;
  for (Clocks& times : clocks_) {
    for (LaneTimes* level : {&times.subgroup, &times.workgroup}) {
      level->released.resize(code.lanes());
      level->visible.resize(code.lanes());
    }
  }
}

void Ordering::tick() {
  if ((now_ + 2 * kTick) >> kMachineShift != now_ >> kMachineShift) {
    fail(Location{}, "the dispatch has more barriers and workgroups than the sanitizer can count");
  }
  now_ += kTick;
}

void Ordering::begin_workgroup() {
  tick();
  start_ = now_;
  for (Clocks& times : clocks_) {
    times.released = times.settled = times.to_device = start_;
    times.has_released = times.has_visible = false;
    if (!code_.releases) continue;
    times.observed.assign(code_.lanes(), 0);
    times.known.assign(code_.lanes(), 0);
  }
}

bool Ordering::happens_before(Record access, uint32_t lane, Storage storage) {
  if (by_barriers(access, lane, storage)) return true;
  const Node known = code_.releases ? clocks(storage).known[lane] : 0;
  return known != 0 && graph_.covers(known, access, start_);
}

void Ordering::fence(const LaneList& lanes, const Synchronization& how) {
  tick();
  for (size_t storage = 0; storage < kStorages; ++storage) {
    Clocks& times = clocks_[storage];
    if (!how.orders[storage] || how.memory == Reach::invocation) continue;
    if (how.acquires && code_.releases) {
      for (const uint16_t lane : lanes) {
        times.known[lane] = graph_.join(times.known[lane], std::exchange(times.observed[lane], 0));
      }
    }
    if (!how.releases) continue;
    if (how.memory == Reach::device) times.to_device = now_;
    if (how.memory >= Reach::workgroup && lanes.size() == code_.lanes()) {
      times.released = now_;
      continue;
    }
    times.has_released = true;
    for (const uint16_t lane : lanes) {
      times.subgroup.released[lane] = now_;
      if (how.memory >= Reach::workgroup) times.workgroup.released[lane] = now_;
    }
  }
}

// Within each aligned run of `span` lanes.
void Ordering::share_knowledge(const LaneList& lanes, uint32_t span) {
  for (Clocks& times : clocks_) {
    for (auto first = lanes.begin(); first != lanes.end();) {
      const auto last = std::lower_bound(first, lanes.end(), (*first / span + 1) * span);
      Node all = 0;
      Node previous = 0;
      for (auto at = first; at != last; ++at) {
        if (times.known[*at] != previous) all = graph_.join(all, previous = times.known[*at]);
      }
      for (; first != last; ++first) times.known[*first] = all;
    }
  }
}

// As in GLSL's `memoryBarrierBuffer(); barrier();`, a release before the barrier needs no acquire
// after it.
void Ordering::barrier(const LaneList& lanes, const Synchronization& how) {
  fence(lanes, how);
  if (how.execution == Reach::invocation) return;
  const bool is_whole = how.execution >= Reach::workgroup;
  for (Clocks& times : clocks_) {
    if (is_whole) times.settled = times.released;
    if (!times.has_released && times.released == times.settled) continue;
    times.has_visible = true;
    for (const uint16_t lane : lanes) {
      times.subgroup.visible[lane] = std::max(times.subgroup.released[lane], times.released);
      if (is_whole) times.workgroup.visible[lane] = times.workgroup.released[lane];
    }
    if (times.settled == now_) times.has_released = times.has_visible = false;
  }
  if (code_.releases) share_knowledge(lanes, is_whole ? kMaxLanes : code_.subgroup_size);
}

Ordering::Node Ordering::add_release(Clocks& times, uint32_t lane, Node earlier, bool now,
                                     Reach scope) {
  const Record own = now ? now_ : std::max(times.released, times.subgroup.released[lane]);
  // Under GLSL's older model, it is usual for one lane's fence to serve another's atomic.
  if (own <= start_ && !(code_.implicit_acquire && times.to_device > start_)) return earlier;
  ReleaseGraph::Release made{.workgroup = start_,
                             .by_all = times.settled,
                             .lane = lane,
                             .by_lane = own,
                             .to_device = now && scope == Reach::device ? now_ : times.to_device,
                             .parents = {earlier, times.known[lane]}};
  if (times.has_visible) {
    made.by_each = times.workgroup.visible;
    for (uint32_t other = 0; other < code_.lanes(); ++other) {
      if (!in_one_subgroup(other, lane)) continue;
      made.by_each[other] = std::max(made.by_each[other], times.subgroup.visible[other]);
    }
  }
  return graph_.add(std::move(made));
}

void Ordering::acquire(uint32_t lane, const void* place, const Synchronization& how) {
  const auto head = graph_.heads.find(place);
  for (size_t storage = 0; head != graph_.heads.end() && storage < kStorages; ++storage) {
    const bool at_once = code_.implicit_acquire || (how.acquires && how.orders[storage]);
    Node& gained = at_once ? clocks_[storage].known[lane] : clocks_[storage].observed[lane];
    gained = graph_.join(gained, head->second[storage]);
  }
}

void Ordering::release(uint32_t lane, const void* place, bool carries_on,
                       const Synchronization& how) {
  if (how.releases) tick();
  std::array<Node, kStorages>& head = graph_.heads[place];
  for (size_t storage = 0; storage < kStorages; ++storage) {
    head[storage] = add_release(clocks_[storage], lane, carries_on ? head[storage] : 0,
                                how.releases && how.orders[storage], how.memory);
  }
}

bool Ordering::is_released(Record access, const void* place, Storage storage) {
  const auto head = graph_.heads.find(place);
  const Node node = head != graph_.heads.end() ? head->second[static_cast<size_t>(storage)] : 0;
  return node != 0 && graph_.covers(node, access, 0);
}

}  // namespace shadergen::tool::sanitize
