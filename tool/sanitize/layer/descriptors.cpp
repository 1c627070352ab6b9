#include "sanitize/layer/descriptors.hpp"

#include <cstring>

#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {
namespace {

// An update that runs past the end of a binding goes on in the next.
class Cursor {
 public:
  Cursor(const SetLayout& layout, uint32_t binding, uint32_t first_element)
      : at_(layout.bindings.find(binding)), end_(layout.bindings.end()), element_(first_element) {
    settle();
  }

  explicit operator bool() const { return at_ != end_; }
  uint32_t binding() const { return at_->first; }
  const LayoutBinding& declared() const { return at_->second; }
  uint32_t element() const { return element_; }
  void advance() {
    ++element_;
    settle();
  }

 private:
  void settle() {
    for (; at_ != end_ && element_ >= at_->second.count; ++at_) element_ -= at_->second.count;
  }

  std::map<uint32_t, LayoutBinding>::const_iterator at_;
  std::map<uint32_t, LayoutBinding>::const_iterator end_;
  uint32_t element_;
};

template <typename T>
constexpr size_t kSizeOf = sizeof(T);  // NOLINT(bugprone-sizeof-expression): a handle is a pointer

template <typename T>
T read_unaligned(const std::byte* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, kSizeOf<T>);
  return value;
}

bool is_texel_buffer(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

bool is_buffer(VkDescriptorType type) {
  return type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER &&
         type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

Slot read_slot(const Device& device, VkDescriptorType type, const std::byte* data) {
  Slot slot{.type = type};
  if (is_buffer(type)) {
    const auto info = read_unaligned<VkDescriptorBufferInfo>(data);
    slot.is_null = info.buffer == VK_NULL_HANDLE;
    slot.buffer = {device.buffers.find(info.buffer), VK_FORMAT_UNDEFINED, info.offset, info.range};
  } else if (is_texel_buffer(type)) {
    const auto handle = read_unaligned<VkBufferView>(data);
    slot.is_null = handle == VK_NULL_HANDLE;
    if (const auto view = device.buffer_views.find(handle)) slot.buffer = *view;
  } else if (type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
    const auto info = read_unaligned<VkDescriptorImageInfo>(data);
    if (type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
      slot.sampler = device.samplers.find(info.sampler);
    if (type == VK_DESCRIPTOR_TYPE_SAMPLER) return slot;
    slot.is_null = info.imageView == VK_NULL_HANDLE;
    slot.view = device.image_views.find(info.imageView);
    slot.layout = info.imageLayout;
  }
  return slot;
}

std::byte& inline_byte(DescriptorSet& set, const Cursor& at) {
  std::vector<std::byte>& block = set.inline_blocks[at.binding()];
  block.resize(at.declared().count);
  return block[at.element()];
}

void apply_entry(const Device& device, DescriptorSet& set,
                 const VkDescriptorUpdateTemplateEntry& entry, const void* data) {
  const auto* const bytes = static_cast<const std::byte*>(data) + entry.offset;
  Cursor at(*set.layout, entry.dstBinding, entry.dstArrayElement);
  for (uint32_t i = 0; i < entry.descriptorCount && at; ++i, at.advance()) {
    if (entry.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
      inline_byte(set, at) = bytes[i];
    } else {
      set.slots[at.binding()][at.element()] =
          read_slot(device, entry.descriptorType, bytes + i * entry.stride);
    }
  }
}

void apply_copy(const Device& device, const VkCopyDescriptorSet& copy) {
  const auto source = device.descriptor_sets.find(copy.srcSet);
  const auto target = device.descriptor_sets.find(copy.dstSet);
  if (!source || !target) return;
  Cursor from(*source->layout, copy.srcBinding, copy.srcArrayElement);
  Cursor to(*target->layout, copy.dstBinding, copy.dstArrayElement);
  for (uint32_t i = 0; i < copy.descriptorCount && from && to; ++i, from.advance(), to.advance()) {
    const std::map<uint32_t, Slot>& slots = source->slots[from.binding()];
    if (from.declared().type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
      inline_byte(*target, to) = inline_byte(*source, from);
    } else if (const auto found = slots.find(from.element()); found != slots.end()) {
      target->slots[to.binding()][to.element()] = found->second;
    } else {
      target->slots[to.binding()].erase(to.element());
    }
  }
}

SetLayout describe_layout(const Device& device, const VkDescriptorSetLayoutCreateInfo& info) {
  const auto* const flags = find_in_chain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  SetLayout layout{.for_descriptor_buffers =
                       (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) !=
                       0};
  for (uint32_t i = 0; i < info.bindingCount; ++i) {
    const VkDescriptorSetLayoutBinding& given = info.pBindings[i];
    LayoutBinding& binding = layout.bindings[given.binding];
    binding = {given.descriptorType, given.descriptorCount,
               flags != nullptr && i < flags->bindingCount ? flags->pBindingFlags[i] : 0};
    if (binding.type > VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER ||
        given.pImmutableSamplers == nullptr) {
      continue;
    }
    for (const VkSampler sampler : std::span(given.pImmutableSamplers, binding.count)) {
      binding.immutable_samplers.push_back(device.samplers.find(sampler));
    }
  }
  for (auto& [number, binding] : layout.bindings) {
    binding.first_dynamic_offset = layout.dynamic_offsets;
    if (is_dynamic(binding.type)) layout.dynamic_offsets += binding.count;
  }
  return layout;
}

PipelineLayout describe_pipeline_layout(const Device& device,
                                        const VkPipelineLayoutCreateInfo& info) {
  PipelineLayout layout;
  for (const VkDescriptorSetLayout set : std::span(info.pSetLayouts, info.setLayoutCount)) {
    layout.sets.push_back(device.set_layouts.find(set));
  }
  return layout;
}

UpdateTemplate describe_template(const Device& /*device*/,
                                 const VkDescriptorUpdateTemplateCreateInfo& info) {
  const std::span entries(info.pDescriptorUpdateEntries, info.descriptorUpdateEntryCount);
  const bool pushes = info.templateType != VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET;
  return {{entries.begin(), entries.end()},
          pushes ? info.pipelineBindPoint : VK_PIPELINE_BIND_POINT_COMPUTE};
}

VKAPI_ATTR VkResult VKAPI_CALL allocate_sets(VkDevice handle,
                                             const VkDescriptorSetAllocateInfo* info,
                                             VkDescriptorSet* made) {
  Device& device = device_of(handle);
  const VkResult result = device.vk.AllocateDescriptorSets(handle, info, made);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(device.mutex);
  for (uint32_t i = 0; i < info->descriptorSetCount; ++i) {
    device.descriptor_sets.add(made[i]) = {device.set_layouts.find(info->pSetLayouts[i])};
    device.sets_of_pool[info->descriptorPool].insert(made[i]);
  }
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL free_sets(VkDevice handle, VkDescriptorPool pool, uint32_t count,
                                         const VkDescriptorSet* sets) {
  Device& device = device_of(handle);
  const std::lock_guard lock(device.mutex);
  for (const VkDescriptorSet set : std::span(sets, count)) {
    device.descriptor_sets.remove(set);
    device.sets_of_pool[pool].erase(set);
  }
  return device.vk.FreeDescriptorSets(handle, pool, count, sets);
}

template <auto kNext, typename Last>
VKAPI_ATTR auto VKAPI_CALL empty_pool(VkDevice handle, VkDescriptorPool pool, Last last) {
  Device& device = device_of(handle);
  const std::lock_guard lock(device.mutex);
  for (const VkDescriptorSet set : device.sets_of_pool[pool]) device.descriptor_sets.remove(set);
  device.sets_of_pool.erase(pool);
  return (device.vk.*kNext)(handle, pool, last);
}

VKAPI_ATTR void VKAPI_CALL update_sets(VkDevice handle, uint32_t write_count,
                                       const VkWriteDescriptorSet* writes, uint32_t copy_count,
                                       const VkCopyDescriptorSet* copies) {
  Device& device = device_of(handle);
  device.vk.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
  const std::lock_guard lock(device.mutex);
  for (const VkWriteDescriptorSet& write : std::span(writes, write_count)) {
    if (const auto set = device.descriptor_sets.find(write.dstSet))
      apply_write(device, *set, write);
  }
  for (const VkCopyDescriptorSet& copy : std::span(copies, copy_count)) apply_copy(device, copy);
}

VKAPI_ATTR void VKAPI_CALL update_with_template(VkDevice handle, VkDescriptorSet target,
                                                VkDescriptorUpdateTemplate used, const void* data) {
  Device& device = device_of(handle);
  device.vk.UpdateDescriptorSetWithTemplate(handle, target, used, data);
  const std::lock_guard lock(device.mutex);
  const auto set = device.descriptor_sets.find(target);
  const auto update = device.templates.find(used);
  if (set && update) apply_template(device, *set, *update, data);
}

}  // namespace

void apply_write(const Device& device, DescriptorSet& set, const VkWriteDescriptorSet& write) {
  const auto apply_array = [&]<typename T>(const T* items) {
    const VkDescriptorUpdateTemplateEntry entry{.dstBinding = write.dstBinding,
                                                .dstArrayElement = write.dstArrayElement,
                                                .descriptorCount = write.descriptorCount,
                                                .descriptorType = write.descriptorType,
                                                .stride = kSizeOf<T>};
    if (items != nullptr) apply_entry(device, set, entry, static_cast<const void*>(items));
  };
  if (write.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
    const auto* const block = find_in_chain<VkWriteDescriptorSetInlineUniformBlock>(
        write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
    if (block != nullptr) apply_array(static_cast<const std::byte*>(block->pData));
  } else if (is_buffer(write.descriptorType)) {
    apply_array(write.pBufferInfo);
  } else if (is_texel_buffer(write.descriptorType)) {
    apply_array(write.pTexelBufferView);
  } else if (write.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
    apply_array(write.pImageInfo);
  }
}

void apply_template(const Device& device, DescriptorSet& set, const UpdateTemplate& update,
                    const void* data) {
  for (const auto& entry : update.entries) apply_entry(device, set, entry, data);
}

Hooks descriptor_hooks() {
  using D = Device;
  using A = DeviceApi;
  return {
      SHADERGEN_HOOK(
          CreateDescriptorSetLayout,
          create_object<&D::set_layouts, &A::CreateDescriptorSetLayout, describe_layout>),
      SHADERGEN_HOOK(DestroyDescriptorSetLayout,
                     destroy_object<&D::set_layouts, &A::DestroyDescriptorSetLayout>),
      SHADERGEN_HOOK(
          CreatePipelineLayout,
          create_object<&D::pipeline_layouts, &A::CreatePipelineLayout, describe_pipeline_layout>),
      SHADERGEN_HOOK(DestroyPipelineLayout,
                     destroy_object<&D::pipeline_layouts, &A::DestroyPipelineLayout>),
      SHADERGEN_HOOK(
          CreateDescriptorUpdateTemplate,
          create_object<&D::templates, &A::CreateDescriptorUpdateTemplate, describe_template>),
      SHADERGEN_HOOK(DestroyDescriptorUpdateTemplate,
                     destroy_object<&D::templates, &A::DestroyDescriptorUpdateTemplate>),
      SHADERGEN_HOOK(AllocateDescriptorSets, allocate_sets),
      SHADERGEN_HOOK(FreeDescriptorSets, free_sets),
      SHADERGEN_HOOK(ResetDescriptorPool, empty_pool<&A::ResetDescriptorPool, VkFlags>),
      SHADERGEN_HOOK(DestroyDescriptorPool,
                     empty_pool<&A::DestroyDescriptorPool, const VkAllocationCallbacks*>),
      SHADERGEN_HOOK(UpdateDescriptorSets, update_sets),
      SHADERGEN_HOOK(UpdateDescriptorSetWithTemplate, update_with_template),
  };
}

}  // namespace shadergen::tool::layer
