#include "conv2d/cost.hpp"

#include <algorithm>
#include <cmath>

namespace shadergen::ops {
namespace {

// A multiprocessor of the H100, to which the rates are fitted.
constexpr double kRegisters = 65536;
constexpr double kThreadRegisters = 255;
constexpr double kReservedBytes = 1024;  // of shared memory, for each workgroup
constexpr double kResidentThreads = 2048;
constexpr double kSchedulers = 4;

double overlapped(double overlap, std::initializer_list<double> times) {
  double sum = 0;
  for (const double time : times) sum += std::pow(time, 1 + overlap);
  return std::pow(sum, 1 / (1 + overlap));
}

bool has_half(const WorkEstimate& work, const DeviceTraits& traits) {
  return work.chained && traits.slot == Slot::half;
}

double allowed_registers(const WorkEstimate& work, const DeviceTraits& traits) {
  return std::min(kThreadRegisters, kRegisters / (has_half(work, traits) ? 2 : 1) / work.threads);
}

}  // namespace

DeviceTraits DeviceTraits::of(const DeviceInfo& info) {
  constexpr std::uint32_t kNvidia = 0x10de;
  const VkPhysicalDeviceLimits& limits = info.limits();
  DeviceTraits traits{
      .units = units_of(info),
      .shared_bytes = limits.maxComputeSharedMemorySize,
      .threads = std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
      .is_cpu = info.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU};
  // The tensor kernel needs each lane to hold eight elements of a fragment, and no two lanes the
  // same one. Vulkan has no query for that, so only drivers that are known to do so get it.
  const std::uint32_t vendor = info.properties.vendorID;
  if (vendor == kNvidia || vendor == VK_VENDOR_ID_MESA) {
    for (const MatrixShape& shape : info.matrix_shapes) {
      if (shape.m == shape.n && shape.m == shape.k &&
          shape.m * shape.n == kLaneElements * info.subgroup_size) {
        traits.fragment = shape.m;
      }
    }
  }
  return traits;
}

bool is_practical(const WorkEstimate& work, const DeviceTraits& traits) {
  // A CPU has few registers, and its driver takes up to a minute to compile a large tile.
  constexpr double kMostCpuRegisters = 64;
  constexpr double kMostCpuCode = 250;
  constexpr double kMostCpuThreads = 128;
  constexpr double kMostCode = 2500;
  // Past half a multiprocessor's registers, a kernel does not spill. It only may start later.
  constexpr double kSlotExcess = 1.2;
  if (work.chained && (work.workgroups > traits.units ||
                       work.shared_bytes > slot_bytes(traits.slot, traits.shared_bytes))) {
    return false;
  }
  if (traits.is_cpu) {
    return work.registers <= kMostCpuRegisters && work.code <= kMostCpuCode &&
           work.threads <= kMostCpuThreads;
  }
  const double most = allowed_registers(work, traits) * (has_half(work, traits) ? kSlotExcess : 1);
  return work.registers <= std::min(most, kThreadRegisters) && work.code <= kMostCode;
}

double nanoseconds(const WorkEstimate& work, const CostRates& rates, const DeviceTraits& traits) {
  const double allowed = allowed_registers(work, traits);
  const double registers = std::min(work.registers + rates.spare_registers, allowed);
  const double room =
      std::floor(std::min({kRegisters / (registers * work.threads),
                           rates.shared_bytes / (work.shared_bytes + kReservedBytes),
                           kResidentThreads / work.threads}));
  const double queued =
      std::ceil(static_cast<double>(work.workgroups) / static_cast<double>(traits.units));
  const double waves = std::ceil(queued / std::max(room, 1.0));
  const double subgroups = std::ceil(work.threads / kSubgroupLanes);
  // Each subgroup stays with one scheduler, and the busiest scheduler sets the pace.
  const double turns = std::ceil(queued * subgroups / kSchedulers) * kSchedulers / subgroups;

  const double issue = work.products * rates.product + work.instructions * rates.instruction +
                       work.stages * subgroups * rates.subgroup_stage;
  const double cache = work.shared_lines * rates.shared_line +
                       work.weight_lines * rates.weight_line + work.pixel_lines * rates.pixel_line;
  const double link = work.weight_bytes * rates.weight_byte + work.pixel_bytes * rates.pixel_byte +
                      work.weight_lines * rates.missed_weight_line +
                      work.stored_lines * rates.stored_line;
  const double busy = overlapped(rates.unit_overlap, {turns * issue, queued * cache, queued * link,
                                                      work.tensor_bytes * rates.tensor_byte});

  const double steps =
      work.products * rates.lone_product + work.instructions * rates.lone_instruction +
      work.shared_lines * rates.lone_shared_line + work.weight_lines * rates.lone_weight_line +
      work.pixel_lines * rates.lone_pixel_line;
  const double transfers = (work.weight_bytes + work.pixel_bytes) * rates.lone_byte +
                           work.stored_lines * rates.lone_stored_line;
  const double waits = rates.start + work.stages * rates.stage + work.rounds * rates.round +
                       work.pixel_waits * rates.pixel_wait + work.weight_waits * rates.weight_wait;
  const double alone = steps / subgroups + transfers + waits;

  const double strain = std::max(work.registers / allowed - rates.comfort, 0.0) * rates.crowding +
                        std::max(work.code - rates.cached_code, 0.0) * rates.uncached_code;
  const double late =
      has_half(work, traits) ? 0 : rates.late_start + work.early_bytes * rates.early_byte;
  return rates.launch + late + overlapped(rates.wait_overlap, {busy, waves * alone}) * (1 + strain);
}

double cold_nanoseconds(const WorkEstimate& work, const CostRates& rates,
                        const DeviceTraits& traits) {
  constexpr double kInstructionFetch = 1;
  return nanoseconds(work, rates, traits) + work.code * kInstructionFetch;
}

double nanoseconds_in_network(const WorkEstimate& work, const CostRates& rates,
                              const DeviceTraits& traits) {
  // Past its fixed waits, a chained layer takes longer by these shares, in ResNet-50 at batches 1
  // to 8.
  constexpr double kFixedWaits = 2500;
  constexpr double kHalfSlotLoss = 0.7;
  constexpr double kWholeSlotLoss = 0.3;
  const double own = cold_nanoseconds(work, rates, traits);
  if (!work.chained) return own;
  return own + std::max(own - kFixedWaits, 0.0) *
                   (has_half(work, traits) ? kHalfSlotLoss : kWholeSlotLoss);
}

}  // namespace shadergen::ops
