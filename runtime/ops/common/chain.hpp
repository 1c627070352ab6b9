// How the ops lay chained kernels over a device. Each multiprocessor runs one workgroup of a
// dispatch.
#pragma once

#include "shadergen/device_info.hpp"

namespace shadergen::ops {

// Multiprocessors, or a typical count where the driver does not tell.
inline std::uint32_t units_of(const DeviceInfo& info) {
  constexpr std::uint32_t kTypicalUnits = 16;
  return info.compute_units != 0 ? info.compute_units : kTypicalUnits;
}

// A workgroup's share of its multiprocessor. With a half, one of the next dispatch waits beside it.
// A chain keeps to one size, as a multiprocessor with both halves free may fill both from one
// dispatch.
enum class Slot { half, whole };

// Of shared memory. The driver keeps some for each workgroup.
constexpr std::uint32_t slot_bytes(Slot slot, std::uint64_t workgroup_limit) {
  constexpr std::uint32_t kMargin = 576;
  return static_cast<std::uint32_t>(workgroup_limit / (slot == Slot::half ? 2 : 1) - kMargin);
}

// What a chained layer loses to an unchained one before it, as it then needs a barrier.
inline constexpr double kChainBreakNanoseconds = 1500;

}  // namespace shadergen::ops
