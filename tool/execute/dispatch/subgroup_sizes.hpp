#pragma once

#include <shadergen/device_info.hpp>

#include "compile/library.hpp"

namespace shadergen::tool {

// What --subgroup-size asks for.
struct SubgroupChoice {
  bool all = false;             // that the device offers
  std::vector<uint32_t> sizes;  // otherwise these, if there are any
};

// From "all", "32" or "4,16". Throws Error.
SubgroupChoice parse_subgroup_choice(std::string_view text);

// The sizes to run a kernel at, where 0 leaves it to the device or the kernel. With `sanitized`,
// the default is a spread, and a kernel that cannot tell them apart runs once.
std::vector<uint32_t> subgroup_sizes(const SubgroupChoice& choice, const LibraryKernel& kernel,
                                     const DeviceInfo& device, bool sanitized);

// For a result that is wrong at one size, and right at these.
Note assumes_size_note(const std::vector<uint32_t>& right_at);

}  // namespace shadergen::tool
