// A model of a convolution kernel's time, by which the built-in choice is made.
#pragma once

#include "shadergen/device.hpp"

namespace shadergen::ops {

struct Machine {
  std::uint64_t units = 0;  // multiprocessors
  std::uint64_t shared_bytes = 0;
  std::uint64_t threads = 0;  // in a workgroup
  bool is_cpu = false;
  std::uint32_t fragment = 0;  // the side of the cooperative matrices, or 0

  static Machine of(const DeviceInfo& info);
};

// What a kernel does. All but `workgroups` are counts for one workgroup.
struct Work {
  std::uint64_t workgroups = 0;
  double threads = 0;
  double registers = 0;  // of a thread
  double shared_bytes = 0;

  // Throughput, over all its threads.
  double products = 0;      // multiply-add instructions
  double instructions = 0;  // of other kinds
  double shared_lines = 0;  // of 128 bytes, read or written
  double cache_lines = 0;   // that loads and stores touch
  double fetched = 0;       // bytes from beyond the multiprocessor
  double stored = 0;

  // Waits that follow one another.
  double stages = 0;
  double barriers = 0;
  double weight_waits = 0;
};

// Nanoseconds for each unit of Work.
struct Rates {
  double product, instruction, shared_line, cache_line, fetched, stored;
  // For one subgroup that has the multiprocessor to itself.
  double lone_product, lone_instruction, lone_line;
  double start, stage, barrier, weight_wait;
};

// Whether it needs more registers than it can have, and so is not worth rating.
bool spills(const Work& work, const Machine& machine);
double nanoseconds(const Work& work, const Rates& rates, const Machine& machine);

}  // namespace shadergen::ops
