// Follows command buffers, and what is bound in them.
#include "sanitize/layer/commands.hpp"

#include <algorithm>

#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {
namespace {

CommandPool describe_pool(const Device& /*device*/, const VkCommandPoolCreateInfo& info) {
  return {info.queueFamilyIndex, (info.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0};
}

VKAPI_ATTR VkResult VKAPI_CALL allocate_commands(VkDevice handle,
                                                 const VkCommandBufferAllocateInfo* info,
                                                 VkCommandBuffer* made) {
  Device& device = device_of(handle);
  const VkResult result = device.vk.AllocateCommandBuffers(handle, info, made);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(device.mutex);
  const std::shared_ptr<CommandPool> pool = device.command_pools.find(info->commandPool);
  for (VkCommandBuffer commands : std::span(made, info->commandBufferCount)) {
    device.command_buffers.add(commands) = {pool, info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY};
    pool->buffers.insert(commands);
  }
  return result;
}

// Here and below, the driver lets go of the layer's buffers before the layer destroys them.
VKAPI_ATTR void VKAPI_CALL free_commands(VkDevice handle, VkCommandPool pool, uint32_t count,
                                         const VkCommandBuffer* all) {
  Device& device = device_of(handle);
  const std::lock_guard lock(device.mutex);
  device.vk.FreeCommandBuffers(handle, pool, count, all);
  for (VkCommandBuffer commands : std::span(all, count)) {
    if (const auto freed = device.command_buffers.remove(commands))
      freed->pool->buffers.erase(commands);
  }
}

VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice handle, VkCommandPool pool,
                                        const VkAllocationCallbacks* callbacks) {
  Device& device = device_of(handle);
  const std::lock_guard lock(device.mutex);
  device.vk.DestroyCommandPool(handle, pool, callbacks);
  if (const auto destroyed = device.command_pools.remove(pool)) {
    for (VkCommandBuffer commands : destroyed->buffers) device.command_buffers.remove(commands);
  }
}

VKAPI_ATTR VkResult VKAPI_CALL reset_pool(VkDevice handle, VkCommandPool pool, VkFlags flags) {
  Device& device = device_of(handle);
  const VkResult result = device.vk.ResetCommandPool(handle, pool, flags);
  const std::lock_guard lock(device.mutex);
  for (VkCommandBuffer commands : device.command_pools.find(pool)->buffers) {
    device.command_buffers.find(commands)->recording = {};
  }
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL reset_commands(VkCommandBuffer commands, VkFlags flags) {
  Device& device = device_of(commands);
  const VkResult result = device.vk.ResetCommandBuffer(commands, flags);
  const std::lock_guard lock(device.mutex);
  device.command_buffers.find(commands)->recording = {};
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL begin_commands(VkCommandBuffer commands,
                                              const VkCommandBufferBeginInfo* info) {
  Device& device = device_of(commands);
  const VkResult result = device.vk.BeginCommandBuffer(commands, info);
  const std::lock_guard lock(device.mutex);
  CommandBuffer& state = *device.command_buffers.find(commands);
  state.recording = {.usage = info->flags};
  if (!state.is_secondary || info->pInheritanceInfo == nullptr) return result;
  const auto* const inherited =
      find_in_chain<VkCommandBufferInheritanceConditionalRenderingInfoEXT>(
          info->pInheritanceInfo->pNext,
          VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);
  state.recording.is_conditional =
      inherited != nullptr && inherited->conditionalRenderingEnable != VK_FALSE;
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL end_commands(VkCommandBuffer commands) {
  Device& device = device_of(commands);
  const VkResult result = device.vk.EndCommandBuffer(commands);
  const std::lock_guard lock(device.mutex);
  device.command_buffers.find(commands)->recording.ended_at = device.next_space;
  return result;
}

// The hook that passes a command on, and then calls `kNote(device, recording, arguments...)`.
template <auto kNext, auto kNote, typename... Arguments>
VKAPI_ATTR void VKAPI_CALL follow(VkCommandBuffer commands, Arguments... arguments) {
  Device& device = device_of(commands);
  (device.vk.*kNext)(commands, arguments...);
  const std::lock_guard lock(device.mutex);
  kNote(device, device.command_buffers.find(commands)->recording, arguments...);
}

bool is_compute(VkPipelineBindPoint point) { return point == VK_PIPELINE_BIND_POINT_COMPUTE; }

// For the newer commands, which name stages where the older ones name a bind point.
VkPipelineBindPoint bind_point_of(VkShaderStageFlags stages) {
  return (stages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                     : VK_PIPELINE_BIND_POINT_GRAPHICS;
}

void bind_pipeline(const Device& device, Recording& recording, VkPipelineBindPoint point,
                   VkPipeline pipeline) {
  if (is_compute(point)) recording.kernel = device.pipelines.find(pipeline);
  recording.has_unchecked_work |= !is_compute(point);
}

void bind_shaders(const Device& device, Recording& recording, uint32_t count,
                  const VkShaderStageFlagBits* stages, const ShaderHandle* shaders) {
  for (uint32_t i = 0; i < count; ++i) {
    recording.has_unchecked_work |= stages[i] != VK_SHADER_STAGE_COMPUTE_BIT;
    if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT)
      recording.kernel = shaders != nullptr ? device.shaders.find(shaders[i]) : nullptr;
  }
}

BoundSet& set_at(Recording& recording, uint32_t index) {
  recording.sets.resize(std::max<size_t>(recording.sets.size(), index + 1));
  return recording.sets[index];
}

void bind_sets(const Device& device, Recording& recording, VkPipelineBindPoint point,
               VkPipelineLayout /*layout*/, uint32_t first, uint32_t count,
               const VkDescriptorSet* sets, uint32_t offset_count, const uint32_t* first_offset) {
  if (!is_compute(point)) return;
  std::span offsets(first_offset, offset_count);
  for (uint32_t i = 0; i < count; ++i) {
    const std::shared_ptr<DescriptorSet> set = device.descriptor_sets.find(sets[i]);
    const std::span own =
        offsets.first(std::min<size_t>(set ? set->layout->dynamic_offsets : 0, offsets.size()));
    set_at(recording, first + i) = {set, {own.begin(), own.end()}};
    offsets = offsets.subspan(own.size());
  }
}

void bind_sets2(const Device& device, Recording& recording, const BindDescriptorSetsInfo* info) {
  bind_sets(device, recording, bind_point_of(info->stageFlags), info->layout, info->firstSet,
            info->descriptorSetCount, info->pDescriptorSets, info->dynamicOffsetCount,
            info->pDynamicOffsets);
}

// A push changes only the descriptors that it names. Null for a layout that is not known.
DescriptorSet* pushed_set(const Device& device, Recording& recording, VkPipelineLayout handle,
                          uint32_t index) {
  const auto layout = device.pipeline_layouts.find(handle);
  if (!layout || index >= layout->sets.size() || !layout->sets[index]) return nullptr;
  BoundSet& bound = set_at(recording, index);
  // A copy, as an earlier dispatch may hold the old one.
  bound = {
      std::make_shared<DescriptorSet>(bound.is_pushed ? *bound.set : DescriptorSet{}), {}, true};
  bound.set->layout = layout->sets[index];
  return bound.set.get();
}

void push_writes(const Device& device, Recording& recording, VkPipelineBindPoint point,
                 VkPipelineLayout layout, uint32_t index, uint32_t count,
                 const VkWriteDescriptorSet* writes) {
  if (!is_compute(point)) return;
  if (DescriptorSet* const set = pushed_set(device, recording, layout, index)) {
    for (const auto& write : std::span(writes, count)) apply_write(device, *set, write);
  }
}

void push_writes2(const Device& device, Recording& recording, const PushDescriptorSetInfo* info) {
  push_writes(device, recording, bind_point_of(info->stageFlags), info->layout, info->set,
              info->descriptorWriteCount, info->pDescriptorWrites);
}

void push_template(const Device& device, Recording& recording, VkDescriptorUpdateTemplate handle,
                   VkPipelineLayout layout, uint32_t index, const void* data) {
  const auto update = device.templates.find(handle);
  if (!update || !is_compute(update->bind_point)) return;
  if (DescriptorSet* const set = pushed_set(device, recording, layout, index))
    apply_template(device, *set, *update, data);
}

void push_template2(const Device& device, Recording& recording,
                    const PushDescriptorSetWithTemplateInfo* info) {
  push_template(device, recording, info->descriptorUpdateTemplate, info->layout, info->set,
                info->pData);
}

void push_constants(const Device& /*device*/, Recording& recording, VkPipelineLayout /*layout*/,
                    VkShaderStageFlags stages, uint32_t offset, uint32_t size, const void* values) {
  if (!is_compute(bind_point_of(stages))) return;
  recording.push.resize(std::max<size_t>(recording.push.size(), offset + size));
  std::copy_n(static_cast<const std::byte*>(values), size, recording.push.begin() + offset);
}

void push_constants2(const Device& device, Recording& recording, const PushConstantsInfo* info) {
  push_constants(device, recording, info->layout, info->stageFlags, info->offset, info->size,
                 info->pValues);
}

void begin_conditional(const Device& /*device*/, Recording& recording,
                       const VkConditionalRenderingBeginInfoEXT* /*info*/) {
  recording.is_conditional = true;
}

void end_conditional(const Device& /*device*/, Recording& recording) {
  recording.is_conditional = false;
}

void generate_commands(const Device& /*device*/, Recording& recording, VkBool32 /*preprocessed*/,
                       const void* /*info*/) {
  recording.skip(recording.kernel.get(), "the device generates the commands");
}

void dispatch_otherwise(const Device& /*device*/, Recording& recording, const void* /*info*/) {
  recording.skip(recording.kernel.get(), "the layer does not follow this kind of dispatch");
}

void take_dispatches(Device& device, VkCommandBuffer commands, Recording& into,
                     const Recording& from) {
  for (const auto& [skipped, times] : from.skipped) into.skipped[skipped] += times;
  for (RecordedDispatch dispatch : from.dispatches) {
    try {
      if ((from.usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0) {
        dispatch.slice = device.staging.relocate(device, commands, dispatch.slice);
        dispatch.is_shared = true;
      }
      dispatch.follows_unchecked_work |= into.has_unchecked_work;
      into.dispatches.push_back(dispatch);
    } catch (const Skip& skip) {
      into.skip(dispatch.capture->kernel.get(), skip.reason);
    }
  }
  into.has_unchecked_work |= from.has_unchecked_work;
}

// One at a time, as the same one may come twice.
VKAPI_ATTR void VKAPI_CALL execute_commands(VkCommandBuffer commands, uint32_t count,
                                            const VkCommandBuffer* secondaries) {
  Device& device = device_of(commands);
  const std::lock_guard lock(device.mutex);
  Recording& recording = device.command_buffers.find(commands)->recording;
  uint32_t passed_on = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const Recording& secondary = device.command_buffers.find(secondaries[i])->recording;
    if (!secondary.dispatches.empty() || i + 1 == count) {
      device.vk.CmdExecuteCommands(commands, i + 1 - passed_on, secondaries + passed_on);
      passed_on = i + 1;
    }
    take_dispatches(device, commands, recording, secondary);
  }
}

}  // namespace

void Recording::skip(const Kernel* which, std::string reason) {
  has_unchecked_work = true;
  ++skipped[{which != nullptr ? which->name : "unknown", std::move(reason),
             which != nullptr && which->runs_at_other_subgroup_size}];
}

#define SHADERGEN_FOLLOW(name, note) SHADERGEN_HOOK(name, follow<&DeviceApi::name, note>)

Hooks command_hooks() {
  return {
      SHADERGEN_HOOK(
          CreateCommandPool,
          create_object<&Device::command_pools, &DeviceApi::CreateCommandPool, describe_pool>),
      SHADERGEN_HOOK(DestroyCommandPool, destroy_pool),
      SHADERGEN_HOOK(ResetCommandPool, reset_pool),
      SHADERGEN_HOOK(AllocateCommandBuffers, allocate_commands),
      SHADERGEN_HOOK(FreeCommandBuffers, free_commands),
      SHADERGEN_HOOK(ResetCommandBuffer, reset_commands),
      SHADERGEN_HOOK(BeginCommandBuffer, begin_commands),
      SHADERGEN_HOOK(EndCommandBuffer, end_commands),
      SHADERGEN_HOOK(CmdExecuteCommands, execute_commands),
      SHADERGEN_FOLLOW(CmdBindPipeline, bind_pipeline),
      SHADERGEN_FOLLOW(CmdBindShadersEXT, bind_shaders),
      SHADERGEN_FOLLOW(CmdBindDescriptorSets, bind_sets),
      SHADERGEN_FOLLOW(CmdBindDescriptorSets2, bind_sets2),
      SHADERGEN_FOLLOW(CmdPushDescriptorSetKHR, push_writes),
      SHADERGEN_FOLLOW(CmdPushDescriptorSet2, push_writes2),
      SHADERGEN_FOLLOW(CmdPushDescriptorSetWithTemplateKHR, push_template),
      SHADERGEN_FOLLOW(CmdPushDescriptorSetWithTemplate2, push_template2),
      SHADERGEN_FOLLOW(CmdPushConstants, push_constants),
      SHADERGEN_FOLLOW(CmdPushConstants2, push_constants2),
      SHADERGEN_FOLLOW(CmdBeginConditionalRenderingEXT, begin_conditional),
      SHADERGEN_FOLLOW(CmdEndConditionalRenderingEXT, end_conditional),
      SHADERGEN_FOLLOW(CmdExecuteGeneratedCommandsEXT, generate_commands),
      SHADERGEN_FOLLOW(CmdExecuteGeneratedCommandsNV, generate_commands),
      SHADERGEN_FOLLOW(CmdDispatchIndirect2KHR, dispatch_otherwise),
      SHADERGEN_FOLLOW(CmdDispatchTileQCOM, dispatch_otherwise),
  };
}

}  // namespace shadergen::tool::layer
