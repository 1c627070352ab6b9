// What `shadergen run` dispatches, as its flags or the kernel's spec describe it.
#pragma once

#include "execute/launch/cases.hpp"
#include "execute/run/options.hpp"

namespace shadergen::tool {

struct RunLaunch {
  Workload workload;
  Work work;  // of its last dispatch
  std::map<std::string, Tensor> tensors;
  // The tensor of each --save and --expect, and what each --expect's file holds.
  std::vector<std::string> saved, compared;
  std::vector<Array> expected;
  // What to add where a tensor is wrong.
  std::map<std::string, std::vector<Note>> advice;
  Diagnostics notes;
};

// These throw Error, or Unsupported.
RunLaunch launch_from_flags(const SharedKernel& kernel, const RunOptions& options,
                            const DeviceInfo& device);
RunLaunch launch_from_spec(Catalogue& catalogue, const RunOptions& options,
                           const DeviceInfo& device, uint32_t subgroup_size, Watch& watch);

}  // namespace shadergen::tool
