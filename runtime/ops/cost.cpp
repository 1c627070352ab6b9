#include "cost.hpp"

#include <algorithm>
#include <cmath>

namespace shadergen::ops {
namespace {

// A multiprocessor of the H100, to which the rates are fitted.
constexpr double kRegisters = 65536;
constexpr double kThreadRegisters = 255;
constexpr double kSharedBytes = 200'000;
constexpr double kThreads = 2048;
constexpr double kSchedulers = 4;
constexpr double kLanes = 32;

// Activities that overlap take somewhat longer than the longest of them.
double overlapped(std::initializer_list<double> times) {
  double squares = 0;
  for (const double time : times) squares += time * time;
  return std::sqrt(squares);
}

}  // namespace

Machine Machine::of(const DeviceInfo& info) {
  constexpr std::uint32_t kTypicalUnits = 16;
  constexpr std::uint32_t kNvidia = 0x10de;
  const VkPhysicalDeviceLimits& limits = info.limits();
  Machine machine{
      .units = info.compute_units != 0 ? info.compute_units : kTypicalUnits,
      .shared_bytes = limits.maxComputeSharedMemorySize,
      .threads = std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
      .is_cpu = info.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU};
  // The tensor kernel needs a fragment to be dealt out eight elements to a lane, with none held
  // twice. No query tells that, so it keeps to the drivers that are known to do so.
  const std::uint32_t vendor = info.properties.vendorID;
  if (vendor == kNvidia || vendor == VK_VENDOR_ID_MESA) {
    for (const MatrixShape& shape : info.matrix_shapes) {
      if (shape.m == shape.n && shape.m == shape.k && shape.m * shape.n == 8 * info.subgroup_size) {
        machine.fragment = shape.m;
      }
    }
  }
  return machine;
}

bool spills(const Work& work, const Machine& machine) {
  // A CPU has few registers, and its driver takes up to a minute to compile a large tile.
  constexpr double kCpuRegisters = 72;
  return work.registers > (machine.is_cpu ? kCpuRegisters : kThreadRegisters) ||
         work.registers * work.threads > kRegisters;
}

double nanoseconds(const Work& work, const Rates& rates, const Machine& machine) {
  const double queued =
      std::ceil(static_cast<double>(work.workgroups) / static_cast<double>(machine.units));
  const double room =
      std::floor(std::min({kRegisters / (work.registers * work.threads),
                           kSharedBytes / work.shared_bytes, kThreads / work.threads}));
  const double waves = std::ceil(queued / std::max(room, 1.0));
  const double subgroups = std::ceil(work.threads / kLanes);
  // Each subgroup stays with one scheduler, and the busiest scheduler sets the pace.
  const double turns = std::ceil(queued * subgroups / kSchedulers) * kSchedulers / subgroups;

  const double busy = overlapped(
      {turns * (work.products * rates.product + work.instructions * rates.instruction),
       queued * (work.shared_lines * rates.shared_line + work.cache_lines * rates.cache_line),
       queued * (work.fetched * rates.fetched + work.stored * rates.stored)});
  const double alone =
      (work.products * rates.lone_product + work.instructions * rates.lone_instruction +
       (work.shared_lines + work.cache_lines) * rates.lone_line) /
          subgroups +
      rates.start + work.stages * rates.stage + work.barriers * rates.barrier +
      work.weight_waits * rates.weight_wait;
  return overlapped({busy, waves * alone});
}

}  // namespace shadergen::ops
