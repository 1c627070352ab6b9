#include <algorithm>

#include "sanitize/machine/machine.hpp"

// Where an access goes in each lane, and whether that is in bounds.
namespace shadergen::tool::sanitize {
namespace {

bool fits(const View& view, uint64_t offset, uint32_t bytes) {
  return offset <= view.size && bytes <= view.size - offset;
}

}  // namespace

// Fills `offsets_`, and gives a bound on them as unsigned numbers. It gives nothing unless every
// index is within its array.
std::optional<uint64_t> Machine::add_indices(const Step& step, const Access& access,
                                             std::span<const uint16_t> lanes) {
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
  bool is_negative = common < 0;
  uint64_t bound = common;
  for (size_t k = 0; k < access.indices.size(); ++k) {
    const Register& index = operand(step, first + k);
    if (index.uniform) continue;
    const auto [stride, length] = access.indices[k];
    const uint32_t* const values = index.as<uint32_t>();
    uint32_t largest = 0;
    const auto term = [&, by = stride](size_t i) {
      largest = std::max(largest, values[lanes[i]]);
      return static_cast<uint64_t>(static_cast<int32_t>(values[lanes[i]])) * by;
    };
    if (is_first) {
      for (size_t i = 0; i < lanes.size(); ++i) offsets[i] = common + term(i);
    } else {
      for (size_t i = 0; i < lanes.size(); ++i) offsets[i] += term(i);
    }
    is_negative |= largest > INT32_MAX;
    bound += uint64_t{largest} * stride;
    outside |= length != kUnbounded && largest >= length;
    is_first = false;
  }
  if (is_first) std::fill_n(offsets, lanes.size(), common);
  return outside ? std::nullopt : std::optional(is_negative ? UINT64_MAX : bound);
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
  const std::optional<uint64_t> bound = add_indices(step, access, lanes);
  bool is_plain = bound.has_value();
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
  uint64_t largest = bound.value_or(0);
  if (access.space == Space::address || !fits(views_[view], largest, access.size)) {
    largest = 0;
    for (const uint64_t offset : offsets) largest = std::max(largest, offset - origin);
  }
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

}  // namespace shadergen::tool::sanitize
