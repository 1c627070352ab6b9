// The program's command buffers, and the dispatches in them.
#pragma once

#include <unordered_set>

#include "sanitize/layer/snapshot.hpp"

namespace shadergen::tool::layer {

// A recorded dispatch that can be checked each time that it runs.
struct Capture {
  Capture() = default;
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    if (holds_quota) kernel->quota->give_back(shape);
  }

  std::shared_ptr<Kernel> kernel;
  std::string name;  // the kernel's, which the program may change
  std::array<uint32_t, 3> groups{};
  std::array<uint32_t, 3> base_group{};
  std::optional<Range> indirect;  // in place of `groups`
  std::vector<std::byte> push;
  std::vector<Bound> bound;
  std::vector<BoundSet> late_sets;  // if not empty, they give `bound` anew at each submission
  VkFlags reachable_usage = 0;  // of the buffers that it may reach without their being bound now
  Snapshot snapshot;
  Hash shape;
  bool holds_quota = false;  // for its first run
};

struct RecordedDispatch {
  std::shared_ptr<Capture> capture;
  Slice slice;
  // Whether its copies pass through a slice that every run of a command buffer for simultaneous
  // use fills.
  bool is_shared = false;
  bool follows_unchecked_work = false;  // in its command buffer
};

struct SkippedDispatch {
  std::string kernel;
  std::string reason;
  bool runs_at_other_subgroup_size = false;

  friend auto operator<=>(const SkippedDispatch&, const SkippedDispatch&) = default;
};

struct Recording {
  void skip(const Kernel* kernel, std::string reason);

  VkCommandBufferUsageFlags usage = 0;
  uint64_t ended_at = 0;            // by Device::next_space
  bool has_unchecked_work = false;  // a skipped dispatch, or another kind of shader
  std::vector<RecordedDispatch> dispatches;
  std::map<SkippedDispatch, uint64_t> skipped;

  // What is bound at the end so far.
  std::shared_ptr<Kernel> kernel;
  std::vector<BoundSet> sets;
  std::vector<std::byte> push;
  bool is_conditional = false;
};

struct CommandPool {
  uint32_t queue_family = 0;
  bool is_protected = false;
  std::unordered_set<VkCommandBuffer> buffers;
};

struct CommandBuffer {
  std::shared_ptr<CommandPool> pool;
  bool is_secondary = false;
  Recording recording;
};

}  // namespace shadergen::tool::layer
