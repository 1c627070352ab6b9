// From a dispatch's resources to descriptors, with every check that Vulkan leaves to its caller.
#pragma once

#include "vulkan/commands/hazards.hpp"

namespace shadergen::detail {

// One recording's. Its arrays are reused, so that a dispatch allocates nothing.
class Descriptors {
 public:
  Descriptors(const std::shared_ptr<DeviceState>& device_state, Hazards& hazards);

  // Makes room for the pipeline's dispatches.
  void prepare(const Pipeline& pipeline);
  // `gather` and `Hazards::before` for a plain pipeline, in far fewer instructions. False, with
  // nothing recorded, if a resource is empty or at fault.
  bool gather_plain(const Pipeline& pipeline, std::span<const Resource> given);
  // Gives `unbound` and what the dispatch touches through its bindings. Throws an Error that names
  // the binding. Records nothing.
  std::span<ResourceUse> gather(const KernelInfo& kernel, const Pipeline& pipeline,
                                std::span<const Resource> given,
                                std::span<const ResourceUse> unbound);
  // Comes after `Hazards::before` has settled the images' layouts in the uses.
  void bind(VkCommandBuffer commands, const Pipeline& pipeline);
  // The same where the pipeline pushes its descriptors, and has no images.
  void push(VkCommandBuffer commands, const Pipeline& pipeline) const {
    device_.vk.CmdPushDescriptorSetWithTemplateKHR(commands, pipeline.templates[0].get(),
                                                   pipeline.layout.get(), 0, descriptors_.data());
  }

 private:
  struct BindingSite {
    const KernelInfo& kernel;
    const BindingInfo& binding;
    std::uint64_t least_bytes;

    std::string text(MessageParts why) const;
    [[noreturn]] void refuse(MessageParts why) const;
    [[noreturn]] void unsupported(MessageParts why) const;
    void check_format(Format format) const;
  };

  void add_all(const BindingSite& site, std::span<const Resource> given);
  void check_samplers(const BindingSite& site, std::span<const Resource> given) const;
  void add_use(const BindingSite& site, const ResourceState& resource, std::uint64_t begin,
               std::uint64_t end, VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED);
  const BufferState& checked_buffer(const BindingSite& site, const Resource& resource,
                                    VkFlags usage, std::uint64_t alignment) const;
  VkDescriptorBufferInfo block(const BindingSite& site, const Resource& resource);
  VkDescriptorBufferInfo value(const BindingSite& site, const Resource& resource);
  VkDescriptorBufferInfo scratch(std::uint64_t size, std::uint64_t alignment);
  VkBufferView texels(const BindingSite& site, const Resource& resource);
  VkDescriptorImageInfo image(const BindingSite& site, const Resource& resource);
  void bind_sets(VkCommandBuffer commands, const Pipeline& pipeline);
  VkDescriptorSet allocate_set(VkDescriptorSetLayout layout, std::uint32_t descriptors);

  const std::shared_ptr<DeviceState> device_state_;
  const LogicalDevice& device_;
  const VkPhysicalDeviceLimits& limits_;
  const std::uint64_t storage_mask_;  // of an offset's bits that must be clear
  Hazards& hazards_;
  std::vector<Descriptor> descriptors_;
  std::vector<ResourceUse> uses_;
  Descriptor* next_descriptor_ = nullptr;
  ResourceUse* next_use_ = nullptr;
  std::vector<std::pair<Descriptor*, const ResourceUse*>> images_;
  std::vector<VkDescriptorSet> sets_;

  std::vector<std::shared_ptr<BufferState>> scratch_;  // uniforms passed by value, and empty ranges
  std::uint64_t scratch_used_ = 0;                     // of the last
  std::vector<Owned<VkDescriptorPool>> pools_;
  std::uint32_t pool_room_ = 0;  // for descriptors of any one type, and for sets, in the last
};

}  // namespace shadergen::detail
