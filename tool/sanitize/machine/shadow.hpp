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

 private:
  Settings settings_;
  std::vector<std::atomic<Page*>> pages_;
};

// Records one step's accesses to one memory. It holds the lock on the page that it last touched.
class RaceCheck {
 public:
  RaceCheck(Shadow& shadow, Ordering& ordering, const Code& code, uint32_t accessor);
  ~RaceCheck() { leave_page(); }
  RaceCheck(const RaceCheck&) = delete;
  RaceCheck& operator=(const RaceCheck&) = delete;

  // Calls `on_conflict(earlier access, offset of the granule)` for each that is not ordered.
  template <typename OnConflict>
  void touch(uint64_t offset, uint32_t bytes, uint32_t lane, OnConflict on_conflict) {
    const Record now = ordering_.now() | Record{lane} << kAccessorBits | accessor_;
    for (uint64_t at = offset >> shift_ << shift_; at < offset + bytes;
         at += uint64_t{1} << shift_) {
      if (at / Shadow::kPageBytes != page_number_) enter_page(at / Shadow::kPageBytes);
      const size_t cell = at % Shadow::kPageBytes >> shift_;
      for (size_t i = 0; i < rival_count_; ++i) {
        const Record other = rivals_[i][cell];
        if (!is_settled(other) && !ordering_.happens_before(other, lane, storage_)) {
          on_conflict(other, at);
        }
      }
      const Record last = std::exchange(latest_[cell], now);
      if (!is_settled(last) && !ordering_.by_barriers(last, lane, storage_)) keep(last, cell, lane);
    }
  }

 private:
  bool is_settled(Record access) const { return access - oldest_ < settled_span_ || access == 0; }
  int distance(Record access, uint32_t lane) const {
    return !ordering_.is_own(access) ? 2 : ordering_.in_one_subgroup(lane_of(access), lane) ? 0 : 1;
  }
  void keep(Record last, size_t cell, uint32_t lane) {
    if (second_ == nullptr) add_records(slot_ + 1);
    Record& kept = second_[cell];
    if (is_settled(kept) || distance(last, lane) >= distance(kept, lane) ||
        ordering_.by_barriers(kept, lane, storage_)) {
      kept = last;
    }
  }
  void enter_page(uint64_t number);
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
  Record oldest_;
  Record settled_span_;

  uint64_t page_number_ = UINT64_MAX;
  Shadow::Page* page_ = nullptr;
  Record* latest_ = nullptr;
  Record* second_ = nullptr;
  std::array<const Record*, kUses * 2> rivals_{};
  size_t rival_count_ = 0;
};

}  // namespace shadergen::tool::sanitize
