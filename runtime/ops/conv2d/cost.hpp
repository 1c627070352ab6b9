// A model of a convolution kernel's time, by which the built-in choice is made.
#pragma once

#include "common/chain.hpp"

namespace shadergen::ops {

// The multiprocessor that the model counts for.
inline constexpr std::uint32_t kSubgroupLanes = 32;
inline constexpr std::uint32_t kLineBytes =
    128;  // of a cache line, and across shared memory's banks
inline constexpr std::uint32_t kSectorBytes = 32;  // the least that a load moves
inline constexpr std::uint32_t kVectorBytes = 16;  // of a vec4, the widest access

// The elements of a cooperative matrix that each lane holds, as the tensor kernel needs it.
inline constexpr std::uint32_t kLaneElements = 8;

// What the choice of a kernel depends on, of a device.
struct DeviceTraits {
  std::uint64_t units = 0;  // multiprocessors
  std::uint64_t shared_bytes = 0;
  std::uint64_t threads = 0;  // in a workgroup
  bool is_cpu = false;
  std::uint32_t fragment = 0;  // the side of the cooperative matrices, or 0
  Slot slot = Slot::half;      // of its chained kernels

  static DeviceTraits of(const DeviceInfo& info);
};

// What a kernel does. From `threads` on, these are counts for one workgroup.
struct WorkEstimate {
  bool chained = false;
  std::uint64_t workgroups = 0;
  double tensor_bytes = 0;
  double threads = 0;
  double registers = 0;  // of a thread
  double shared_bytes = 0;
  double code = 0;  // instructions in the main loop, once unrolled

  // Throughput, over all its threads. A line is kLineBytes.
  double products = 0;      // multiply-add instructions
  double instructions = 0;  // of other kinds
  double shared_lines = 0;  // read or written
  double weight_lines = 0;  // that loads touch
  double pixel_lines = 0;
  double weight_bytes = 0;  // from beyond the multiprocessor
  double early_bytes = 0;   // of weights, which a chained kernel loads before it waits
  double pixel_bytes = 0;
  double stored_lines = 0;

  // Waits that follow one another.
  double stages = 0;
  double rounds = 0;  // of adding up split sums
  double pixel_waits = 0;
  double weight_waits = 0;
};

// Nanoseconds for each unit of a WorkEstimate, where not said otherwise.
struct CostRates {
  // For a multiprocessor that has plenty to do: its schedulers, its L1 cache and its link to L2.
  double product, instruction, subgroup_stage;
  double shared_line, weight_line, pixel_line;
  double weight_byte, pixel_byte, missed_weight_line, stored_line;
  // For one workgroup that has the multiprocessor to itself.
  double lone_product, lone_instruction, lone_shared_line, lone_weight_line, lone_pixel_line;
  double lone_byte, lone_stored_line, start, stage, round, pixel_wait, weight_wait;
  // For the whole device.
  double launch, tensor_byte;
  // What a multiprocessor's workgroups share, and what a thread takes beyond its needs.
  double shared_bytes, spare_registers;
  // The share of the allowed registers past which they get scarce, and how steeply time then grows.
  // The same for the instructions that fit a cache.
  double comfort, crowding, cached_code, uncached_code;
  // Activities that overlap take the p-norm of their times, with these values of p - 1.
  double unit_overlap, wait_overlap;
  // For a chained kernel with a whole slot, which starts only as the one before it ends.
  double late_start = 0, early_byte = 0;
};

// Fitted to an H100 by tests/benchmarks/kernel_fit.cpp.
extern const CostRates kTensorRates, kChannelsLastRates, kChainedTensorRates, kTiledRates,
    kDepthwiseRates, kChainedDepthwiseRates;

// False for one that would spill many registers or take long to compile, and for a chained one
// whose workgroups do not each have a slot.
bool is_practical(const WorkEstimate& work, const DeviceTraits& traits);
double nanoseconds(const WorkEstimate& work, const CostRates& rates, const DeviceTraits& traits);
// That is for a layer which repeats. This is for one whose code is in no cache.
double cold_nanoseconds(const WorkEstimate& work, const CostRates& rates,
                        const DeviceTraits& traits);
// And this for one among others, with which it shares the way to memory.
double nanoseconds_in_network(const WorkEstimate& work, const CostRates& rates,
                              const DeviceTraits& traits);

}  // namespace shadergen::ops
