#include <algorithm>
#include <cstring>

#include "sanitize/machine/machine.hpp"

// Loads, stores and atomics on buffers and shared memory.
namespace shadergen::tool::sanitize {
namespace {

template <typename T>
T read_as(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

// Calls `use` with a zero of the unsigned type of that size.
template <typename F>
inline auto with_size(uint32_t bytes, F use) {
  return bytes == 4   ? use(uint32_t{})
         : bytes == 2 ? use(uint16_t{})
         : bytes == 1 ? use(uint8_t{})
                      : use(uint64_t{});
}

inline uint64_t read_bits(const void* from, uint32_t bytes) {
  return with_size(bytes, [=]<typename T>(T) -> uint64_t { return read_as<T>(from); });
}

inline void write_bits(void* to, uint32_t bytes, uint64_t bits) {
  with_size(bytes, [=]<typename T>(T) {
    const auto value = static_cast<T>(bits);
    std::memcpy(to, &value, sizeof value);
  });
}

}  // namespace

// Of the scalar at `offset`, in an access that starts at `start`.
Undefined Machine::undefined_in(const Step& step, uint32_t view, uint32_t lane, uint64_t offset,
                                uint32_t bytes, uint64_t start) const {
  const View& source = views_[view];
  Undefined undefined = made_by(step, lane, 0, start, view);
  uint64_t bits = 0;
  for (uint32_t i = 0; source.flags != nullptr && i < bytes; ++i) {
    const uint8_t flag = source.flags[offset + i];
    if (flag == kDefinedByte) continue;
    bits |= uint64_t{0xff} << (i % 8 * 8);
    if (flag == kCopiedByte && source.origins != nullptr) undefined = (*source.origins)[offset + i];
  }
  undefined.bits = bits;
  return undefined;
}

void Machine::set_flags(const Step& step, uint32_t view, uint32_t lane, uint64_t offset,
                        uint32_t bytes, const Undefined& value) {
  const View& target = views_[view];
  if (target.origins != nullptr && value.bits != 0) target.origins->resize(target.size);
  const bool may_hold =
      target.flags != nullptr && (target.origins != nullptr || !target.memory->is_output);
  // To replace a part of a word leaves the rest as unwritten as it was.
  const bool is_put_back = code_.steps[value.step].action == Action::load &&
                           views_[value.view].data + value.detail == target.data + offset &&
                           std::popcount(value.bits) < static_cast<int>(bytes * 8);
  for (uint32_t i = 0; i < bytes; ++i) {
    uint8_t flag = kDefinedByte;
    if ((value.bits >> (i % 8 * 8) & 0xff) != 0) {
      if (target.origins != nullptr) {
        flag = kCopiedByte;
        (*target.origins)[offset + i] = value;
      } else if (may_hold || (is_put_back && target.flags != nullptr)) {
        flag = kUnwrittenByte;
      } else {
        report_use(step, value, "is stored in ", lane);
      }
    }
    if (target.flags != nullptr) target.flags[offset + i] = flag;
  }
}

void Machine::load(const Step& step) {
  const Access& access = code_.accesses[step.detail];
  const bool uniform =
      std::ranges::all_of(code_.operands(step), [&](Reg reg) { return regs_[reg].uniform; });
  // Whatever races with a lane between them also races with the first or with the last.
  const std::array<uint16_t, 2> ends{active_.lanes.front(), active_.lanes.back()};
  const std::span<const uint16_t> lanes =
      uniform ? std::span<const uint16_t>(ends).first(ends[0] == ends[1] ? 1 : 2) : active_.lanes;
  const bool is_complete = locate(step, access, lanes);
  for (uint32_t part = 0; part < step.results; ++part) {
    Register& made = result(step, part);
    if (uniform || !is_complete) made.set_all(0);
    if (!uniform) is_complete ? regs_.overwrite(made) : regs_.modify(made);
  }
  for (const Batch& batch : batches_) {
    const View& view = views_[batch.view];
    // Not only the ends: a lane between them may have waited less than they.
    if (launch_.chain) follow_chain(step, batch, uniform ? active_.lanes : batch.lanes);
    if (view.shadow != nullptr &&
        !view.shadow->postpone(ordering_, access, batch.lanes, batch.offsets)) {
      RaceCheck races(*view.shadow, ordering_, code_, access.accessor);
      for (const Extent run : access.runs) {
        races.touch(view.offset + run.offset, run.bytes, batch.lanes, batch.offsets,
                    [&](size_t i, Record other, uint64_t) {
                      report_race(step, access.accessor, batch.lanes[i], view, other, false);
                    });
      }
    }
    for (uint32_t part = 0; part < step.results; ++part) {
      load_component(step, batch, access.components[part], result(step, part));
    }
  }
}

void Machine::load_component(const Step& step, const Batch& batch, Extent part, Register& made) {
  const View& view = views_[batch.view];
  const auto undefined = [&](size_t i) {
    return undefined_in(step, batch.view, batch.lanes[i], batch.offsets[i] + part.offset,
                        part.bytes, batch.offsets[i]);
  };
  if (made.uniform) {
    made.set_all(read_bits(view.data + batch.offsets[0] + part.offset, part.bytes));
    if (view.flags == nullptr) return;
    made.mark = undefined(0);
    if (made.mark.bits != 0) made.taint = Taint::all_alike;
    return;
  }
  const bool has_undefined = with_size(part.bytes, [&]<typename T>(T flagged) {
    auto* const out = made.as<LaneOf<T>>();
    const std::byte* const data = view.data + part.offset;
    const uint64_t* const offsets = batch.offsets.data();
    const std::span<const uint16_t> lanes = batch.lanes;
    if (view.flags == nullptr) {
      for (size_t i = 0; i < lanes.size(); ++i) out[lanes[i]] = read_as<T>(data + offsets[i]);
      return false;
    }
    const uint8_t* const flags = view.flags + part.offset;
    for (size_t i = 0; i < lanes.size(); ++i) {
      out[lanes[i]] = read_as<T>(data + offsets[i]);
      flagged |= read_as<T>(flags + offsets[i]);
    }
    return flagged != 0;
  });
  for (size_t i = 0; has_undefined && i < batch.lanes.size(); ++i) {
    regs_.mark(made, batch.lanes[i], undefined(i));
  }
}

void Machine::store_lanes(const Step& step, const Batch& batch, size_t begin, size_t end) {
  const Access& access = code_.accesses[step.detail];
  const View& view = views_[batch.view];
  for (size_t part = 0; part < access.components.size(); ++part) {
    Register& source = operand(step, 1 + access.indices.size() + part);
    const Extent where = access.components[part];
    with_size(where.bytes, [&]<typename T>(T zero) {
      const auto* const values = static_cast<const LaneOf<T>*>(regs_.lanes_of(source));
      std::byte* const data = view.data + where.offset;
      uint8_t* const flags = view.flags != nullptr ? view.flags + where.offset : nullptr;
      const uint16_t* const lanes = batch.lanes.data();
      const uint64_t* const offsets = batch.offsets.data();
      for (size_t i = begin, last = end; i < last; ++i) {
        const auto value = static_cast<T>(values[lanes[i]]);
        const uint64_t offset = offsets[i];
        std::memcpy(data + offset, &value, sizeof value);
        if (flags != nullptr) std::memcpy(flags + offset, &zero, sizeof zero);
      }
    });
    for (size_t i = begin; source.taint != Taint::none && i < end; ++i) {
      const uint16_t lane = batch.lanes[i];
      set_flags(step, batch.view, lane, batch.offsets[i] + where.offset, where.bytes,
                source.undefined(lane));
    }
  }
}

// Whether a lane's store would leave a granule as it is.
bool Machine::changes_nothing(const Step& step, const Batch& batch, size_t i, uint64_t granule) {
  const Access& access = code_.accesses[step.detail];
  const View& view = views_[batch.view];
  for (size_t part = 0; part < access.components.size(); ++part) {
    const auto [offset, bytes] = access.components[part];
    const uint64_t at = batch.offsets[i] + offset;
    if (at + view.offset < granule + view.shadow->settings().granule &&
        at + view.offset + bytes > granule &&
        read_bits(view.data + at, bytes) !=
            operand(step, 1 + access.indices.size() + part)[batch.lanes[i]]) {
      return false;
    }
  }
  return true;
}

void Machine::store(const Step& step) {
  const Access& access = code_.accesses[step.detail];
  locate(step, access, active_.lanes);
  for (const Batch& batch : batches_) {
    const View& view = views_[batch.view];
    if (launch_.chain) follow_chain(step, batch, batch.lanes);
    if (view.shadow == nullptr) continue;  // a store of no bytes fits even where nothing is bound
    size_t stored = 0;
    const auto touch = [&](RaceCheck& races, Extent run, size_t first, size_t count) {
      races.touch(view.offset + run.offset, run.bytes, batch.lanes.subspan(first, count),
                  batch.offsets.subspan(first, count),
                  [&](size_t i, Record other, uint64_t granule) {
                    store_lanes(step, batch, std::exchange(stored, first + i), first + i);
                    report_race(step, access.accessor, batch.lanes[stored], view, other,
                                changes_nothing(step, batch, stored, granule));
                  });
    };
    RaceCheck races(*view.shadow, ordering_, code_, access.accessor);
    const size_t together = access.runs.size() == 1 ? batch.lanes.size() : 1;
    for (size_t first = 0; first < batch.lanes.size(); first += together) {
      for (const Extent run : access.runs) touch(races, run, first, together);
    }
    store_lanes(step, batch, stored, batch.lanes.size());
  }
}

void Machine::atomic(const Step& step) {
  const Access& access = code_.accesses[step.detail];
  locate(step, access, active_.lanes);
  if (step.results != 0) {
    result(step).set_all(0);
    regs_.modify(result(step));
    has_polled_ = true;
  }
  if (access.update == Update::compare_exchange) {
    require_defined(step, operand(step, step.operands - 1), "is compared by an atomic");
  }
  for (const Batch& batch : batches_) {
    const View& view = views_[batch.view];
    std::optional<RaceCheck> races;
    if (view.shadow != nullptr) races.emplace(*view.shadow, ordering_, code_, access.accessor);
    // Each lane by itself if it needs the page's lock, or what the lane before it released.
    const bool one_by_one =
        code_.releases || launch_.chain || (races && view.shadow->settings().locks);
    const size_t together = one_by_one ? 1 : batch.lanes.size();
    for (size_t first = 0; first < batch.lanes.size(); first += together) {
      const Batch some{batch.view, batch.lanes.subspan(first, together),
                       batch.offsets.subspan(first, together)};
      const std::byte* const place = view.data + some.offsets[0];
      // An acquire orders the atomic itself after the release that it reads from.
      if (code_.releases && access.reads)
        ordering_.acquire(some.lanes[0], place, access.synchronization);
      if (races) {
        races->touch(view.offset, access.size, some.lanes, some.offsets,
                     [&](size_t i, Record other, uint64_t) {
                       report_race(step, access.accessor, some.lanes[i], view, other, false);
                     });
      }
      const uint32_t before = launch_.chain ? read_as<uint32_t>(place) : 0;
      if (update(step, some) && code_.releases) {
        ordering_.release(some.lanes[0], place, access.reads, access.synchronization);
      }
      if (launch_.chain) chained_atomic(step, some, before, read_as<uint32_t>(place));
    }
  }
}

// Says whether any lane wrote.
bool Machine::update(const Step& step, const Batch& batch) {
  const Access& access = code_.accesses[step.detail];
  const View target = views_[batch.view];
  const uint32_t bytes = access.size;
  const Update kind = access.update;
  const Operation& operation = operations_[access.operation];
  Register* const made = step.results != 0 ? &result(step) : nullptr;
  const Register& given = operand(step, kind == Update::none ? 0 : 1 + access.indices.size());
  bool wrote = false;
  for (size_t i = 0; i < batch.lanes.size(); ++i) {
    const uint16_t lane = batch.lanes[i];
    const uint64_t offset = batch.offsets[i];
    const uint64_t old = read_bits(target.data + offset, bytes);
    const uint64_t operand_value = given[lane];
    const bool writes = kind != Update::none && (kind != Update::compare_exchange ||
                                                 old == operand(step, step.operands - 1)[lane]);
    if (made != nullptr) made->set(lane, old);
    if (given.taint != Taint::none ||
        (target.flags != nullptr && read_bits(target.flags + offset, bytes) != 0)) {
      update_undefined(step, batch.view, lane, offset, writes);
    }
    if (!writes) continue;
    const uint64_t value =
        kind == Update::combine ? operation.one({old, operand_value}) : operand_value;
    changes_ += value != old ? 1 : 0;
    write_bits(target.data + offset, bytes, value);
    wrote = true;
  }
  return wrote;
}

void Machine::update_undefined(const Step& step, uint32_t view, uint32_t lane, uint64_t offset,
                               bool writes) {
  const Access& access = code_.accesses[step.detail];
  const Undefined before = undefined_in(step, view, lane, offset, access.size, offset);
  if (step.results != 0) regs_.mark(result(step), lane, before);
  if (access.update == Update::compare_exchange && before.bits != 0) {
    report_use(step, before, "is compared by an atomic");
  }
  if (!writes) return;
  const Register& given = operand(step, 1 + access.indices.size());
  Undefined after = given.undefined(lane);
  if (access.update == Update::combine) {
    const uint64_t old = read_bits(views_[view].data + offset, access.size);
    const uint64_t bits =
        operations_[access.operation].undefined_bits({old, given[lane]}, {before.bits, after.bits});
    if (before.bits != 0) after = before;
    after.bits = bits;
  }
  set_flags(step, view, lane, offset, access.size, after);
}

}  // namespace shadergen::tool::sanitize
