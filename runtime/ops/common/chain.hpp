// How the ops lay a chained kernel over a device. Each multiprocessor holds one workgroup of the
// dispatch that runs and one of the dispatch that waits, so that each has a slot of half of it.
#pragma once

#include "shadergen/device_info.hpp"

namespace shadergen::ops {

// Multiprocessors, or a typical count where the driver does not tell.
inline std::uint32_t units_of(const DeviceInfo& info) {
  constexpr std::uint32_t kTypicalUnits = 16;
  return info.compute_units != 0 ? info.compute_units : kTypicalUnits;
}

inline constexpr std::uint32_t kSlotRegisters = 32768;

// Of shared memory. The driver keeps some for each workgroup.
constexpr std::uint32_t slot_bytes(std::uint64_t workgroup_limit) {
  constexpr std::uint32_t kMargin = 576;
  return static_cast<std::uint32_t>(workgroup_limit / 2 - kMargin);
}

}  // namespace shadergen::ops
