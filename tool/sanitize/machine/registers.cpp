#include "sanitize/machine/registers.hpp"

#include <algorithm>
#include <cstring>

namespace shadergen::tool::sanitize {
namespace {

template <typename T>
void fill_chunks(T* lanes, size_t count, T value) {
  for (size_t first = 0; first < count; first += kChunk) {
    for (size_t i = 0; i < kChunk; ++i) lanes[first + i] = value;
  }
}

template <typename T>
void copy_lanes(T* target, const T* source, const LaneList& lanes) {
  if (lanes.back() - lanes.front() + size_t{1} == lanes.size()) {
    std::copy_n(source + lanes.front(), lanes.size(), target + lanes.front());
  } else {
    for (const uint16_t lane : lanes) target[lane] = source[lane];
  }
}

}  // namespace

Registers::Registers(const Code& code) : width_((code.lanes() + kChunk - 1) / kChunk * kChunk) {
  all_.reserve(code.register_info.size());
  for (const RegisterInfo& info : code.register_info) {
    all_.push_back({.value = info.value, .wide = info.wide});
  }
  const Register& numbers = overwrite(all_[kLaneRegister]);
  for (uint32_t lane = 0; lane < width_; ++lane) numbers.set(lane, lane);
}

void Registers::allocate(Register& reg) {
  reg.lanes = reg.wide ? static_cast<void*>(wide_.emplace_back(width_).data())
                       : narrow_.emplace_back(width_).data();
}

void Registers::spread(Register& reg) {
  if (reg.lanes == nullptr) allocate(reg);
  if (reg.wide) {
    fill_chunks(reg.as<uint64_t>(), width_, reg.value);
  } else {
    fill_chunks(reg.as<uint32_t>(), width_, static_cast<uint32_t>(reg.value));
  }
  reg.spread = true;
}

void Registers::spread_marks(Register& reg) {
  if (reg.marks == nullptr) reg.marks = marks_.emplace_back(width_).data();
  std::fill_n(reg.marks, width_, reg.undefined(0));
  reg.taint = Taint::by_lane;
}

void Registers::copy(Register& target, const Register& source, const Active& active) {
  if (source.uniform) {
    target.set_all(source.value);
  } else {
    const size_t bytes = source.wide ? sizeof(uint64_t) : sizeof(uint32_t);
    std::memcpy(overwrite(target).as<std::byte>() + active.begin * bytes,
                source.as<std::byte>() + active.begin * bytes, (active.end - active.begin) * bytes);
  }
  if (source.taint == Taint::all_alike) {
    target.taint = source.taint;
    target.mark = source.mark;
  } else if (source.taint == Taint::by_lane) {
    for (const uint16_t lane : active.lanes) mark(target, lane, source.marks[lane]);
  }
}

void Registers::blend(Register& target, Register& source, const Active& active) {
  if (!target.uniform || !source.uniform || target.value != source.value) {
    lanes_of(source);
    if (modify(target).wide) {
      copy_lanes(target.as<uint64_t>(), source.as<uint64_t>(), active.lanes);
    } else {
      copy_lanes(target.as<uint32_t>(), source.as<uint32_t>(), active.lanes);
    }
  }
  if (target.taint == Taint::none && source.taint == Taint::none) return;
  for (const uint16_t lane : active.lanes) mark(target, lane, source.undefined(lane));
  if (target.taint == Taint::by_lane &&
      std::all_of(target.marks, target.marks + width_, [](auto& one) { return one.bits == 0; })) {
    target.taint = Taint::none;
  }
}

}  // namespace shadergen::tool::sanitize
