// What the program's descriptor sets hold.
#pragma once

#include <map>

#include "sanitize/layer/resources.hpp"

namespace shadergen::tool::layer {

struct Device;

inline bool is_dynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

struct LayoutBinding {
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
  uint32_t count = 0;
  VkDescriptorBindingFlags flags = 0;
  uint32_t first_dynamic_offset = 0;  // among those of its set
  std::vector<std::shared_ptr<const Sampler>> immutable_samplers;
};

struct SetLayout {
  std::map<uint32_t, LayoutBinding> bindings;
  uint32_t dynamic_offsets = 0;
  bool for_descriptor_buffers = false;
};

struct PipelineLayout {
  std::vector<std::shared_ptr<const SetLayout>> sets;
};

// One descriptor, as it was written.
struct Slot {
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
  bool is_null = false;
  BufferView buffer;  // with no format unless it is a texel buffer
  std::weak_ptr<const ImageView> view;
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  std::shared_ptr<const Sampler> sampler;
};

struct DescriptorSet {
  std::shared_ptr<const SetLayout> layout;
  std::map<uint32_t, std::map<uint32_t, Slot>> slots;  // by binding and element
  std::map<uint32_t, std::vector<std::byte>> inline_blocks;
};

struct UpdateTemplate {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  VkPipelineBindPoint bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
};

struct BoundSet {
  std::shared_ptr<DescriptorSet> set;
  std::vector<uint32_t> dynamic_offsets;
  bool is_pushed = false;
};

// The device's mutex must be held for these.
void apply_write(const Device& device, DescriptorSet& set, const VkWriteDescriptorSet& write);
void apply_template(const Device& device, DescriptorSet& set, const UpdateTemplate& update,
                    const void* data);

}  // namespace shadergen::tool::layer
