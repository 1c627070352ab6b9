#include "sanitize/layer/resources.hpp"

#include <algorithm>

#include "sanitize/layer/device.hpp"

namespace shadergen::tool::layer {
namespace {

// The objects that may outlive the program's call to destroy them do without its allocator.
using Callbacks = const VkAllocationCallbacks*;

VKAPI_ATTR VkResult VKAPI_CALL allocate_memory(VkDevice handle, const VkMemoryAllocateInfo* info,
                                               Callbacks /*callbacks*/, VkDeviceMemory* made) {
  Device& device = device_of(handle);
  const VkResult result = device.vk.AllocateMemory(handle, info, nullptr, made);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(device.mutex);
  Allocation& allocation = device.allocations.add(*made);
  allocation.space = device.next_space++;
  allocation.is_host_pointer =
      find_in_chain<void>(info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT) !=
      nullptr;
  return result;
}

template <auto kTable, auto kDestroy, typename Handle>
VKAPI_ATTR void VKAPI_CALL destroy_resource(VkDevice handle, Handle resource,
                                            Callbacks /*callbacks*/) {
  Device& device = device_of(handle);
  // A check looks addresses up among the buffers that are alive.
  check_arrived(device);
  const auto destroy = [&device, resource] {
    (device.vk.*kDestroy)(device.handle, resource, nullptr);
  };
  const std::lock_guard lock(device.mutex);
  if (const auto found = (device.*kTable).remove(resource)) {
    found->destroy = destroy;
  } else {
    destroy();
  }
}

template <auto kTable, typename Handle>
void note_binding(Device& device, Handle handle, VkDeviceMemory memory, VkDeviceSize offset) {
  const std::lock_guard lock(device.mutex);
  const auto resource = (device.*kTable).find(handle);
  const auto allocation = device.allocations.find(memory);
  if (!resource || !allocation) return;
  resource->memory = allocation;
  if constexpr (std::is_same_v<decltype(*resource), Buffer&>) {
    resource->range = {allocation->space, offset, resource->range.size};
  }
}

template <auto kTable, auto kBind, typename Handle>
VKAPI_ATTR VkResult VKAPI_CALL bind_memory(VkDevice handle, Handle resource, VkDeviceMemory memory,
                                           VkDeviceSize offset) {
  Device& device = device_of(handle);
  const VkResult result = (device.vk.*kBind)(handle, resource, memory, offset);
  if (result == VK_SUCCESS) note_binding<kTable>(device, resource, memory, offset);
  return result;
}

template <auto kTable, auto kBind, auto kResource, typename Info>
VKAPI_ATTR VkResult VKAPI_CALL bind_memories(VkDevice handle, uint32_t count, const Info* infos) {
  Device& device = device_of(handle);
  const VkResult result = (device.vk.*kBind)(handle, count, infos);
  if (result != VK_SUCCESS) return result;
  for (const Info& info : std::span(infos, count)) {
    note_binding<kTable>(device, info.*kResource, info.memory, info.memoryOffset);
  }
  return result;
}

uint64_t usage_of(const VkBufferCreateInfo& info) {
  const auto* const wide = find_in_chain<Flags2CreateInfo>(info.pNext, kBufferUsageFlags2);
  return wide != nullptr ? wide->flags : info.usage;
}

VkBufferCreateInfo made_copyable(VkBufferCreateInfo info, ChainEditor& editor) {
  constexpr VkFlags kReadByKernels =
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
      VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
      VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  if ((usage_of(info) & kReadByKernels) == 0) return info;
  info.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
  if (auto* const wide = editor.edit<Flags2CreateInfo>(info.pNext, kBufferUsageFlags2)) {
    wide->flags |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
  }
  return info;
}

VKAPI_ATTR VkResult VKAPI_CALL create_buffer(VkDevice handle, const VkBufferCreateInfo* given,
                                             Callbacks /*callbacks*/, VkBuffer* made) {
  Device& device = device_of(handle);
  ChainEditor editor;
  const VkBufferCreateInfo info = made_copyable(*given, editor);
  const VkResult result = device.vk.CreateBuffer(handle, &info, nullptr, made);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(device.mutex);
  Buffer& buffer = device.buffers.add(*made);
  buffer.handle = *made;
  buffer.usage = usage_of(info);
  buffer.made_at = device.next_space;
  buffer.range = {device.next_space++, 0, info.size};
  buffer.is_sparse = (info.flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0;
  buffer.can_be_copied = (buffer.usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) != 0 &&
                         (info.flags & VK_BUFFER_CREATE_PROTECTED_BIT) == 0;
  return result;
}

VKAPI_ATTR void VKAPI_CALL get_buffer_requirements(VkDevice handle,
                                                   const VkDeviceBufferMemoryRequirements* given,
                                                   VkMemoryRequirements2* requirements) {
  ChainEditor editor;
  const VkBufferCreateInfo info = made_copyable(*given->pCreateInfo, editor);
  VkDeviceBufferMemoryRequirements question = *given;
  question.pCreateInfo = &info;
  device_of(handle).vk.GetDeviceBufferMemoryRequirements(handle, &question, requirements);
}

VKAPI_ATTR VkDeviceAddress VKAPI_CALL get_buffer_address(VkDevice handle,
                                                         const VkBufferDeviceAddressInfo* info) {
  Device& device = device_of(handle);
  const VkDeviceAddress address = device.vk.GetBufferDeviceAddress(handle, info);
  const std::lock_guard lock(device.mutex);
  if (const auto buffer = device.buffers.find(info->buffer)) buffer->address = address;
  return address;
}

BufferView describe_buffer_view(const Device& device, const VkBufferViewCreateInfo& info) {
  return {device.buffers.find(info.buffer), info.format, info.offset, info.range};
}

VkImageCreateInfo made_copyable(const Device& device, VkImageCreateInfo info) {
  constexpr VkFlags kReadByKernels = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
  // Another process, or an imageless framebuffer, must be told the very same usage.
  const bool usage_is_promised =
      find_in_chain<void>(info.pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO) !=
          nullptr ||
      find_in_chain<void>(info.pNext, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR) !=
          nullptr ||
      (device.features.imageless_framebuffers &&
       (info.usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) != 0);
  if ((info.usage & kReadByKernels) == 0 || usage_is_promised ||
      info.tiling > VK_IMAGE_TILING_LINEAR || format_of(info.format) == Format::unknown) {
    return info;
  }
  VkImageFormatProperties limits;
  const VkFlags usage = info.usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  if (device.instance.vk.GetPhysicalDeviceImageFormatProperties(
          device.physical, info.format, info.imageType, info.tiling, usage, info.flags, &limits) ==
      VK_SUCCESS) {
    info.usage = usage;
  }
  return info;
}

VKAPI_ATTR VkResult VKAPI_CALL create_image(VkDevice handle, const VkImageCreateInfo* given,
                                            Callbacks /*callbacks*/, VkImage* made) {
  Device& device = device_of(handle);
  const VkImageCreateInfo info = made_copyable(device, *given);
  const VkResult result = device.vk.CreateImage(handle, &info, nullptr, made);
  if (result != VK_SUCCESS) return result;
  const std::lock_guard lock(device.mutex);
  Image& image = device.images.add(*made);
  image.handle = *made;
  image.info = info;
  image.info.pNext = image.info.pQueueFamilyIndices = nullptr;
  image.range.space = device.next_space++;
  image.is_sparse = (info.flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT) != 0;
  image.can_be_copied = (info.usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) != 0;
  return result;
}

VKAPI_ATTR void VKAPI_CALL get_image_requirements(VkDevice handle,
                                                  const VkDeviceImageMemoryRequirements* given,
                                                  VkMemoryRequirements2* requirements) {
  const Device& device = device_of(handle);
  const VkImageCreateInfo info = made_copyable(device, *given->pCreateInfo);
  VkDeviceImageMemoryRequirements question = *given;
  question.pCreateInfo = &info;
  device.vk.GetDeviceImageMemoryRequirements(handle, &question, requirements);
}

std::string why_unsupported(const Image* image, const VkImageViewCreateInfo& view) {
  if (image == nullptr) return "an image belongs to a swapchain";
  for (const VkFormat format : {view.format, image->info.format}) {
    if (format_of(format) == Format::unknown) return unknown_format(format);
  }
  if (image->info.samples != VK_SAMPLE_COUNT_1_BIT) return "an image is multisampled";
  if (!image->can_be_copied) return "an image cannot be copied";
  if ((image->info.imageType == VK_IMAGE_TYPE_3D) != (view.viewType == VK_IMAGE_VIEW_TYPE_3D) ||
      find_in_chain<void>(view.pNext, kImageViewSliced) != nullptr) {
    return "an image view shows slices of a 3D image";
  }
  const auto& [r, g, b, a] = view.components;
  int unchanged = VK_COMPONENT_SWIZZLE_R;
  for (const VkComponentSwizzle swizzle : {r, g, b, a}) {
    if (swizzle != unchanged++ && swizzle != VK_COMPONENT_SWIZZLE_IDENTITY)
      return "an image view has a swizzle";
  }
  return {};
}

ImageView describe_view(Device& device, const VkImageViewCreateInfo& info) {
  const std::shared_ptr<Image> image = device.images.find(info.image);
  ImageView view{.image = image, .unsupported = why_unsupported(image.get(), info)};
  if (!view.unsupported.empty()) return view;
  const VkImageCreateInfo& whole = image->info;
  const VkImageSubresourceRange& part = info.subresourceRange;
  const uint32_t levels = std::min(part.levelCount, whole.mipLevels - part.baseMipLevel);
  const uint32_t layers = std::min(part.layerCount, whole.arrayLayers - part.baseArrayLayer);
  // Views share their image's space, so that races between them show, if they are unbroken in it.
  const bool is_unbroken = levels == 1 || layers == whole.arrayLayers;
  const uint64_t space = is_unbroken ? image->range.space : device.next_space++;
  const Format format = format_of(info.format);
  uint64_t offset = 0;
  for (uint32_t level = 0; level < part.baseMipLevel + levels; ++level) {
    const auto shrunk = [&](uint32_t size) { return std::max(size >> level, 1U); };
    const VkExtent3D extent{shrunk(whole.extent.width), shrunk(whole.extent.height),
                            shrunk(whole.extent.depth)};
    const uint64_t size =
        uint64_t{extent.width} * extent.height * extent.depth * facts(format).texel_bytes();
    for (uint32_t layer = 0; layer < whole.arrayLayers; ++layer) {
      const bool shown = level >= part.baseMipLevel && layer - part.baseArrayLayer < layers;
      if (shown) view.subresources.push_back({{space, offset, size}, level, layer, extent});
      if (shown || is_unbroken) offset += size;
    }
  }
  const Subresource& first = view.subresources.front();
  view.range = {space, first.range.offset,
                view.subresources.back().range.end() - first.range.offset};
  view.texels = {format,
                 static_cast<ImageShape>(info.viewType),
                 {first.extent.width, first.extent.height, first.extent.depth},
                 layers,
                 levels};
  return view;
}

std::array<float, 4> border_of(const VkSamplerCreateInfo& info) {
  switch (info.borderColor) {
    case VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK:
    case VK_BORDER_COLOR_INT_OPAQUE_BLACK:
      return {0, 0, 0, 1};
    case VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE:
    case VK_BORDER_COLOR_INT_OPAQUE_WHITE:
      return {1, 1, 1, 1};
    default:
      break;
  }
  std::array<float, 4> border{};
  if (const auto* const custom = find_in_chain<VkSamplerCustomBorderColorCreateInfoEXT>(
          info.pNext, VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT)) {
    for (size_t i = 0; i < border.size(); ++i) {
      if (info.borderColor == VK_BORDER_COLOR_FLOAT_CUSTOM_EXT)
        border[i] = custom->customBorderColor.float32[i];
      if (info.borderColor == VK_BORDER_COLOR_INT_CUSTOM_EXT)
        border[i] = static_cast<float>(custom->customBorderColor.int32[i]);
    }
  }
  return border;
}

Sampler describe_sampler(const Device& /*device*/, const VkSamplerCreateInfo& info) {
  const auto mode = [](VkSamplerAddressMode address) {
    return static_cast<sanitize::AddressMode>(address);
  };
  const auto* const reduction = find_in_chain<VkSamplerReductionModeCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO);
  const bool is_plain = info.compareEnable == VK_FALSE &&
                        std::max(info.magFilter, info.minFilter) <= VK_FILTER_LINEAR &&
                        (reduction == nullptr ||
                         reduction->reductionMode == VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE);
  return {.state = {.linear = info.magFilter == VK_FILTER_LINEAR,
                    .linear_minified = info.minFilter == VK_FILTER_LINEAR,
                    .linear_between_levels = info.mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR,
                    .unnormalized = info.unnormalizedCoordinates != VK_FALSE,
                    .address = {mode(info.addressModeU), mode(info.addressModeV),
                                mode(info.addressModeW)},
                    .border = border_of(info)},
          .unsupported = is_plain ? "" : "a sampler compares, reduces or filters cubically",
          .changes_level = info.mipLodBias != 0 || info.minLod > 0,
          .max_level = info.maxLod};
}

}  // namespace

bool BoundResource::is_usable() const {
  const std::shared_ptr<Allocation> allocation = memory.lock();
  return !is_destroyed() && (is_sparse || (allocation && !allocation->is_destroyed()));
}

Format format_of(VkFormat format) {
  const auto* const found =
      std::ranges::find(kFormats, static_cast<int>(format), &FormatFacts::vk_format);
  return found != std::end(kFormats) ? static_cast<Format>(found - kFormats) : Format::unknown;
}

std::string unknown_format(VkFormat format) {
  return fmt::format("the interpreter lacks VkFormat {}", static_cast<int>(format));
}

Hooks resource_hooks() {
  using D = Device;
  using A = DeviceApi;
  return {
      SHADERGEN_HOOK(AllocateMemory, allocate_memory),
      SHADERGEN_HOOK(FreeMemory, destroy_resource<&D::allocations, &A::FreeMemory>),
      SHADERGEN_HOOK(CreateBuffer, create_buffer),
      SHADERGEN_HOOK(DestroyBuffer, destroy_resource<&D::buffers, &A::DestroyBuffer>),
      SHADERGEN_HOOK(BindBufferMemory, bind_memory<&D::buffers, &A::BindBufferMemory>),
      SHADERGEN_HOOK(
          BindBufferMemory2,
          bind_memories<&D::buffers, &A::BindBufferMemory2, &VkBindBufferMemoryInfo::buffer>),
      SHADERGEN_HOOK(GetDeviceBufferMemoryRequirements, get_buffer_requirements),
      SHADERGEN_HOOK(GetBufferDeviceAddress, get_buffer_address),
      SHADERGEN_HOOK(CreateBufferView,
                     create_object<&D::buffer_views, &A::CreateBufferView, describe_buffer_view>),
      SHADERGEN_HOOK(DestroyBufferView, destroy_object<&D::buffer_views, &A::DestroyBufferView>),
      SHADERGEN_HOOK(CreateImage, create_image),
      SHADERGEN_HOOK(DestroyImage, destroy_resource<&D::images, &A::DestroyImage>),
      SHADERGEN_HOOK(BindImageMemory, bind_memory<&D::images, &A::BindImageMemory>),
      SHADERGEN_HOOK(
          BindImageMemory2,
          bind_memories<&D::images, &A::BindImageMemory2, &VkBindImageMemoryInfo::image>),
      SHADERGEN_HOOK(GetDeviceImageMemoryRequirements, get_image_requirements),
      SHADERGEN_HOOK(CreateImageView,
                     create_object<&D::image_views, &A::CreateImageView, describe_view>),
      SHADERGEN_HOOK(DestroyImageView, destroy_object<&D::image_views, &A::DestroyImageView>),
      SHADERGEN_HOOK(CreateSampler,
                     create_object<&D::samplers, &A::CreateSampler, describe_sampler>),
      SHADERGEN_HOOK(DestroySampler, destroy_object<&D::samplers, &A::DestroySampler>),
  };
}

}  // namespace shadergen::tool::layer
