// From a dispatch's resources to descriptors, with every check that Vulkan leaves to its caller.
#pragma once

#include "hazards.hpp"

namespace shadergen::detail {

inline std::uint64_t least_bytes(const BindingInfo& binding) {
  return std::uint64_t{binding.min_bytes} + (binding.needs_element ? binding.stride : 0);
}

// One recording's. Its arrays are reused, so that a dispatch allocates nothing.
class Descriptors {
 public:
  explicit Descriptors(const std::shared_ptr<Context>& context);

  // Gives what the dispatch touches, and has room for one more use after them. Throws an Error that
  // names the binding. Records nothing.
  std::span<Use> gather(const KernelInfo& kernel, const Pipeline& pipeline,
                        std::span<const Resource> given);
  // Comes after `Hazards::before` has settled the images' layouts in the uses.
  void bind(VkCommandBuffer commands, const Pipeline& pipeline);

 private:
  struct Site {
    const KernelInfo& kernel;
    const BindingInfo& binding;

    [[noreturn]] void refuse(Pieces why) const;
    void check_format(Format format) const;
  };
  // Where the next descriptor and the next use go.
  struct Cursor {
    Descriptor* descriptor;
    Use* use;
  };

  bool is_plain_storage(const BindingInfo& binding, const Resource& resource) const;
  Cursor add_all(const Site& site, std::span<const Resource> given, Cursor at);
  const BufferState& checked_buffer(const Site& site, const Resource& resource, VkFlags usage,
                                    std::uint64_t alignment) const;
  VkDescriptorBufferInfo block(const Site& site, const Resource& resource, Cursor& at);
  VkDescriptorBufferInfo value(const Site& site, const Resource& resource);
  VkDescriptorBufferInfo scratch(std::uint64_t size, std::uint64_t alignment);
  VkBufferView texels(const Site& site, const Resource& resource, Cursor& at);
  VkDescriptorImageInfo image(const Site& site, const Resource& resource, Cursor& at);
  void bind_sets(VkCommandBuffer commands, const Pipeline& pipeline);
  VkDescriptorSet allocate_set(VkDescriptorSetLayout layout, std::uint32_t descriptors);

  const std::shared_ptr<Context> context_;
  const Gpu& gpu_;
  const VkPhysicalDeviceLimits& limits_;
  std::vector<Descriptor> descriptors_;
  std::vector<Use> uses_;
  std::vector<std::pair<Descriptor*, const Use*>> images_;
  std::vector<VkDescriptorSet> sets_;

  std::vector<std::shared_ptr<BufferState>> scratch_;  // uniforms passed by value, and empty ranges
  std::uint64_t scratch_used_ = 0;                     // of the last
  std::vector<Owned<VkDescriptorPool>> pools_;
  std::uint32_t pool_room_ = 0;  // for descriptors of any one type, and for sets, in the last
};

// What every dispatch goes through is here, so that it inlines.

inline bool scalars_agree(const Resource& resource, const BindingInfo& binding) {
  return resource.scalar == binding.scalar || resource.scalar == Scalar::none ||
         binding.scalar == Scalar::none;
}

// The usual case, in a few instructions. All else, and every fault, is for `add_all`.
inline bool Descriptors::is_plain_storage(const BindingInfo& binding,
                                          const Resource& resource) const {
  if (binding.kind != BindingKind::storage_buffer || binding.count != 1 ||
      resource.kind != Resource::Kind::buffer) {
    return false;
  }
  const auto& buffer = *static_cast<const BufferState*>(resource.object);
  return buffer.context == context_ && (buffer.usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) != 0 &&
         (resource.offset & (limits_.minStorageBufferOffsetAlignment - 1)) == 0 &&
         scalars_agree(resource, binding) && resource.size >= least_bytes(binding) &&
         resource.size - 1 < limits_.maxStorageBufferRange;
}

[[gnu::always_inline]] inline std::span<Use> Descriptors::gather(const KernelInfo& kernel,
                                                                 const Pipeline& pipeline,
                                                                 std::span<const Resource> given) {
  if (uses_.size() <= pipeline.descriptors) [[unlikely]] {
    descriptors_.resize(pipeline.descriptors);
    uses_.resize(pipeline.descriptors + 1);
  }
  images_.clear();
  Cursor at{descriptors_.data(), uses_.data()};
  for (const BindingInfo& binding : kernel.bindings) {
    if (binding.access == Access::unused) continue;
    if (binding.slot < given.size() && is_plain_storage(binding, given[binding.slot])) [[likely]] {
      const Resource& resource = given[binding.slot];
      const auto* buffer = static_cast<const BufferState*>(resource.object);
      at.descriptor++->buffer = {buffer->handle, resource.offset, resource.size};
      *at.use++ = {buffer, resource.offset, resource.offset + resource.size,
                   writes(binding.access)};
    } else {
      at = add_all({kernel, binding}, given, at);
    }
  }
  return {uses_.data(), at.use};
}

inline void Descriptors::bind(VkCommandBuffer commands, const Pipeline& pipeline) {
  for (const auto& [descriptor, use] : images_) descriptor->image.imageLayout = use->layout;
  if (pipeline.pushes_descriptors) [[likely]] {
    gpu_.vk.CmdPushDescriptorSetWithTemplateKHR(commands, pipeline.templates[0].get(),
                                                pipeline.layout.get(), 0, descriptors_.data());
  } else if (pipeline.descriptors != 0) {
    bind_sets(commands, pipeline);
  }
}

}  // namespace shadergen::detail
