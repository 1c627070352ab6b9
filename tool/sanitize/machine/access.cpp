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
auto with_size(uint32_t bytes, F use) {
  return bytes == 4   ? use(uint32_t{})
         : bytes == 2 ? use(uint16_t{})
         : bytes == 1 ? use(uint8_t{})
                      : use(uint64_t{});
}

uint64_t read_bits(const void* from, uint32_t bytes) {
  return with_size(bytes, [&]<typename T>(T) -> uint64_t { return read_as<T>(from); });
}

void write_bits(void* to, uint32_t bytes, uint64_t bits) {
  with_size(bytes, [&]<typename T>(T) {
    const auto value = static_cast<T>(bits);
    std::memcpy(to, &value, sizeof value);
  });
}

bool fits(const View& view, uint64_t offset, uint32_t bytes) {
  return offset <= view.size && bytes <= view.size - offset;
}

}  // namespace

// Fills `offsets_`, and says whether every index is within its array.
bool Machine::add_indices(const Step& step, const Access& access, std::span<const uint16_t> lanes) {
  const size_t first = access.space == Space::local ? 0 : 1;
  bool outside = false;
  int64_t common = access.offset;
  for (size_t k = 0; k < access.indices.size(); ++k) {
    const Register& index = operand(step, first + k);
    require_defined(step, index, "is used as an index");
    if (!index.uniform) continue;
    common += index.signed_at(0) * access.indices[k].stride;
    outside |= access.indices[k].length != kUnbounded && index.value >= access.indices[k].length;
  }
  uint64_t* const offsets = offsets_.data();
  bool is_first = true;
  for (size_t k = 0; k < access.indices.size(); ++k) {
    const Register& index = operand(step, first + k);
    if (index.uniform) continue;
    const auto [stride, length] = access.indices[k];
    const uint32_t* const values = index.as<uint32_t>();
    uint32_t largest = 0;
    for (size_t i = 0; i < lanes.size(); ++i) {
      const uint32_t value = values[lanes[i]];
      largest = std::max(largest, value);
      offsets[i] = (is_first ? common : offsets[i]) + static_cast<int32_t>(value) * stride;
    }
    outside |= length != kUnbounded && largest >= length;
    is_first = false;
  }
  if (is_first) std::fill_n(offsets, lanes.size(), common);
  return !outside;
}

// Reports the first index that is outside its array, if any is.
bool Machine::is_outside(const Step& step, const Access& access, uint32_t lane) {
  for (size_t k = 0; k < access.indices.size(); ++k) {
    const Register& index = operand(step, k + (access.space == Space::local ? 0 : 1));
    const uint32_t length = access.indices[k].length;
    if (length == kUnbounded || index[lane] < length) continue;
    if (index.undefined(lane).bits != 0) return true;
    report_access(step, lane, Kind::out_of_bounds, [&] {
      return fmt::format("but {} is not an index of an array of {}", index.signed_at(lane), length);
    });
    return true;
  }
  return false;
}

std::optional<uint32_t> Machine::view_at(uint64_t address) {
  const auto holds = [&](uint32_t i) { return address - views_[i].address < views_[i].size; };
  if (holds(last_addressed_)) return last_addressed_;
  for (uint32_t i = no_view_ + 1; i < views_.size(); ++i) {
    if (holds(i)) return last_addressed_ = i;
  }
  const std::optional<View> found = launch_.find_address(address);
  if (!found) return std::nullopt;
  views_.push_back(*found);
  return last_addressed_ = spirv::word(views_.size() - 1);
}

// Fills `batches_`, and says whether they hold all of `lanes`.
bool Machine::locate(const Step& step, const Access& access, std::span<const uint16_t> lanes) {
  const Register& base = operand(step, 0);
  require_defined(step, base, "is used as an address");
  bool is_plain = add_indices(step, access, lanes);
  const std::span<uint64_t> offsets(offsets_.data(), lanes.size());
  auto view = static_cast<uint32_t>(base[lanes.front()]);
  uint64_t origin = 0;
  if (access.space == Space::address) {
    uint64_t all_bits = 0;
    for (size_t i = 0; i < lanes.size(); ++i) all_bits |= offsets[i] += base[lanes[i]];
    view = view_at(offsets.front()).value_or(no_view_);
    origin = views_[view].address;
    is_plain = is_plain && all_bits % access.alignment == 0;
  } else {
    is_plain = is_plain && base.uniform;
  }
  uint64_t largest = 0;
  for (const uint64_t offset : offsets) largest = std::max(largest, offset - origin);
  batches_.clear();
  if (is_plain && fits(views_[view], largest, access.size)) {
    if (origin != 0) {
      for (uint64_t& offset : offsets) offset -= origin;
    }
    batches_.push_back({view, lanes, offsets});
  } else {
    locate_each(step, access, lanes);
  }
  if (access.space == Space::address && is_write(code_.accessors[access.accessor].use)) {
    for (const Batch& batch : batches_) {
      const Memory* memory = views_[batch.view].memory;
      if (!launch_.knows_written(memory)) launch_.restart_with_written(memory);
    }
  }
  return batches_.size() == 1 && batches_[0].lanes.size() == lanes.size();
}

void Machine::locate_each(const Step& step, const Access& access, std::span<const uint16_t> lanes) {
  const Register& base = operand(step, 0);
  const bool by_address = access.space == Space::address;
  placed_lanes_.resize(lanes.size());
  size_t placed = 0;
  for (size_t i = 0; i < lanes.size(); ++i) {
    const uint16_t lane = lanes[i];
    const uint64_t position = offsets_[i];
    // Past the end of a buffer, the one that the address was counted from is the one to name.
    std::optional<uint32_t> found = by_address ? view_at(position) : spirv::word(base[lane]);
    if (!found) found = view_at(base[lane]);
    const View& view = views_[found.value_or(no_view_)];
    const bool is_robust = view.robust && !by_address;
    if (!is_robust && is_outside(step, access, lane)) continue;
    const uint64_t offset = position - view.address;
    if (!fits(view, offset, access.size)) {
      const auto has_undefined = [&](Reg reg) { return regs_[reg].undefined(lane).bits != 0; };
      if (is_robust || access.checked_already ||
          std::ranges::any_of(code_.operands(step).first(1 + access.indices.size()),
                              has_undefined)) {
        continue;
      }
      report_access(step, lane, Kind::out_of_bounds, [&] {
        if (!found) return fmt::format("but its address {:#x} is in no buffer", position);
        const auto first = static_cast<int64_t>(offset);
        return fmt::format("which is bytes {} to {}, but {} has {} bytes", first,
                           first + access.size - 1, memory_text(view), view.size);
      });
      continue;
    }
    if (by_address && position % access.alignment != 0) {
      report_access(step, lane, Kind::undefined_operation, [&] {
        return fmt::format("at an address that is not a multiple of {}, as it is declared to be",
                           access.alignment);
      });
    }
    placed_lanes_[placed] = lane;
    offsets_[placed] = offset;
    if (batches_.empty() || batches_.back().view != *found) {
      batches_.push_back(
          {*found, {&placed_lanes_[placed], size_t{0}}, {&offsets_[placed], size_t{0}}});
    }
    Batch& batch = batches_.back();
    batch.lanes = {batch.lanes.data(), batch.lanes.size() + 1};
    batch.offsets = {batch.offsets.data(), batch.lanes.size()};
    ++placed;
  }
}

void Machine::descriptor(const Step& step) {
  const Register& element = operand(step, 0);
  require_defined(step, element, "selects a descriptor");
  const auto find = [&](uint32_t lane) {
    const auto view = launch_.element_view(step.detail, spirv::word(element[lane]));
    if (view) return *view;
    report(Kind::out_of_bounds, step.site, {}, [&](Finding& finding) {
      finding.text = fmt::format("{} uses {}[{}], which is not bound", who(lane),
                                 code_.resources[step.detail].name, element.signed_at(lane));
    });
    return no_view_;
  };
  if (element.uniform) return result(step).set_all(find(active_.lanes.front()));
  const Register& made = regs_.overwrite(result(step));
  for (const uint16_t lane : active_.lanes) made.set(lane, find(lane));
}

void Machine::array_length(const Step& step) {
  const Access& array = code_.accesses[step.detail];
  const Register& view = operand(step, 0);
  Register& made = result(step);
  const auto length = [&](uint32_t lane) {
    const int64_t bytes = static_cast<int64_t>(views_[view[lane]].size) - array.offset;
    return std::max<int64_t>(bytes, 0) / std::max<int64_t>(array.indices[0].stride, 1) &
           made.all_bits();
  };
  if (view.uniform) return made.set_all(length(0));
  regs_.overwrite(made);
  for (const uint16_t lane : active_.lanes) made.set(lane, length(lane));
}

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
    if (view.shadow != nullptr) {
      RaceCheck races(*view.shadow, ordering_, code_, access.accessor);
      for (const Extent run : access.runs) {
        for (size_t i = 0; i < batch.lanes.size(); ++i) {
          const uint16_t lane = batch.lanes[i];
          races.touch(view.offset + batch.offsets[i] + run.offset, run.bytes, lane,
                      [&](Record other, uint64_t) {
                        report_race(step, access.accessor, lane, view, other, false);
                      });
        }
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
    auto* const out = made.as<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>();
    const std::byte* const data = view.data + part.offset;
    const uint64_t* const offsets = batch.offsets.data();
    const std::span<const uint16_t> lanes = batch.lanes;
    for (size_t i = 0; i < lanes.size(); ++i) out[lanes[i]] = read_as<T>(data + offsets[i]);
    if (view.flags == nullptr) return false;
    for (const uint64_t offset : batch.offsets)
      flagged |= read_as<T>(view.flags + part.offset + offset);
    return flagged != 0;
  });
  for (size_t i = 0; has_undefined && i < batch.lanes.size(); ++i) {
    regs_.mark(made, batch.lanes[i], undefined(i));
  }
}

void Machine::store(const Step& step) {
  const Access& access = code_.accesses[step.detail];
  locate(step, access, active_.lanes);
  const std::span<const Extent> parts = access.components;
  const auto value = [&](size_t part) -> const Register& {
    return operand(step, 1 + access.indices.size() + part);
  };
  for (const Batch& batch : batches_) {
    const View& view = views_[batch.view];
    RaceCheck races(*view.shadow, ordering_, code_, access.accessor);
    for (size_t i = 0; i < batch.lanes.size(); ++i) {
      const uint16_t lane = batch.lanes[i];
      const uint64_t start = batch.offsets[i];
      const auto on_conflict = [&](Record other, uint64_t granule) {
        bool same_value = true;
        for (size_t part = 0; part < parts.size(); ++part) {
          const uint64_t at = start + parts[part].offset;
          if (at + view.offset >= granule + view.shadow->settings().granule ||
              at + view.offset + parts[part].bytes <= granule) {
            continue;
          }
          same_value =
              same_value && read_bits(view.data + at, parts[part].bytes) == value(part)[lane];
        }
        report_race(step, access.accessor, lane, view, other, same_value);
      };
      for (const Extent run : access.runs) {
        races.touch(view.offset + start + run.offset, run.bytes, lane, on_conflict);
      }
      for (size_t part = 0; part < parts.size(); ++part) {
        const Register& source = value(part);
        const auto [offset, bytes] = parts[part];
        write_bits(view.data + start + offset, bytes, source[lane]);
        if (source.taint != Taint::none) {
          set_flags(step, batch.view, lane, start + offset, bytes, source.undefined(lane));
        } else if (view.flags != nullptr) {
          write_bits(view.flags + start + offset, bytes, 0);
        }
      }
    }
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
    for (size_t i = 0; i < batch.lanes.size(); ++i) {
      const uint16_t lane = batch.lanes[i];
      const uint64_t offset = batch.offsets[i];
      // An acquire orders the atomic itself after the release that it reads from.
      if (code_.releases && access.reads) {
        ordering_.acquire(lane, view.data + offset, access.synchronization);
      }
      if (races) {
        races->touch(view.offset + offset, access.size, lane, [&](Record other, uint64_t) {
          report_race(step, access.accessor, lane, view, other, false);
        });
      }
      if (update(step, batch.view, lane, offset) && code_.releases) {
        ordering_.release(lane, view.data + offset, access.reads, access.synchronization);
      }
    }
  }
}

// Says whether it wrote.
bool Machine::update(const Step& step, uint32_t view, uint32_t lane, uint64_t offset) {
  const Access& access = code_.accesses[step.detail];
  const View& target = views_[view];
  const uint32_t bytes = access.size;
  const uint64_t old = read_bits(target.data + offset, bytes);
  const bool is_flagged = target.flags != nullptr && read_bits(target.flags + offset, bytes) != 0;
  const Undefined before =
      is_flagged ? undefined_in(step, view, lane, offset, bytes, offset) : Undefined{};
  if (step.results != 0) {
    result(step).set(lane, old);
    regs_.mark(result(step), lane, before);
  }
  if (access.update == Update::none) return false;
  const Register& given = operand(step, 1 + access.indices.size());
  uint64_t value = given[lane];
  Undefined after = given.undefined(lane);
  if (access.update == Update::compare_exchange) {
    if (is_flagged) report_use(step, before, "is compared by an atomic");
    if (old != operand(step, step.operands - 1)[lane]) return false;
  } else if (access.update == Update::combine) {
    const Operation& operation = operations_[access.operation];
    if (is_flagged || after.bits != 0) {
      const uint64_t bits = operation.undefined_bits({old, value}, {before.bits, after.bits});
      if (is_flagged) after = before;
      after.bits = bits;
    }
    value = operation.one({old, value});
  }
  changes_ += value != old ? 1 : 0;
  write_bits(target.data + offset, bytes, value);
  if (is_flagged || after.bits != 0) set_flags(step, view, lane, offset, bytes, after);
  return true;
}

}  // namespace shadergen::tool::sanitize
