#include "graphics/canvas.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <ranges>

// The test links no loader, so each function is looked up where it is called.
#define VULKAN(name) \
  reinterpret_cast<PFN_vk##name>(host_.get_instance_proc_addr(host_.instance, "vk" #name))
#define CREATE(Type, ...) \
  create<Vk##Type, Vk##Type##CreateInfo>(VULKAN(Create##Type), VULKAN(Destroy##Type), __VA_ARGS__)

namespace shadergen {
namespace {

constexpr VkFormat kPixelFormat = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkImageLayout kLayout = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkImageSubresourceRange kWholeImage{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
constexpr VkRect2D kWholeCanvas{{0, 0}, {kSide, kSide}};

void check(VkResult result) {
  if (result != VK_SUCCESS) throw Error("Vulkan gave the result " + std::to_string(result));
}

class Canvas {
 public:
  explicit Canvas(const Drawing& drawing) : drawing_(drawing) {}
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  ~Canvas() {
    for (const auto& destroy : std::views::reverse(destroyers_)) destroy();
  }

  std::vector<Pixel> draw() {
    open_device();
    begin_commands();
    const Picture texture = picture(2, VK_IMAGE_USAGE_SAMPLED_BIT);
    barrier(texture.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    VULKAN(CmdCopyBufferToImage)(commands_, buffer(bytes_of(kTexels)).handle, texture.image,
                                 VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &texture.whole);
    barrier(texture.image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, kLayout);
    const Picture target = picture(kSide, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    barrier(target.image, VK_IMAGE_LAYOUT_UNDEFINED, kLayout);
    VkRenderPass pass = begin_pass(target.view);
    bind_pipeline(pass, bind_resources(texture.view));
    if (!drawing_.vertices.empty()) {
      const VkDeviceSize start = 0;
      const HostBuffer vertices = buffer(drawing_.vertices);
      VULKAN(CmdBindVertexBuffers)(commands_, 0, 1, &vertices.handle, &start);
    }
    VULKAN(CmdDraw)(commands_, drawing_.vertex_count, 1, 0, 0);
    VULKAN(CmdEndRenderPass)(commands_);
    barrier(target.image, kLayout, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    std::vector<Pixel> pixels(std::size_t{kSide} * kSide, Pixel{1, 2, 3, 4});
    const HostBuffer result = buffer(std::as_bytes(std::span(pixels)));
    VULKAN(CmdCopyImageToBuffer)(commands_, target.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                 result.handle, 1, &target.whole);
    barrier(target.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, kLayout);
    submit();
    std::memcpy(pixels.data(), result.bytes, pixels.size() * sizeof(Pixel));
    return pixels;
  }

 private:
  struct HostBuffer {
    VkBuffer handle;
    void* bytes;
  };
  struct Picture {
    VkImage image;
    VkImageView view;
    VkBufferImageCopy whole;
  };

  template <typename Handle, typename Info>
  Handle create(auto make, auto destroy, const Info& info) {
    Handle handle{};
    check(make(device_, &info, nullptr, &handle));
    destroyers_.emplace_back([=, this] { destroy(device_, handle, nullptr); });
    return handle;
  }

  std::array<Kernel, 2> shaders() const {
    return {drawing_.vertex_shader, drawing_.fragment_shader};
  }

  // With only the features that the shaders list, so that the layer reports any that they leave
  // out.
  void open_device() {
    std::array<VkQueueFamilyProperties, 16> families{};
    auto count = static_cast<std::uint32_t>(families.size());
    VULKAN(GetPhysicalDeviceQueueFamilyProperties)(host_.physical_device, &count, families.data());
    while ((families.at(family_).queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0) ++family_;
    const auto needs = [&](std::string_view feature) -> VkBool32 {
      return std::ranges::any_of(shaders(),
                                 [&](Kernel shader) {
                                   return std::ranges::count(shader->features.span(), feature,
                                                             &Text::view) != 0;
                                 })
                 ? VK_TRUE
                 : VK_FALSE;
    };
    VkPhysicalDeviceVulkan13Features newest{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .shaderDemoteToHelperInvocation = needs("shaderDemoteToHelperInvocation")};
    const VkPhysicalDeviceVulkan12Features newer{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = &newest,
        .shaderFloat16 = needs("shaderFloat16")};
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family_, 1, &priority};
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &newer, 0, 1, &queue};
    check(VULKAN(CreateDevice)(host_.physical_device, &info, nullptr, &device_));
    destroyers_.emplace_back([this] { VULKAN(DestroyDevice)(device_, nullptr); });
  }

  void begin_commands() {
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool =
            CREATE(CommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family_}),
        .commandBufferCount = 1};
    check(VULKAN(AllocateCommandBuffers)(device_, &info, &commands_));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(VULKAN(BeginCommandBuffer)(commands_, &begin));
  }

  void submit() {
    check(VULKAN(EndCommandBuffer)(commands_));
    VkQueue queue{};
    VULKAN(GetDeviceQueue)(device_, family_, 0, &queue);
    const VkSubmitInfo work{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands_};
    check(VULKAN(QueueSubmit)(queue, 1, &work, VK_NULL_HANDLE));
    check(VULKAN(QueueWaitIdle)(queue));
  }

  // Between all earlier work and all later. It also changes an image's layout.
  void barrier(VkImage changed, VkImageLayout from, VkImageLayout to) {
    constexpr VkAccessFlags kAny = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAny, kAny};
    const VkImageMemoryBarrier image{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .srcAccessMask = kAny,
                                     .dstAccessMask = kAny,
                                     .oldLayout = from,
                                     .newLayout = to,
                                     .image = changed,
                                     .subresourceRange = kWholeImage};
    VULKAN(CmdPipelineBarrier)(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0,
                               1, &memory, 0, nullptr, 1, &image);
  }

  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties offered;
    VULKAN(GetPhysicalDeviceMemoryProperties)(host_.physical_device, &offered);
    for (std::uint32_t type = 0; type < offered.memoryTypeCount; ++type) {
      if ((needs.memoryTypeBits >> type & 1U) == 0 ||
          (offered.memoryTypes[type].propertyFlags & wanted) != wanted)
        continue;
      return create<VkDeviceMemory, VkMemoryAllocateInfo>(
          VULKAN(AllocateMemory), VULKAN(FreeMemory),
          {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
    }
    throw Error("the device has no suitable memory");
  }

  HostBuffer buffer(std::span<const std::byte> contents) {
    HostBuffer made{CREATE(
        Buffer, {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                 .size = contents.size(),
                 .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                          VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT})};
    VkMemoryRequirements needs;
    VULKAN(GetBufferMemoryRequirements)(device_, made.handle, &needs);
    VkDeviceMemory memory =
        allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(VULKAN(BindBufferMemory)(device_, made.handle, memory, 0));
    check(VULKAN(MapMemory)(device_, memory, 0, VK_WHOLE_SIZE, 0, &made.bytes));
    std::memcpy(made.bytes, contents.data(), contents.size());
    return made;
  }

  Picture picture(std::uint32_t side, VkImageUsageFlags usage) {
    VkImage image = CREATE(Image, {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                   .imageType = VK_IMAGE_TYPE_2D,
                                   .format = kPixelFormat,
                                   .extent = {side, side, 1},
                                   .mipLevels = 1,
                                   .arrayLayers = 1,
                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                   .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                            VK_IMAGE_USAGE_TRANSFER_DST_BIT});
    VkMemoryRequirements needs;
    VULKAN(GetImageMemoryRequirements)(device_, image, &needs);
    check(VULKAN(BindImageMemory)(device_, image, allocate(needs, 0), 0));

    VkImageView view = CREATE(ImageView, {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                          .image = image,
                                          .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                          .format = kPixelFormat,
                                          .subresourceRange = kWholeImage});
    return {
        image,
        view,
        {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {side, side, 1}}};
  }

  VkRenderPass begin_pass(VkImageView target) {
    const VkAttachmentDescription colour{.format = kPixelFormat,
                                         .samples = VK_SAMPLE_COUNT_1_BIT,
                                         .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                         .initialLayout = kLayout,
                                         .finalLayout = kLayout};
    const VkAttachmentReference reference{0, kLayout};
    const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &reference};
    VkRenderPass pass = CREATE(RenderPass, {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0,
                                            1, &colour, 1, &subpass});
    VkFramebuffer frame = CREATE(Framebuffer, {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr,
                                               0, pass, 1, &target, kSide, kSide, 1});
    const VkClearValue zeros{};
    const VkRenderPassBeginInfo begin{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, frame, kWholeCanvas, 1, &zeros};
    VULKAN(CmdBeginRenderPass)(commands_, &begin, VK_SUBPASS_CONTENTS_INLINE);
    return pass;
  }

  VkPipelineLayout bind_resources(VkImageView texture) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};  // never empty
    for (const Kernel shader : shaders()) {
      for (const BindingInfo& binding : shader->bindings) {
        const auto type = static_cast<VkDescriptorType>(binding.kind);
        bindings.push_back(
            {binding.binding, type, binding.count, static_cast<VkShaderStageFlags>(shader->stage)});
        sizes.push_back({type, binding.count});
      }
    }
    VkDescriptorSetLayout set_layout = CREATE(
        DescriptorSetLayout, {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                              static_cast<std::uint32_t>(bindings.size()), bindings.data()});
    VkDescriptorPool pool =
        CREATE(DescriptorPool, {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1,
                                static_cast<std::uint32_t>(sizes.size()), sizes.data()});
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                           pool, 1, &set_layout};
    VkDescriptorSet set{};
    check(VULKAN(AllocateDescriptorSets)(device_, &info, &set));
    const VkDescriptorImageInfo image{CREATE(Sampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO}),
                                      texture, kLayout};
    const VkDescriptorBufferInfo uniforms{buffer(drawing_.uniforms).handle, 0, VK_WHOLE_SIZE};
    for (const VkDescriptorSetLayoutBinding& binding : bindings) {
      const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       nullptr,
                                       set,
                                       binding.binding,
                                       0,
                                       1,
                                       binding.descriptorType,
                                       &image,
                                       &uniforms};
      VULKAN(UpdateDescriptorSets)(device_, 1, &write, 0, nullptr);
    }
    VkPipelineLayout layout = CREATE(PipelineLayout, {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                      nullptr, 0, 1, &set_layout});
    VULKAN(CmdBindDescriptorSets)(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0,
                                  nullptr);
    return layout;
  }

  VkPipelineShaderStageCreateInfo stage_of(Kernel shader) {
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = static_cast<VkShaderStageFlagBits>(shader->stage),
            .module = CREATE(ShaderModule, {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                            shader.spirv().size_bytes(), shader.spirv().data()}),
            .pName = shader->entry_point.data()};
  }

  void bind_pipeline(VkRenderPass pass, VkPipelineLayout layout) {
    const std::array stages{stage_of(drawing_.vertex_shader), stage_of(drawing_.fragment_shader)};
    std::vector<VkVertexInputAttributeDescription> attributes;
    for (const VertexAttribute& attribute : drawing_.vertex_shader->vertex_attributes) {
      attributes.push_back(attribute.as<VkVertexInputAttributeDescription>());
    }
    const VkVertexInputBindingDescription stream{0, drawing_.vertex_shader->vertex_stride};
    const VkPipelineVertexInputStateCreateInfo inputs{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        nullptr,
        0,
        attributes.empty() ? 0U : 1U,
        &stream,
        static_cast<std::uint32_t>(attributes.size()),
        attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
    constexpr float kSize = kSide;
    const VkViewport viewport = drawing_.y_up ? VkViewport{0, kSize, kSize, -kSize, 0, 1}
                                              : VkViewport{0, 0, kSize, kSize, 0, 1};
    const VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        nullptr,
        0,
        1,
        &viewport,
        1,
        &kWholeCanvas};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState replace{.colorWriteMask = 0xf};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &replace};
    const auto make = [&](VkDevice device, const auto* info, std::nullptr_t, VkPipeline* made) {
      return VULKAN(CreateGraphicsPipelines)(device, VK_NULL_HANDLE, 1, info, nullptr, made);
    };
    auto* pipeline = create<VkPipeline, VkGraphicsPipelineCreateInfo>(
        make, VULKAN(DestroyPipeline),
        {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
         .stageCount = 2,
         .pStages = stages.data(),
         .pVertexInputState = &inputs,
         .pInputAssemblyState = &assembly,
         .pViewportState = &view,
         .pRasterizationState = &raster,
         .pMultisampleState = &samples,
         .pColorBlendState = &blend,
         .layout = layout,
         .renderPass = pass});
    VULKAN(CmdBindPipeline)(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  }

  const Drawing& drawing_;
  const AdoptedDevice& host_ = checked_device().handles();  // for its instance and its layer
  std::uint32_t family_ = 0;
  VkDevice device_{};
  VkCommandBuffer commands_{};
  std::vector<std::function<void()>> destroyers_;
};

}  // namespace

std::vector<Pixel> draw(const Drawing& drawing) { return Canvas(drawing).draw(); }

}  // namespace shadergen

#undef CREATE
#undef VULKAN
