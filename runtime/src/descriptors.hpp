// From a dispatch's resources to descriptors, with every check that Vulkan leaves to its caller.
#pragma once

#include "hazards.hpp"

namespace shadergen::detail {

// One recording's. Its arrays are reused, so that a dispatch allocates nothing.
class Descriptors {
 public:
  explicit Descriptors(const std::shared_ptr<Context>& context);

  // Throws an Error that names the binding. Records nothing.
  void gather(const KernelInfo& kernel, const Pipeline& pipeline, std::span<const Resource> given);
  // Comes after `Hazards::before` has settled the images' layouts in `uses`.
  void bind(VkCommandBuffer commands, const KernelInfo& kernel, const Pipeline& pipeline);

  std::vector<Use> uses;

 private:
  struct Site {
    const KernelInfo& kernel;
    const BindingInfo& binding;

    [[noreturn]] void refuse(Pieces why) const;
    void check_format(Format format) const;
  };

  void prepare(const Pipeline& pipeline);
  void add(const Site& site, const Resource& resource, std::size_t index);
  const BufferState& checked_buffer(const Site& site, const Resource& resource, VkFlags usage,
                                    std::uint64_t alignment) const;
  VkDescriptorBufferInfo block(const Site& site, const Resource& resource);
  VkDescriptorBufferInfo value(const Site& site, const Resource& resource);
  VkDescriptorBufferInfo scratch(std::uint64_t size, std::uint64_t alignment);
  VkBufferView texels(const Site& site, const Resource& resource);
  VkDescriptorImageInfo image(const Site& site, const Resource& resource, std::size_t index);
  VkDescriptorSet allocate_set(VkDescriptorSetLayout layout, std::uint32_t descriptors);

  const std::shared_ptr<Context>& context_;
  const Gpu& gpu_;
  const Pipeline* prepared_ = nullptr;  // that `writes_` is for
  std::vector<VkWriteDescriptorSet> writes_;
  std::vector<VkDescriptorBufferInfo> buffers_;
  std::vector<VkDescriptorImageInfo> images_;
  std::vector<VkBufferView> texel_views_;
  std::vector<std::pair<std::size_t, std::size_t>> image_uses_;  // indices of `images_` and `uses`
  std::vector<VkDescriptorSet> sets_;

  std::vector<std::shared_ptr<BufferState>> scratch_;  // uniforms passed by value, and empty ranges
  std::uint64_t scratch_used_ = 0;                     // of the last
  std::vector<Owned<VkDescriptorPool>> pools_;
  std::uint32_t pool_room_ = 0;  // for descriptors of any one type, and for sets, in the last
};

}  // namespace shadergen::detail
