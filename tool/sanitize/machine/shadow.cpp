#include "sanitize/machine/shadow.hpp"

#include <algorithm>
#include <thread>

namespace shadergen::tool::sanitize {

Shadow::Shadow(const Settings& settings)
    : settings_(settings), pages_((settings.bytes + kPageBytes - 1) / kPageBytes) {}

Shadow::~Shadow() {
  for (const std::atomic<Page*>& page : pages_) delete page.load(std::memory_order_relaxed);
}

Shadow::Page& Shadow::lock(uint64_t number, bool to_write) {
  Page* page = pages_[number].load(std::memory_order_acquire);
  if (page == nullptr) {
    auto made = std::make_unique<Page>();
    if (pages_[number].compare_exchange_strong(page, made.get())) page = made.release();
  }
  while (settings_.locks && page->lock.test_and_set(std::memory_order_acquire)) {
    std::this_thread::yield();
  }
  if (const Memory* memory = settings_.saves; to_write && memory && page->saved_bytes.empty()) {
    const uint64_t first = number * kPageBytes;
    const uint64_t count = std::min<uint64_t>(kPageBytes, settings_.bytes - first);
    page->saved_bytes.assign(&memory->bytes[first], &memory->bytes[first] + count);
    if (!memory->uninitialised.empty()) {
      page->saved_flags.assign(&memory->uninitialised[first],
                               &memory->uninitialised[first] + count);
    }
  }
  return *page;
}

void Shadow::restore() {
  for (size_t number = 0; number < pages_.size(); ++number) {
    const Page* page = pages_[number];
    if (page == nullptr || page->saved_bytes.empty()) continue;
    std::ranges::copy(page->saved_bytes, &settings_.saves->bytes[number * kPageBytes]);
    if (page->saved_flags.empty()) continue;
    std::ranges::copy(page->saved_flags, &settings_.saves->uninitialised[number * kPageBytes]);
  }
}

void Shadow::forget_postponed() {
  postponed_.clear();
  postponed_lanes_.clear();
  postponed_offsets_.clear();
}

bool Shadow::postpone(const Ordering& ordering, const Access& read, std::span<const uint16_t> lanes,
                      std::span<const uint64_t> offsets) {
  constexpr size_t kMostPostponed = 1 << 19;
  const Record settled = ordering.settled(Storage::shared);
  if (settings_.storage != Storage::shared || last_write_ >= settled) return false;
  if (!postponed_.empty() && postponed_.back().time < settled) forget_postponed();
  if (postponed_lanes_.size() > kMostPostponed) return false;
  postponed_.push_back({&read, ordering.now(), lanes.size()});
  postponed_lanes_.insert(postponed_lanes_.end(), lanes.begin(), lanes.end());
  postponed_offsets_.insert(postponed_offsets_.end(), offsets.begin(), offsets.end());
  return true;
}

void Shadow::before_write(Ordering& ordering, const Code& code) {
  size_t first = 0;
  for (const auto& [read, time, count] : postponed_) {
    const auto lanes = std::span<const uint16_t>(postponed_lanes_).subspan(first, count);
    const auto offsets = std::span<const uint32_t>(postponed_offsets_).subspan(first, count);
    first += count;
    if (time < ordering.settled(Storage::shared)) continue;
    RaceCheck check(*this, ordering, code, read->accessor, time);
    for (const Extent run : read->runs) {
      check.touch(run.offset, run.bytes, lanes, offsets, [](size_t, Record, uint64_t) {});
    }
  }
  forget_postponed();
  last_write_ = ordering.now();
}

RaceCheck::RaceCheck(Shadow& shadow, Ordering& ordering, const Code& code, uint32_t accessor,
                     Record time)
    : shadow_(shadow),
      ordering_(ordering),
      storage_(shadow.settings().storage),
      shift_(std::countr_zero(shadow.settings().granule)),
      use_(code.accessors[accessor].use),
      slot_(static_cast<size_t>(use_) * 2),
      accessor_(accessor),
      time_(time) {
  // What earlier workgroups did to shared memory is over.
  window_.oldest = storage_ == Storage::shared ? 0 : ordering.workgroup_start();
  window_.settled_span = ordering.settled(storage_) - window_.oldest;
  if (storage_ == Storage::shared && is_write(use_)) shadow.before_write(ordering, code);
  if (time != 0) return;
  for (const Use other : {Use::read, Use::write, Use::atomic_read, Use::atomic_write}) {
    const bool both_atomic = other >= Use::atomic_read && use_ >= Use::atomic_read;
    if ((is_write(other) || is_write(use_)) && (!both_atomic || code.narrow_atomics)) {
      rival_slots_ |= 3U << (static_cast<size_t>(other) * 2);
    }
  }
}

void RaceCheck::leave_page() {
  if (page_ != nullptr) std::exchange(page_, nullptr)->lock.clear(std::memory_order_release);
}

void RaceCheck::enter_page(uint64_t cell) {
  const uint64_t number = (cell << shift_) / Shadow::kPageBytes;
  leave_page();
  page_ = &shadow_.lock(number, is_write(use_));
  first_cell_ = number * Shadow::kPageBytes >> shift_;
  if ((page_->present >> slot_ & 1) == 0) return add_records(slot_);
  find_records();
}

void RaceCheck::add_records(size_t slot) {
  page_->records[slot].resize(Shadow::kPageBytes >> shift_);
  page_->present |= 1U << slot;
  find_records();
}

void RaceCheck::find_records() {
  latest_ = page_->records[slot_].data();
  second_ = (page_->present >> slot_ & 2) != 0 ? page_->records[slot_ + 1].data() : nullptr;
  rival_count_ = 0;
  for (unsigned slots = page_->present & rival_slots_; slots != 0; slots &= slots - 1) {
    rivals_[rival_count_++] = page_->records[std::countr_zero(slots)].data();
  }
}

}  // namespace shadergen::tool::sanitize
