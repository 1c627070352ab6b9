#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "sanitize/machine/registers.hpp"

// Happens-before, as Vulkan's memory model has it.
namespace shadergen::tool::sanitize {

// An access: from the top, a machine's number, its clock, the lane and the accessor. 0 is none.
// The clock ticks at each release and each new workgroup, so records compare as times.
using Record = uint64_t;

inline constexpr uint32_t kClockShift = kLaneBits + kAccessorBits;
inline constexpr uint32_t kMachineShift = 58;
inline constexpr uint32_t kMaxMachines = 1U << (64 - kMachineShift);

inline constexpr Record kAccessorMask = (Record{1} << kAccessorBits) - 1;

constexpr uint32_t lane_of(Record record) { return record >> kAccessorBits & (kMaxLanes - 1); }
constexpr uint32_t accessor_of(Record record) { return record & kAccessorMask; }

// What releases through atomics have published. To know a node is to know its parents too.
class ReleaseGraph {
 public:
  using Node = uint32_t;  // 0 is nothing

  // It covers the accesses of one workgroup from before these times.
  struct Release {
    Record workgroup = 0;  // its start
    Record by_all = 0;
    uint32_t lane = 0;
    Record by_lane = 0;
    std::vector<Record> by_each;  // may be empty
    Record to_device = 0;         // other workgroups see only those from before this too
    std::array<Node, 2> parents{};
  };

  Node add(Release release);
  Node join(Node a, Node b);
  bool covers(Node known, Record access, Record own_workgroup);

  // The latest release at each place, for each kind of memory.
  std::unordered_map<const void*, std::array<Node, kStorages>> heads;

 private:
  std::deque<Release> releases_{1};
  // The search from the last root goes on where it stopped, as many accesses ask about one root.
  Node root_ = 0;
  std::deque<Node> frontier_;
  std::unordered_set<Node> seen_;
  std::multimap<Record, Node> found_;  // by workgroup
};

// The order among the accesses of the workgroup that a machine is running.
class Ordering {
 public:
  Ordering(const Code& code, uint32_t machine, ReleaseGraph& graph);

  void begin_workgroup();
  Record workgroup_start() const { return start_; }
  Record now() const { return now_; }
  bool is_own(Record access) const { return access - start_ < now_ + kTick - start_; }
  // The workgroup's accesses from before then are ordered before all to come.
  Record settled(Storage storage) const { return clocks(storage).settled; }

  // Whether `access` happens before what `lane` does now: by barriers alone, or in any way.
  bool by_barriers(Record access, uint32_t lane, Storage storage) const {
    if (!is_own(access)) return false;
    const uint32_t other = lane_of(access);
    const Clocks& times = clocks(storage);
    if (other == lane || access < times.settled) return true;
    return times.has_visible &&
           (access < times.workgroup.visible[other] ||
            (in_one_subgroup(other, lane) && access < times.subgroup.visible[other]));
  }
  bool happens_before(Record access, uint32_t lane, Storage storage);
  bool in_one_subgroup(uint32_t a, uint32_t b) const { return (a ^ b) < code_.subgroup_size; }

  void fence(const LaneList& lanes, const Synchronization& how);
  void barrier(const LaneList& lanes, const Synchronization& how);
  // For an atomic that reads `place`, and for one that writes it. If it does both, it carries on
  // the releases before it.
  void acquire(uint32_t lane, const void* place, const Synchronization& how);
  void release(uint32_t lane, const void* place, bool carries_on, const Synchronization& how);
  // Whether another workgroup that acquired from `place` now would be ordered after `access`.
  bool is_released(Record access, const void* place, Storage storage);

 private:
  using Node = ReleaseGraph::Node;
  static constexpr Record kTick = Record{1} << kClockShift;

  // For each lane, the time before which its accesses are released, and visible after a barrier.
  // Times left from earlier workgroups are too old to matter.
  struct LaneTimes {
    std::vector<Record> released;
    std::vector<Record> visible;
  };

  struct Clocks {
    Record released = 0;  // by all lanes at once
    Record settled = 0;
    LaneTimes subgroup;
    LaneTimes workgroup;
    bool has_released = false;  // whether those lists are in use
    bool has_visible = false;
    Record to_device = 0;        // the latest fence with that scope, by any lane
    std::vector<Node> observed;  // by atomics, and not yet acquired
    std::vector<Node> known;
  };

  const Clocks& clocks(Storage storage) const { return clocks_[static_cast<size_t>(storage)]; }
  void tick();
  void share_knowledge(const LaneList& lanes, uint32_t span);
  Node add_release(Clocks& times, uint32_t lane, Node earlier, bool now, Reach scope);

  const Code& code_;
  ReleaseGraph& graph_;
  Record now_;
  Record start_ = 0;
  std::array<Clocks, kStorages> clocks_;
};

}  // namespace shadergen::tool::sanitize
