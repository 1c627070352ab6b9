// The counter that stands in for barriers between a recording's chained dispatches.
#pragma once

#include "vulkan/commands/hazards.hpp"

namespace shadergen::detail {

class Recording;

// Throws if a kernel that waits on a counter has been given none.
void check_unchained(const KernelInfo& kernel, std::span<const std::byte> push);

// It counts the workgroups that have finished. Each first waits for those of the earlier
// dispatches, so the count passes the total of one dispatch before the next adds to it.
class Chain {
 public:
  explicit Chain(Recording& recording) : recording_(recording) {}

  // Records what must come before a chained dispatch with these uses. Returns its push constants
  // with the counter filled in, which last until the next call.
  std::span<const std::byte> before(const KernelInfo& kernel, std::span<const std::byte> push,
                                    std::span<ResourceUse> uses, std::uint64_t workgroups);

 private:
  void start_counter();

  Recording& recording_;
  VkDeviceAddress counter_ = 0;
  std::uint32_t workgroups_ = 0;  // that add to it, so far
  std::vector<std::byte> push_;
};

}  // namespace shadergen::detail
