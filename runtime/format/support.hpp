#pragma once

#include <vector>

#include "shadergen/device_info.hpp"

namespace shadergen::detail {

// Throws Error for a name that the runtime does not know.
void check_feature_name(std::string_view name);

// Empty for a compute kernel.
std::string why_not_compute(const KernelInfo& kernel);

// A kernel with values for its specialisation constants.
struct SpecializedKernel {
  SpecializedKernel(const KernelInfo& of, std::span<const std::byte> given);

  std::uint64_t workgroup_size(std::size_t axis) const {
    return steps[kernel.workgroup_size[axis]];
  }
  // Of a buffer: all but an array sized at run time.
  std::uint64_t min_bytes(const BindingInfo& binding) const {
    return binding.sized_by != 0 ? steps[binding.sized_by] : binding.min_bytes;
  }
  std::uint64_t push_bytes() const;
  bool needs(std::string_view feature) const;

  const KernelInfo& kernel;
  std::vector<std::uint64_t> constants;
  std::vector<std::uint64_t> steps;
  bool complete = true;  // whether every constant that has no default was given
};

// What the kernel's pipeline must ask for, or 0 for nothing.
std::uint32_t subgroup_size_to_require(const DeviceInfo& device,
                                       const SpecializedKernel& specialized);

// Each check gives what completes "<kernel> ...", or "" if it passes.
std::string check_limit(std::uint64_t needed, std::string_view what, std::uint64_t limit,
                        std::string_view limit_name);
std::string check_locations(const DeviceInfo& device, const SpecializedKernel& specialized);

}  // namespace shadergen::detail
