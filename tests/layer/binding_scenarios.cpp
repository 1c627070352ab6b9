#include <array>
#include <cstring>

#include "sanitize/layer/newer_vulkan.hpp"
#include "scenario.hpp"

namespace shadergen::scenarios {
namespace {

constexpr VkFlags kPushed = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;

void storage_buffer(uint32_t index) {
  Gpu gpu({});
  Poke(gpu).bind_buffers().run(index);
}

void uniform_buffer(uint32_t index) {
  Gpu gpu({});
  Poke(gpu, "uniform", {.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER}).bind_buffers().run(index);
}

// Both bindings lie in x, and the fault is past y's range but within the buffer.
void overlapping_ranges(uint32_t index) {
  Gpu gpu({});
  Poke poke(gpu);
  poke.whole_y = {poke.x.handle, 256, kElements * sizeof(uint32_t)};
  poke.x.words[0] = index;
  poke.y.words = poke.x.words + 64;
  VkCommandBuffer commands = gpu.begin();
  poke.bind_buffers().dispatch(commands);
  poke.finish(commands, index);
}

// One write runs on from binding 0 into an array, and that set is then copied.
void copied_array(uint32_t index) {
  Gpu gpu({});
  Poke poke(gpu, "array", {.count = 3});
  const std::array infos{poke.whole_y, poke.whole_y, poke.whole_y, poke.whole_x};
  VkWriteDescriptorSet write = poke.write_of(0, infos.data());
  write.descriptorCount = infos.size();
  poke.update(write);
  poke.set = gpu.set(poke.layout);
  const std::array<VkCopyDescriptorSet, 2> copies{
      {{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, write.dstSet, 0, 0, poke.set, 0, 0, 1},
       {VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, write.dstSet, 1, 0, poke.set, 1, 0, 3}}};
  vkUpdateDescriptorSets(gpu.device, 0, nullptr, copies.size(), copies.data());
  poke.run(index);
}

// Its data are the descriptors of x, nothing and y.
VkDescriptorUpdateTemplate make_template(const Poke& poke, VkDescriptorUpdateTemplateType type) {
  constexpr size_t kSize = sizeof(VkDescriptorBufferInfo);
  const std::array<VkDescriptorUpdateTemplateEntry, 2> entries{
      {{0, 0, 1, poke.type, 2 * kSize, kSize}, {1, 0, 1, poke.type, 0, kSize}}};
  return poke.gpu.make(
      vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
      {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0, 2, entries.data(),
       type, poke.layout.set, VK_PIPELINE_BIND_POINT_COMPUTE, poke.layout.pipeline});
}

void update_template(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu);
  const std::array data{poke.whole_x, VkDescriptorBufferInfo{}, poke.whole_y};
  vkUpdateDescriptorSetWithTemplate(
      gpu.device, poke.set, make_template(poke, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET),
      data.data());
  poke.run(index);
}

void push_descriptors(uint32_t index) {
  Gpu gpu({.extensions = {"VK_KHR_push_descriptor"}});
  const Poke poke(gpu, "storage", {.flags = kPushed});
  poke.x.words[0] = index;
  VkCommandBuffer commands = gpu.begin();
  for (const auto& write : {poke.write_of(0, &poke.whole_y), poke.write_of(1, &poke.whole_x)}) {
    gpu.function<PFN_vkCmdPushDescriptorSetKHR>("vkCmdPushDescriptorSetKHR")(
        commands, VK_PIPELINE_BIND_POINT_COMPUTE, poke.layout.pipeline, 0, 1, &write);
  }
  poke.dispatch(commands);
  poke.finish(commands, index);
}

void push_template(uint32_t index) {
  Gpu gpu({.extensions = {"VK_KHR_push_descriptor"}});
  const Poke poke(gpu, "storage", {.flags = kPushed});
  poke.x.words[0] = index;
  const std::array data{poke.whole_x, VkDescriptorBufferInfo{}, poke.whole_y};
  VkCommandBuffer commands = gpu.begin();
  gpu.function<PFN_vkCmdPushDescriptorSetWithTemplateKHR>("vkCmdPushDescriptorSetWithTemplateKHR")(
      commands, make_template(poke, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR),
      poke.layout.pipeline, 0, data.data());
  poke.dispatch(commands);
  poke.finish(commands, index);
}

void maintenance6(uint32_t index) {
  using namespace tool::layer;
  Gpu gpu({.extensions = {"VK_KHR_maintenance6"}, .validation = false});
  const Poke poke(gpu);
  poke.bind_buffers().x.words[0] = 10;
  VkCommandBuffer commands = gpu.begin();
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, poke.pipeline);
  const uint32_t bias = index - 10;
  const PushConstantsInfo push{static_cast<VkStructureType>(1000545004),
                               nullptr,
                               poke.layout.pipeline,
                               VK_SHADER_STAGE_COMPUTE_BIT,
                               0,
                               4,
                               &bias};
  gpu.function<CommandWith<PushConstantsInfo>>("vkCmdPushConstants2KHR")(commands, &push);
  const BindDescriptorSetsInfo sets{static_cast<VkStructureType>(1000545003),
                                    nullptr,
                                    VK_SHADER_STAGE_COMPUTE_BIT,
                                    poke.layout.pipeline,
                                    0,
                                    1,
                                    &poke.set};
  gpu.function<CommandWith<BindDescriptorSetsInfo>>("vkCmdBindDescriptorSets2KHR")(commands, &sets);
  vkCmdDispatch(commands, 1, 1, 1);
  poke.finish(commands, index);
}

void dynamic_offsets(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu, "storage", {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC});
  const VkDescriptorBufferInfo word{poke.x.handle, 256, 4};
  poke.bind_buffers().update(poke.write_of(1, &word));
  std::fill_n(poke.x.words, 256, decoy(index));
  poke.x.words[(256 + 512) / 4] = index;
  VkCommandBuffer commands = gpu.begin();
  const std::array<uint32_t, 2> offsets{0, 512};
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, poke.layout.pipeline, 0, 1,
                          &poke.set, 2, offsets.data());
  poke.dispatch(commands);
  poke.finish(commands, index);
}

void inline_block(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu, "uniform", {.type = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, .count = 16});
  const VkWriteDescriptorSetInlineUniformBlock block{
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, nullptr, 4, &index};
  VkWriteDescriptorSet write = poke.write_of(1, nullptr);
  write.pNext = &block;
  write.descriptorCount = 4;
  poke.update(write);
  poke.bind_buffers().run(index);
}

// With `is_new`, the buffer did not exist when the commands were recorded.
void update_after_bind(uint32_t index, bool is_new) {
  Gpu gpu({.extensions = {"VK_EXT_descriptor_indexing"}});
  const Poke poke(gpu, "array",
                  {.count = 3,
                   .binding_flags = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                    VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT,
                   .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT});
  const auto point_at = [&](const Buffer& buffer) {
    const VkDescriptorBufferInfo info{buffer.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = poke.write_of(1, &info);
    write.dstArrayElement = 2;
    poke.update(write);
  };
  const Buffer first = gpu.unowned_buffer(16, kAnyUse);
  first.words[0] = decoy(index);
  poke.update(poke.write_of(0, &poke.whole_y));
  point_at(first);
  VkCommandBuffer commands = gpu.begin();
  poke.fill(commands, index);
  poke.dispatch(commands);
  check(vkEndCommandBuffer(commands));
  const Buffer second = is_new ? gpu.buffer(16, kAnyUse) : poke.x;
  if (is_new) second.words[0] = index;
  point_at(second);
  gpu.destroy(first);
  gpu.run({commands});
  poke.expect_result(index);
}

void null_descriptor(uint32_t index) {
  VkPhysicalDeviceRobustness2FeaturesEXT features{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
      .nullDescriptor = VK_TRUE};
  Gpu gpu({.extensions = {"VK_EXT_robustness2"}, .features = &features});
  Poke poke(gpu);
  poke.whole_x.buffer = VK_NULL_HANDLE;
  VkCommandBuffer commands = gpu.begin();
  poke.bind_buffers().dispatch(commands, index);
  poke.finish(commands, index);
}

// The address is in a buffer, and another buffer that has one is destroyed before the submission.
void buffer_address(uint32_t index, bool is_new) {
  Gpu gpu({});
  const Poke poke(gpu, "address");
  constexpr VkFlags kAddressed = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  const Buffer unrelated = gpu.unowned_buffer(64, kAddressed);
  Buffer target = gpu.buffer(64, kAddressed);
  target.words[2] = decoy(index);
  VkCommandBuffer commands = gpu.begin();
  vkCmdFillBuffer(commands, target.handle, 8, 4, index);
  barrier(commands);
  poke.bind_buffers().dispatch(commands);
  check(vkEndCommandBuffer(commands));
  gpu.destroy(unrelated);
  if (is_new) {
    target = gpu.buffer(64, kAddressed);
    target.words[2] = index;
  }
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                       target.handle};
  const VkDeviceAddress address = vkGetBufferDeviceAddress(gpu.device, &info) + 8;
  std::memcpy(poke.x.words, &address, sizeof address);
  gpu.run({commands});
  poke.expect_result(index);
}

// Two dispatches are recorded before the buffer between them is made. The first sets the word that
// the second takes its index from.
void chain_through_new_buffer(uint32_t index) {
  Gpu gpu({.extensions = {"VK_EXT_descriptor_indexing"}});
  const LayoutOptions late{.binding_flags = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT,
                           .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT};
  Poke first(gpu, "storage", late);
  Poke second(gpu, "storage", late);
  VkCommandBuffer commands = gpu.begin();
  first.bind_buffers().bind(commands);
  vkCmdDispatch(commands, 2, 1, 1);
  barrier(commands);
  second.bind_buffers().dispatch(commands, index - 1);
  check(vkEndCommandBuffer(commands));
  first.whole_y.buffer = second.whole_x.buffer = gpu.buffer(64, kAnyUse).handle;
  first.bind_buffers();
  second.bind_buffers();
  gpu.run({commands});
  second.expect_result(index);
}

void texel_buffer(uint32_t index) {
  Gpu gpu({});
  const Poke poke(gpu, "texel", {.type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER});
  VkBufferView view = gpu.make(vkCreateBufferView, vkDestroyBufferView,
                               {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0,
                                poke.x.handle, VK_FORMAT_R32G32_UINT, 256, VK_WHOLE_SIZE});
  VkWriteDescriptorSet write = poke.write_of(1, nullptr);
  write.pTexelBufferView = &view;
  poke.bind_buffers().update(write);
  std::fill_n(poke.x.words, 256, decoy(index));
  poke.x.words[64 + 2] = index;
  VkCommandBuffer commands = gpu.begin();
  poke.dispatch(commands);
  poke.finish(commands, index);
}

// The index is in the second level of the second layer. The kernel runs twice, to show that the
// image is left in its layout.
void image(uint32_t index, bool is_sampled,
           VkComponentSwizzle red = VK_COMPONENT_SWIZZLE_IDENTITY) {
  Gpu gpu({});
  VkSampler sampler = gpu.make(vkCreateSampler, vkDestroySampler,
                               {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .maxLod = 1});
  const Poke poke(gpu, is_sampled ? "sampled" : "image",
                  {.type = is_sampled ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                                      : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                   .immutable_sampler = is_sampled ? &sampler : nullptr});
  const VkFormat format = is_sampled ? VK_FORMAT_R8G8B8A8_UINT : VK_FORMAT_R32_UINT;
  VkImage texels =
      gpu.image(format, is_sampled ? VK_IMAGE_USAGE_SAMPLED_BIT : VK_IMAGE_USAGE_STORAGE_BIT);
  const VkImageSubresourceRange all{VK_IMAGE_ASPECT_COLOR_BIT, 0, 2, 0, 2};
  const VkImageSubresourceRange last{VK_IMAGE_ASPECT_COLOR_BIT, 1, 1, 1, 1};
  const VkImageSubresourceRange last_layer{VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 1,
                                           1};
  const VkDescriptorImageInfo info{
      VK_NULL_HANDLE,
      gpu.make(vkCreateImageView, vkDestroyImageView,
               {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                nullptr,
                0,
                texels,
                is_sampled ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                format,
                {red},
                is_sampled ? last_layer : last}),
      is_sampled ? VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL : VK_IMAGE_LAYOUT_GENERAL};
  VkWriteDescriptorSet write = poke.write_of(1, nullptr);
  write.pImageInfo = &info;
  poke.bind_buffers().update(write);

  VkCommandBuffer commands = gpu.begin();
  constexpr VkImageLayout kClearing = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
  transition(commands, texels, VK_IMAGE_LAYOUT_UNDEFINED, kClearing);
  for (const auto& [value, range] : {std::pair(decoy(index), all), std::pair(index, last)}) {
    const VkClearColorValue colour{.uint32 = {value, value, value, value}};
    vkCmdClearColorImage(commands, texels, kClearing, &colour, 1, &range);
    barrier(commands);
  }
  transition(commands, texels, kClearing, info.imageLayout);
  poke.dispatch(commands);
  poke.dispatch(commands);
  poke.finish(commands, index);
}

}  // namespace

Scenarios binding_scenarios() {
  return {{"storage_buffer", storage_buffer},
          {"uniform_buffer", uniform_buffer},
          {"overlapping_ranges", overlapping_ranges},
          {"copied_array", copied_array},
          {"update_template", update_template},
          {"push_descriptors", push_descriptors},
          {"push_template", push_template},
          {"maintenance6", maintenance6},
          {"dynamic_offsets", dynamic_offsets},
          {"inline_block", inline_block},
          {"update_after_bind", [](uint32_t index) { update_after_bind(index, false); }},
          {"update_to_new_buffer", [](uint32_t index) { update_after_bind(index, true); }},
          {"chain_through_new_buffer", chain_through_new_buffer},
          {"null_descriptor", null_descriptor},
          {"buffer_address", [](uint32_t index) { buffer_address(index, false); }},
          {"address_of_new_buffer", [](uint32_t index) { buffer_address(index, true); }},
          {"texel_buffer", texel_buffer},
          {"storage_image", [](uint32_t index) { image(index, false); }},
          {"sampled_image", [](uint32_t index) { image(index, true); }},
          {"swizzled_image", [](uint32_t index) { image(index, true, VK_COMPONENT_SWIZZLE_G); }}};
}

}  // namespace shadergen::scenarios
