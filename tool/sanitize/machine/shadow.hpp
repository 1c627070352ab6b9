#pragma once

#include <atomic>
#include <bit>
#include <memory>

#include "sanitize/machine/ordering.hpp"

namespace shadergen::tool::sanitize {

// Who last touched each granule of a memory. For each kind of use it keeps two records: the latest,
// and the one that is least likely to be ordered with it. All of it is made as it is first needed.
class Shadow {
 public:
  static constexpr uint32_t kPageBytes = 4096;

  struct Page {
    std::atomic_flag lock;
    uint8_t present = 0;  // a bit for each of `records` that is there
    std::array<std::vector<Record>, kUses * 2> records;
    std::vector<std::byte> saved_bytes;
    std::vector<uint8_t> saved_flags;
  };

  struct Settings {
    uint64_t bytes = 0;
    uint32_t granule = 1;
    Storage storage = Storage::buffer;
    bool locks = false;       // other threads use it too
    Memory* saves = nullptr;  // so that `restore` can undo all writes to it
  };

  explicit Shadow(const Settings& settings);
  ~Shadow();
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  const Settings& settings() const { return settings_; }
  Page& lock(uint64_t number, bool to_write);
  void restore();

  // Most reads of shared memory have only barriers between them and any write, and need no record.
  // So this lists a read, if it says so, and the list is recorded only if a write comes first.
  bool postpone(const Ordering& ordering, const Access& read, std::span<const uint16_t> lanes,
                std::span<const uint64_t> offsets);
  void before_write(Ordering& ordering, const Code& code);

 private:
  struct Postponed {
    const Access* read = nullptr;
    Record time = 0;
    size_t lanes = 0;
  };

  void forget_postponed();

  Settings settings_;
  Record last_write_ = 0;
  std::vector<Postponed> postponed_;
  LaneList postponed_lanes_;
  std::vector<uint32_t> postponed_offsets_;
  std::vector<std::atomic<Page*>> pages_;
};

// Records one step's accesses to one memory. It holds the lock on the page that it last touched.
class RaceCheck {
 public:
  // `time` is for accesses that were made earlier.
  RaceCheck(Shadow& shadow, Ordering& ordering, const Code& code, uint32_t accessor,
            Record time = 0);
  ~RaceCheck() { leave_page(); }
  RaceCheck(const RaceCheck&) = delete;
  RaceCheck& operator=(const RaceCheck&) = delete;

  // Each lane touches `bytes` from `base` plus its offset. It calls `on_conflict(position in
  // lanes, earlier access, offset of the granule)` for each earlier access that is not ordered.
  template <typename Offset, typename OnConflict>
  void touch(uint64_t base, uint32_t bytes, std::span<const uint16_t> lanes,
             std::span<const Offset> offsets, OnConflict on_conflict) {
    // Copies, which no store to a record can be taken to change.
    const Window window = window_;
    const Record now = (time_ != 0 ? time_ : ordering_.now()) | accessor_;
    const uint32_t shift = shift_;
    for (size_t i = 0; i < lanes.size(); ++i) {
      const uint32_t lane = lanes[i];
      const Record made = now | Record{lane} << kAccessorBits;
      const uint64_t last_cell = (base + offsets[i] + bytes - 1) >> shift;
      for (uint64_t number = (base + offsets[i]) >> shift; number <= last_cell; ++number) {
        if (number - first_cell_ >= Shadow::kPageBytes >> shift) enter_page(number);
        const size_t cell = number - first_cell_;
        for (uint32_t k = 0; k < rival_count_; ++k) {
          const Record other = rivals_[k][cell];
          if (!window.is_settled(other) && !window.is_by_lane(other, made) &&
              !ordering_.happens_before(other, lane, storage_)) {
            on_conflict(i, other, number << shift);
          }
        }
        const Record last = std::exchange(latest_[cell], made);
        if (!window.is_settled(last) && !window.is_by_lane(last, made)) keep(last, cell, lane);
      }
    }
  }
  template <typename OnConflict>
  void touch(uint64_t offset, uint32_t bytes, uint16_t lane, OnConflict on_conflict) {
    constexpr uint32_t kZero = 0;
    touch(offset, bytes, {&lane, 1}, std::span(&kZero, 1),
          [&](size_t, Record other, uint64_t) { on_conflict(other); });
  }

 private:
  struct Window {
    Record oldest = 0;
    Record settled_span = 0;

    bool is_settled(Record access) const { return access - oldest < settled_span || access == 0; }
    // It is by the lane that makes `made`, in the same workgroup.
    bool is_by_lane(Record access, Record made) const {
      return lane_of(access ^ made) == 0 && access - oldest <= (made | kAccessorMask) - oldest;
    }
  };

  int distance(Record access, uint32_t lane) const {
    return !ordering_.is_own(access) ? 2 : ordering_.in_one_subgroup(lane_of(access), lane) ? 0 : 1;
  }
  void keep(Record last, size_t cell, uint32_t lane) {
    if (ordering_.by_barriers(last, lane, storage_)) return;
    if (second_ == nullptr) add_records(slot_ + 1);
    Record& kept = second_[cell];
    if (window_.is_settled(kept) || distance(last, lane) >= distance(kept, lane) ||
        ordering_.by_barriers(kept, lane, storage_)) {
      kept = last;
    }
  }
  void enter_page(uint64_t cell);
  void leave_page();
  void add_records(size_t slot);
  void find_records();

  Shadow& shadow_;
  Ordering& ordering_;
  Storage storage_;
  uint32_t shift_;
  Use use_;
  size_t slot_;
  unsigned rival_slots_ = 0;
  uint32_t accessor_;
  Record time_;
  Window window_;

  uint64_t first_cell_ = uint64_t{1} << 63;  // of the page
  Shadow::Page* page_ = nullptr;
  Record* latest_ = nullptr;
  Record* second_ = nullptr;
  std::array<const Record*, kUses * 2> rivals_{};
  uint32_t rival_count_ = 0;
};

}  // namespace shadergen::tool::sanitize
