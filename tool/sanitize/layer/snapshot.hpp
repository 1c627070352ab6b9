// Copies the memory that a dispatch is about to use.
#pragma once

#include "sanitize/layer/bindings.hpp"
#include "sanitize/layer/staging.hpp"

namespace shadergen::tool::layer {

// Ranges that overlap lie in one region.
struct Region {
  Range range;
  uint64_t offset = 0;  // in the slice
};

struct Snapshot {
  // The index of the region that holds all of `range`.
  std::optional<size_t> find(const Range& range) const;

  std::vector<Region> regions;  // sorted
  std::vector<std::pair<std::shared_ptr<Allocation>, std::shared_ptr<const Resource>>> kept_alive;
};

// Adds the buffers of a usage and an age, any of which a dispatch might reach: those that
// `addresses` point into, and then the smallest of the rest, as far as there is memory to spare.
void add_reachable_buffers(const Device& device, VkFlags usage, uint64_t made_since,
                           const std::vector<uint64_t>& addresses,
                           std::vector<CopySource>& sources);

// Records the copies, and gives the slice that they will fill. Throws Skip, and has then recorded
// nothing.
Slice record_snapshot(Device& device, VkCommandBuffer commands, const std::vector<Bound>& bound,
                      std::vector<CopySource> sources, Snapshot& snapshot);

}  // namespace shadergen::tool::layer
