#include <algorithm>

#include "vulkan/memory/resource_state.hpp"

namespace shadergen::detail {
namespace {

struct Geometry {
  VkImageType type;
  VkExtent3D extent;
  std::uint32_t layers;
  VkImageCreateFlags flags;
};

// Vulkan has no empty images, so one of those gets a texel that nothing reaches.
Geometry geometry_of(const ImageOptions& options) {
  const ImageShape shape = options.shape;
  const bool cube = shape == ImageShape::cube || shape == ImageShape::cube_array;
  const bool line = shape == ImageShape::d1 || shape == ImageShape::d1_array;
  const std::uint32_t depth = std::max(options.extent.depth, 1U);
  const bool solid = shape == ImageShape::d3;
  return {
      solid  ? VK_IMAGE_TYPE_3D
      : line ? VK_IMAGE_TYPE_1D
             : VK_IMAGE_TYPE_2D,
      {std::max(options.extent.width, 1U), std::max(options.extent.height, 1U), solid ? depth : 1},
      solid ? 1 : depth,
      cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0};
}

template <typename Fault = Error>
[[noreturn]] void fail_image(const ImageOptions& options, MessageParts why) {
  const Extent& extent = options.extent;
  throw Fault(
      concat({"cannot make a ", extent.width, "x", extent.height, "x", extent.depth, " ",
              facts(options.format).name, " ", name_of(options.shape), " image: ", concat(why)}));
}

void check_shape(const LogicalDevice& device, const ImageOptions& options) {
  const auto [width, height, depth] = options.extent;
  const bool square = width == height && depth != 0;
  // By ImageShape.
  const bool fits[] = {height <= 1 && depth <= 1, depth <= 1,  true,
                       square && depth == 6,      height <= 1, true,
                       square && depth % 6 == 0,  false};
  if (!fits[static_cast<int>(options.shape)])
    fail_image(options, {"the extent does not suit the shape"});
  if (options.format == Format::unknown) fail_image(options, {"it needs a format"});
  if (options.shape == ImageShape::cube_array && !device.info.has("imageCubeArray")) {
    fail_image<Unsupported>(options, {"the device lacks imageCubeArray"});
  }
}

VkImageCreateInfo checked_request(const LogicalDevice& device, const ImageOptions& options) {
  check_shape(device, options);
  const VkFormatFeatureFlags can = device.format_properties(options.format).optimalTilingFeatures;
  VkImageUsageFlags usage = 0;
  if ((can & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT) != 0) usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
  if ((can & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) != 0) usage |= VK_IMAGE_USAGE_STORAGE_BIT;
  if (usage == 0) fail_image<Unsupported>(options, {"the device lacks the format"});
  const Geometry geometry = geometry_of(options);
  const VkImageCreateInfo request{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = geometry.flags,
      .imageType = geometry.type,
      .format = static_cast<VkFormat>(facts(options.format).vk_format),
      .extent = geometry.extent,
      .mipLevels = 1,
      .arrayLayers = geometry.layers,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImageFormatProperties most;
  if (device.vk.GetPhysicalDeviceImageFormatProperties(
          device.handles.physical_device, request.format, request.imageType, request.tiling,
          request.usage, request.flags, &most) != VK_SUCCESS) {
    fail_image<Unsupported>(options, {"the device lacks the format in that shape"});
  }
  const std::uint32_t deepest =
      geometry.type == VK_IMAGE_TYPE_3D ? most.maxExtent.depth : most.maxArrayLayers;
  if (options.extent.width > most.maxExtent.width ||
      options.extent.height > most.maxExtent.height || options.extent.depth > deepest) {
    fail_image<Unsupported>(options, {"the device allows ", most.maxExtent.width, "x",
                                      most.maxExtent.height, "x", deepest});
  }
  const std::uint64_t bytes = options.extent.texels() * facts(options.format).texel_bytes();
  if (const auto limit =
          std::min<std::uint64_t>(most.maxResourceSize, device.info.max_allocation_bytes);
      bytes > limit) {
    fail_image<Unsupported>(options, {"it takes ", bytes, " bytes, and the device allows ", limit});
  }
  return request;
}

}  // namespace

VkImageSubresourceRange ImageState::all() const {
  return {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, geometry_of(options).layers};
}

VkBufferImageCopy ImageState::whole_copy(std::uint64_t buffer_offset) const {
  const Geometry geometry = geometry_of(options);
  return {.bufferOffset = buffer_offset,
          .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, geometry.layers},
          .imageExtent = geometry.extent};
}

std::shared_ptr<ImageState> adopt_image(const std::shared_ptr<DeviceState>& device_state,
                                        const AdoptedImage& adopted) {
  const LogicalDevice& device = device_state->device;
  if (adopted.image == VK_NULL_HANDLE) fail({"cannot adopt a null VkImage"});
  if (adopted.layout == VK_IMAGE_LAYOUT_UNDEFINED ||
      adopted.layout == VK_IMAGE_LAYOUT_PREINITIALIZED) {
    fail({"an adopted image needs a layout that recordings can return it to"});
  }
  check_shape(device, adopted.options);
  auto state = std::make_shared<ImageState>();
  state->device_state = device_state;
  // A driver may number an image and a buffer alike.
  state->key = ~std::bit_cast<std::uint64_t>(adopted.image);
  state->filters_linearly =
      (device.format_properties(adopted.options.format).optimalTilingFeatures &
       VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) != 0;
  state->usage = adopted.usage;
  state->handle = adopted.image;
  state->options = adopted.options;
  state->home_layout = adopted.layout;
  if ((adopted.usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT)) != 0) {
    state->view =
        device.make(device.vk.CreateImageView, device.vk.DestroyImageView,
                    {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                     .image = adopted.image,
                     .viewType = static_cast<VkImageViewType>(adopted.options.shape),
                     .format = static_cast<VkFormat>(facts(adopted.options.format).vk_format),
                     .subresourceRange = state->all()},
                    "make an image view");
  }
  return state;
}

std::shared_ptr<ImageState> make_image(const std::shared_ptr<DeviceState>& device_state,
                                       const ImageOptions& options) {
  const LogicalDevice& device = device_state->device;
  const VkImageCreateInfo request = checked_request(device, options);
  auto image = device.make(device.vk.CreateImage, device.vk.DestroyImage, request, "make an image");
  VkMemoryRequirements needs;
  device.vk.GetImageMemoryRequirements(device.handle(), image.get(), &needs);
  Allocation memory = device_state->allocator.allocate(needs, MemoryUse::device, true);
  check(device.vk.BindImageMemory(device.handle(), image.get(), memory->block->memory.get(),
                                  memory->offset),
        "give an image its memory");
  auto state = adopt_image(device_state, {image.get(), options, request.usage});
  state->owned = std::move(image);
  state->memory = std::move(memory);
  return state;
}

const ImageState& state_of(const ImageView& image) {
  if (!image) fail({"the image was never made, or was moved from"});
  return *static_cast<const ImageState*>(image.resource().object);
}

}  // namespace shadergen::detail

namespace shadergen {

const ImageOptions& ImageView::options() const { return detail::state_of(*this).options; }
VkImage ImageView::handle() const { return detail::state_of(*this).handle; }
VkImageView ImageView::view_handle() const { return detail::state_of(*this).view.get(); }

}  // namespace shadergen
