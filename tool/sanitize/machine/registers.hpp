#pragma once

#include <memory>
#include <vector>

#include "sanitize/code/code.hpp"

namespace shadergen::tool::sanitize {

using LaneList = std::vector<uint16_t>;  // in rising order

// The lanes that run the current block.
struct Active {
  LaneList lanes;
  // Whole chunks that cover them.
  uint32_t begin = 0;
  uint32_t end = 0;
};

// The undefined bits of a scalar, and where they came from.
struct Undefined {
  uint64_t bits = 0;
  uint64_t detail = 0;  // by the step's action: a register, an offset, a texel or a number
  uint32_t step = 0;
  uint32_t view : 32 - kLaneBits = 0;
  uint32_t lane : kLaneBits = 0;
};

enum class Taint : uint8_t { none, all_alike, by_lane };

// A value that all lanes share is held once, and so is the lack of any undefined bit. Lanes that
// will never read the register may hold anything.
struct Register {
  uint64_t value = 0;  // if uniform
  void* lanes = nullptr;
  bool uniform = true;
  bool spread = false;  // `lanes` holds the uniform value too
  bool wide = false;
  Taint taint = Taint::none;
  Undefined* marks = nullptr;
  Undefined mark;  // if all_alike

  template <typename T>
  T* as() const {
    return static_cast<T*>(lanes);
  }
  uint64_t operator[](uint32_t lane) const {
    return uniform ? value : wide ? as<uint64_t>()[lane] : as<uint32_t>()[lane];
  }
  int64_t signed_at(uint32_t lane) const {
    return wide ? static_cast<int64_t>((*this)[lane]) : static_cast<int32_t>((*this)[lane]);
  }
  // It must not be uniform.
  void set(uint32_t lane, uint64_t bits) const {
    if (wide) {
      as<uint64_t>()[lane] = bits;
    } else {
      as<uint32_t>()[lane] = static_cast<uint32_t>(bits);
    }
  }
  void set_all(uint64_t bits) {
    spread = spread && uniform && value == bits;
    uniform = true;
    value = bits;
    taint = Taint::none;
  }
  uint64_t all_bits() const { return wide ? UINT64_MAX : UINT32_MAX; }
  Undefined undefined(uint32_t lane) const {
    return taint == Taint::none ? Undefined{} : taint == Taint::all_alike ? mark : marks[lane];
  }
};

class Registers {
 public:
  explicit Registers(const Code& code);

  Register& operator[](Reg reg) { return all_[reg]; }

  // Its value in each lane.
  const void* lanes_of(Register& reg) {
    if (reg.uniform && !reg.spread) spread(reg);
    return reg.lanes;
  }
  // Readies it for a new value in each active lane, all defined.
  Register& overwrite(Register& reg) {
    if (reg.lanes == nullptr) allocate(reg);
    reg.uniform = false;
    reg.taint = Taint::none;
    return reg;
  }
  // Readies it for a new value in some lanes.
  Register& modify(Register& reg) {
    lanes_of(reg);
    reg.uniform = false;
    return reg;
  }
  void mark(Register& reg, uint32_t lane, const Undefined& undefined) {
    if (reg.taint == Taint::none && undefined.bits == 0) return;
    if (reg.taint != Taint::by_lane) spread_marks(reg);
    reg.marks[lane] = undefined;
  }

  // Other lanes of `target` lose their values in a copy, and keep them in a blend.
  void copy(Register& target, const Register& source, const Active& active);
  void blend(Register& target, Register& source, const Active& active);

 private:
  void allocate(Register& reg);
  void spread(Register& reg);
  void spread_marks(Register& reg);

  uint32_t width_;  // the lanes, in whole chunks
  std::vector<Register> all_;
  std::vector<std::vector<uint32_t>> narrow_;
  std::vector<std::vector<uint64_t>> wide_;
  std::vector<std::vector<Undefined>> marks_;
};

}  // namespace shadergen::tool::sanitize
