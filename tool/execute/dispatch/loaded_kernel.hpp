#pragma once

#include "compile/library.hpp"

namespace shadergen::tool {

// One kernel as the runtime reads it.
struct LoadedKernel {
  std::string tables;
  std::vector<bool> length_is_read;  // of each binding
  ComputedConstants computed;

  const KernelInfo& info() const;
};

using SharedKernel = std::shared_ptr<const LoadedKernel>;

// `subgroup_size`, unless it is 0, is required of a kernel that requires none itself.
SharedKernel load_kernel(const LibraryKernel& kernel, uint32_t subgroup_size = 0);

}  // namespace shadergen::tool
