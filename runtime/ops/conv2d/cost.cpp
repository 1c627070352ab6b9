#include "conv2d/cost.hpp"

#include <algorithm>
#include <cmath>

namespace shadergen::ops {
namespace {

// A multiprocessor of the H100, to which the rates are fitted.
constexpr double kRegisters = 65536;
constexpr double kThreadRegisters = 255;
constexpr double kReservedBytes = 1024;  // of shared memory, for each workgroup
constexpr double kThreads = 2048;
constexpr double kSchedulers = 4;
constexpr double kLanes = 32;

double overlapped(double overlap, std::initializer_list<double> times) {
  double sum = 0;
  for (const double time : times) sum += std::pow(time, 1 + overlap);
  return std::pow(sum, 1 / (1 + overlap));
}

double allowed_registers(const Work& work) {
  return std::min(kThreadRegisters, kRegisters / work.threads);
}

}  // namespace

// clang-format off
const Rates kTensorRates{
    1.57, 0.201, 6.91, 0.292, 0.827, 0.53, 0.00764, 0.0158, 0.228, 0.104, 0.239, 0.143, 1.18,
    0.0844, 0.376, 0.00209, 1.06, 269, 87, 43.9, 30.3, 2870, 51200, 6.79, 0.784, 0.527, 1770,
    0.000113, 7.27, 0.0804};
const Rates kTiledRates{
    0.122, 0.159, 6.54, 0.378, 0.112, 0.507, 0.00179, 0.00402, 0.094, 0.327, 0.454, 0.0258, 0.063,
    0.0777, 0.0683, 0.00585, 3.02, 57.7, 136, 268, 50, 2590, 52300, 10.4, 0.611, 0.511, 2180,
    3.61e-05, 1.08, 0.248};
// clang-format on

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

bool is_practical(const Work& work, const Machine& machine) {
  // A CPU has few registers, and its driver takes up to a minute to compile a large tile.
  if (machine.is_cpu) return work.registers <= 64 && work.code <= 250 && work.threads <= 128;
  return work.registers <= allowed_registers(work) && work.code <= 2500;
}

double nanoseconds(const Work& work, const Rates& rates, const Machine& machine) {
  const double allowed = allowed_registers(work);
  const double registers = std::min(work.registers + rates.spare_registers, allowed);
  const double room = std::floor(std::min(
      {kRegisters / (registers * work.threads),
       rates.shared_bytes / (work.shared_bytes + kReservedBytes), kThreads / work.threads}));
  const double queued =
      std::ceil(static_cast<double>(work.workgroups) / static_cast<double>(machine.units));
  const double waves = std::ceil(queued / std::max(room, 1.0));
  const double subgroups = std::ceil(work.threads / kLanes);
  // Each subgroup stays with one scheduler, and the busiest scheduler sets the pace.
  const double turns = std::ceil(queued * subgroups / kSchedulers) * kSchedulers / subgroups;

  const double issue = work.products * rates.product + work.instructions * rates.instruction +
                       work.stages * subgroups * rates.subgroup_stage;
  const double cache = work.shared_lines * rates.shared_line +
                       work.weight_lines * rates.weight_line + work.pixel_lines * rates.pixel_line;
  const double link = work.weight_bytes * rates.weight_byte + work.pixel_bytes * rates.pixel_byte +
                      work.weight_lines * rates.missed_weight_line +
                      work.stored_lines * rates.stored_line;
  const double busy =
      overlapped(rates.unit_overlap, {turns * issue, queued * cache, queued * link});

  const double steps =
      work.products * rates.lone_product + work.instructions * rates.lone_instruction +
      work.shared_lines * rates.lone_shared_line + work.weight_lines * rates.lone_weight_line +
      work.pixel_lines * rates.lone_pixel_line;
  const double transfers = (work.weight_bytes + work.pixel_bytes) * rates.lone_byte +
                           work.stored_lines * rates.lone_stored_line;
  const double waits = rates.start + work.stages * rates.stage + work.rounds * rates.round +
                       work.weight_waits * rates.weight_wait;
  const double alone = steps / subgroups + transfers + waits;

  const double strain = std::max(work.registers / allowed - rates.comfort, 0.0) * rates.crowding +
                        std::max(work.code - rates.cached_code, 0.0) * rates.uncached_code;
  return rates.launch + overlapped(rates.wait_overlap, {busy, waves * alone}) * (1 + strain);
}

}  // namespace shadergen::ops
