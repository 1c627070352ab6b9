#pragma once

#include <shadergen/device.hpp>

#include "execute/arrays/compare.hpp"
#include "execute/dispatch/subgroup_sizes.hpp"

namespace shadergen::tool {

struct Assignment {
  std::string name;
  std::string value;
};

struct RunOptions {
  std::optional<std::array<uint64_t, 3>> size;  // without one, the spec gives the launch
  bool in_groups = false;                       // what `size` counts; otherwise threads
  size_t case_number = 0;                       // of the spec's test; 0 for the first that applies
  std::vector<Assignment> binds, sets, saves, expects;
  uint64_t seed = 1;
  Tolerance tolerance;
  uint32_t repeat = 1;
  bool zero_unset = false;  // members that `sets` leaves out; otherwise they are an error
  bool sanitize = false;
  bool statistics = false;
  SubgroupChoice subgroups;
  DeviceOptions device{.robust_access = true};
};

}  // namespace shadergen::tool
