// All that the layer knows of a VkInstance and of a VkDevice.
#pragma once

#include <vulkan/vk_layer.h>

#include <list>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "sanitize/layer/commands.hpp"
#include "sanitize/layer/queues.hpp"

namespace shadergen::tool::layer {

// The program's objects of one type. A driver may give equal objects the same handle.
template <typename Handle, typename Object>
class Table {
 public:
  Object& add(Handle handle) {
    Entry& entry = entries_[handle];
    if (entry.owners++ == 0) entry.object = std::make_shared<Object>();
    return *entry.object;
  }
  std::shared_ptr<Object> find(Handle handle) const {
    const auto found = entries_.find(handle);
    return found != entries_.end() ? found->second.object : nullptr;
  }
  // The object, if that was its last owner.
  std::shared_ptr<Object> remove(Handle handle) {
    const auto found = entries_.find(handle);
    if (found == entries_.end() || --found->second.owners != 0) return nullptr;
    return std::move(entries_.extract(found).mapped().object);
  }
  void for_each(const auto& visit) const {
    for (const auto& [handle, entry] : entries_) visit(entry.object);
  }

 private:
  struct Entry {
    std::shared_ptr<Object> object;
    size_t owners = 0;
  };
  std::unordered_map<Handle, Entry> entries_;
};

struct Instance {
  VkInstance handle = VK_NULL_HANDLE;
  PFN_vkGetInstanceProcAddr next = nullptr;
  InstanceApi vk;
  bool has_properties2 = true;
};

// Of those that the program turned on.
struct Features {
  bool robust_buffers = false;
  bool robust_images = false;
  bool subgroup_size_control = false;
  bool imageless_framebuffers = false;
  bool several_gpus = false;
};

// Its members are destroyed last to first, and some still call the driver then.
struct Device {
  Instance instance;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice handle = VK_NULL_HANDLE;
  PFN_vkGetDeviceProcAddr next = nullptr;
  PFN_vkSetDeviceLoaderData set_loader_data = nullptr;
  DeviceApi vk;
  Features features;
  SubgroupSupport subgroups;

  // Held while dispatches are checked, and taken before `mutex`.
  std::mutex checking;
  std::unordered_set<std::string> findings;  // the key and kernel of those that have been written

  std::mutex mutex;  // for all below
  Staging staging;
  uint64_t next_space = 1;
  bool ran_at_other_subgroup_size = false;
  Table<VkDeviceMemory, Allocation> allocations;
  Table<VkBuffer, Buffer> buffers;
  Table<VkBufferView, BufferView> buffer_views;
  Table<VkImage, Image> images;
  Table<VkImageView, ImageView> image_views;
  Table<VkSampler, Sampler> samplers;
  Table<VkDescriptorSetLayout, SetLayout> set_layouts;
  Table<VkPipelineLayout, PipelineLayout> pipeline_layouts;
  Table<VkDescriptorUpdateTemplate, UpdateTemplate> templates;
  Table<VkDescriptorSet, DescriptorSet> descriptor_sets;
  std::unordered_map<VkDescriptorPool, std::unordered_set<VkDescriptorSet>> sets_of_pool;
  Table<VkShaderModule, ShaderModule> modules;
  Table<VkPipeline, Kernel> pipelines;
  Table<ShaderHandle, Kernel> shaders;
  Table<VkCommandPool, CommandPool> command_pools;
  Table<VkCommandBuffer, CommandBuffer> command_buffers;
  std::list<std::shared_ptr<Submission>> submissions;  // that have not been seen to finish
};

// From a VkDevice, VkQueue or VkCommandBuffer.
Device& device_of(const void* handle);

// The hook for a vkCreate... whose object `kDescribe(device, info)` describes.
template <auto kTable, auto kCreate, auto kDescribe, typename Info, typename Handle>
VKAPI_ATTR VkResult VKAPI_CALL create_object(VkDevice handle, const Info* info,
                                             const VkAllocationCallbacks* callbacks, Handle* made) {
  Device& device = device_of(handle);
  const VkResult result = (device.vk.*kCreate)(handle, info, callbacks, made);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(device.mutex);
  (device.*kTable).add(*made) = kDescribe(device, *info);
  return result;
}

template <auto kTable, auto kDestroy, typename Handle>
VKAPI_ATTR void VKAPI_CALL destroy_object(VkDevice handle, Handle object,
                                          const VkAllocationCallbacks* callbacks) {
  Device& device = device_of(handle);
  const std::lock_guard lock(device.mutex);
  (device.*kTable).remove(object);
  (device.vk.*kDestroy)(handle, object, callbacks);
}

}  // namespace shadergen::tool::layer
