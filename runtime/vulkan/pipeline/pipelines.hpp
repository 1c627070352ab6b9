#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "format/support.hpp"
#include "vulkan/pipeline/pipeline_cache.hpp"

namespace shadergen::detail {

// A dispatch gathers an array of these, in the order of its bindings, for the driver's templates.
union Descriptor {
  VkDescriptorBufferInfo buffer;
  VkDescriptorImageInfo image;
  VkBufferView texels;
};

inline bool means_unset(const ConstantInfo& constant, const ConstantValue& value) {
  return constant.derived && value.is_set != 0 && value.bits == constant.default_bits;
}

// A binding of a plain pipeline, with its checks in the form that is quickest to make.
struct PlainInput {
  std::uint64_t least_bytes;
  std::uint64_t spare_bytes;  // that it may have beyond those
  std::uint32_t slot;
  std::uint32_t scalars;  // a bit for each that it takes
  bool writes;
};

// It holds nothing of its kernel's library, which may be unloaded before the device goes.
struct Pipeline {
  // Whether it is the one for a kernel with these constants.
  bool serves(const KernelInfo& kernel, std::span<const std::byte> given) const {
    if (kernel.id[0] != id[0] || kernel.id[1] != id[1]) return false;
    for (std::size_t i = 0; i < constants.size(); ++i) {
      const ConstantInfo& constant = kernel.constants[i];
      const ConstantValue value = given_value(constant, given);
      const bool same = value.is_set != 0
                            ? value.bits == constants[i] && !means_unset(constant, value)
                            : !constant.required && constant.default_bits == constants[i];
      if (!same) return false;
    }
    return true;
  }

  std::array<std::uint64_t, 2> id;
  std::vector<std::uint64_t> constants;
  std::array<std::uint32_t, 3> workgroup_size;
  VkPushConstantRange push{};
  std::uint32_t push_bytes = 0;  // that a call must give
  bool pushes_descriptors = false;
  bool follows_addresses = false;  // so nobody can tell what it touches
  std::uint32_t descriptors = 0;
  std::vector<std::uint64_t> least_bytes;  // by the kernel's bindings
  // A plain pipeline pushes single storage buffers, and touches nothing else. Any other has none.
  std::vector<PlainInput> plain_inputs;
  std::vector<Owned<VkDescriptorSetLayout>> set_layouts;
  Owned<VkPipelineLayout> layout;
  std::vector<Owned<VkDescriptorUpdateTemplate>> templates;  // by set; null for an empty one
  Owned<VkPipeline> handle;
};

class Pipelines {
 public:
  explicit Pipelines(const LogicalDevice& device) : device_(device), cache_(device) {}

  // Makes it on first use. Throws Error if the kernel cannot run here.
  const Pipeline& get(const KernelInfo& kernel, std::span<const std::byte> constants);
  // Of a pipeline that is made for this alone.
  std::vector<PipelineStatistic> statistics(const KernelInfo& kernel,
                                            std::span<const std::byte> constants) const;
  void save();
  void count(DeviceStatistics& statistics);

 private:
  const LogicalDevice& device_;
  PipelineCache cache_;
  std::atomic<bool> unsaved_ = false;
  std::mutex mutex_;
  std::vector<std::uint64_t> key_;  // kept, so that a look-up allocates nothing
  std::map<std::vector<std::uint64_t>, Pipeline> made_;  // by id and constants
};

}  // namespace shadergen::detail
