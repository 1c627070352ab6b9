#include "gpu.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <ranges>

namespace shadergen::scenarios {
namespace {

VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                          VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                          const VkDebugUtilsMessengerCallbackDataEXT* data,
                                          void* /*user*/) {
  std::fprintf(stderr, "validation: %s\n", data->pMessage);
  std::_Exit(kBroken);
}

void require_extensions(VkPhysicalDevice physical, const std::vector<const char*>& names) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> present(count);
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, present.data());
  for (const std::string_view name : names) {
    if (std::ranges::none_of(present, [&](const auto& one) { return name == one.extensionName; })) {
      std::fprintf(stderr, "the device lacks %s\n", std::string(name).c_str());
      std::_Exit(kDeviceLacksIt);
    }
  }
}

}  // namespace

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "it is not so that %s\n", what);
  std::_Exit(kBroken);
}

Gpu::Gpu(const GpuOptions& options) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkValidationFeatureEnableEXT hazards =
      VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeatureDisableEXT cache =
      VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
  const VkValidationFeaturesEXT checks{
      VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &hazards, 1, &cache};
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const std::array extensions{"VK_EXT_debug_utils", "VK_EXT_validation_features"};
  const VkInstanceCreateInfo start{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pNext = options.validation ? &checks : nullptr,
                                   .pApplicationInfo = &application,
                                   .enabledLayerCount = options.validation ? 1U : 0U,
                                   .ppEnabledLayerNames = &layer,
                                   .enabledExtensionCount = options.validation ? 2U : 1U,
                                   .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateInstance(&start, nullptr, &instance));
  const VkDebugUtilsMessengerCreateInfoEXT listener{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = on_message};
  check(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
      instance, "vkCreateDebugUtilsMessengerEXT"))(instance, &listener, nullptr, &messenger_));
  uint32_t count = 1;
  vkEnumeratePhysicalDevices(instance, &count, &physical);
  expect(count == 1, "there is a Vulkan device");
  require_extensions(physical, options.extensions);

  VkPhysicalDeviceVulkan13Features features13{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .pNext = options.features,
      .inlineUniformBlock = VK_TRUE,
      .subgroupSizeControl = VK_TRUE,
      .computeFullSubgroups = VK_TRUE,
      .synchronization2 = VK_TRUE};
  // Those of descriptor indexing come with its extension, which old devices lack.
  const VkBool32 indexing =
      std::ranges::count(options.extensions, std::string_view("VK_EXT_descriptor_indexing")) != 0
          ? VK_TRUE
          : VK_FALSE;
  VkPhysicalDeviceVulkan12Features features12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &features13,
      .descriptorIndexing = indexing,
      .descriptorBindingStorageBufferUpdateAfterBind = indexing,
      .descriptorBindingPartiallyBound = indexing,
      .timelineSemaphore = VK_TRUE,
      .bufferDeviceAddress = VK_TRUE};
  const VkPhysicalDeviceFeatures features{.robustBufferAccess =
                                              options.robust ? VK_TRUE : VK_FALSE};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueCount = 1,
                                       .pQueuePriorities = &priority};
  const VkDeviceCreateInfo open{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &features12,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queues,
      .enabledExtensionCount = static_cast<uint32_t>(options.extensions.size()),
      .ppEnabledExtensionNames = options.extensions.data(),
      .pEnabledFeatures = &features};
  check(vkCreateDevice(physical, &open, nullptr, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
}

Gpu::~Gpu() {
  for (const auto& action : std::views::reverse(at_end_)) action();
  vkDestroyDevice(device, nullptr);
  reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
      instance, "vkDestroyDebugUtilsMessengerEXT"))(instance, messenger_, nullptr);
  vkDestroyInstance(instance, nullptr);
}

void Gpu::at_end(std::function<void()> action) {
  const std::lock_guard lock(mutex_);
  at_end_.push_back(std::move(action));
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1U) == 0 ||
         (memory.memoryTypes[type].propertyFlags & wanted) != wanted) {
    ++type;
  }
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type};
  VkDeviceMemory allocation = VK_NULL_HANDLE;
  check(vkAllocateMemory(device, &info, nullptr, &allocation));
  return allocation;
}

Buffer Gpu::unowned_buffer(VkDeviceSize bytes, VkBufferUsageFlags usage, const void* chain) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .pNext = chain,
                                .size = bytes,
                                .usage = usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  Buffer made;
  check(vkCreateBuffer(device, &info, nullptr, &made.handle));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, made.handle, &needs);
  // It starts within its memory, and a planted fault ends within it.
  const VkDeviceSize margin = std::max<VkDeviceSize>(needs.alignment, 1024);
  needs.size += 2 * margin;
  made.memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device, made.handle, made.memory, margin));
  void* mapped = nullptr;
  check(vkMapMemory(device, made.memory, margin, bytes, 0, &mapped));
  made.words = static_cast<uint32_t*>(std::memset(mapped, 0, bytes));
  return made;
}

Buffer Gpu::buffer(VkDeviceSize bytes, VkBufferUsageFlags usage, const void* chain) {
  const Buffer made = unowned_buffer(bytes, usage, chain);
  at_end([=, this] { destroy(made); });
  return made;
}

void Gpu::destroy(const Buffer& buffer) const {
  vkDestroyBuffer(device, buffer.handle, nullptr);
  vkFreeMemory(device, buffer.memory, nullptr);
}

VkImage Gpu::image(VkFormat format, VkImageUsageFlags usage) {
  VkImage made = make(vkCreateImage, vkDestroyImage,
                      {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                       .imageType = VK_IMAGE_TYPE_2D,
                       .format = format,
                       .extent = {4, 4, 1},
                       .mipLevels = 2,
                       .arrayLayers = 2,
                       .samples = VK_SAMPLE_COUNT_1_BIT,
                       .usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, made, &needs);
  const VkBindImageMemoryInfo binding{VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, nullptr, made,
                                      allocate(needs, 0)};
  at_end([=, this] { vkFreeMemory(device, binding.memory, nullptr); });
  check(vkBindImageMemory2(device, 1, &binding));
  return made;
}

Layout Gpu::layout(const LayoutOptions& options) {
  // Out of order, as Vulkan allows.
  const bool is_dynamic = options.type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  const std::array<VkDescriptorSetLayoutBinding, 2> bindings{
      {{1, options.type, options.count, VK_SHADER_STAGE_COMPUTE_BIT, options.immutable_sampler},
       {0, is_dynamic ? options.type : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
        VK_SHADER_STAGE_COMPUTE_BIT}}};
  const std::array<VkDescriptorBindingFlags, 2> each{options.binding_flags, options.binding_flags};
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flags{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, 2, each.data()};
  Layout made;
  made.set = make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                  {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flags, options.flags, 2,
                   bindings.data()});
  const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
  made.pipeline =
      make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
           {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &made.set, 1, &push});
  return made;
}

VkDescriptorSet Gpu::set(const Layout& layout) {
  std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 16}};
  for (int type = 0; type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC; ++type) {
    sizes.push_back({static_cast<VkDescriptorType>(type), 4});
  }
  const VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr, 1};
  const VkDescriptorSetAllocateInfo info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
      make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
           {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, &blocks,
            VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, 1, static_cast<uint32_t>(sizes.size()),
            sizes.data()}),
      1, &layout.set};
  VkDescriptorSet made = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device, &info, &made));
  return made;
}

VkPipeline Gpu::pipeline(const Layout& layout, const std::string& kernel,
                         const std::function<void(VkComputePipelineCreateInfo&)>& change) {
  const std::vector<uint32_t> words = read_module(kernel);
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      words.size() * sizeof(uint32_t), words.data()};
  VkShaderModule module = VK_NULL_HANDLE;
  check(vkCreateShaderModule(device, &code, nullptr, &module));
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                VK_SHADER_STAGE_COMPUTE_BIT, module, "main"},
      .layout = layout.pipeline};
  if (change) change(info);
  VkPipeline made = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &made));
  vkDestroyShaderModule(device, module, nullptr);
  at_end([=, this] { vkDestroyPipeline(device, made, nullptr); });
  return made;
}

VkCommandBuffer Gpu::begin(VkCommandBufferUsageFlags usage, VkCommandBufferLevel level) {
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         make(vkCreateCommandPool, vkDestroyCommandPool,
                                              {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                               VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT}),
                                         level, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(device, &info, &commands));
  const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  const VkCommandBufferBeginInfo start{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage,
                                       &nothing};
  check(vkBeginCommandBuffer(commands, &start));
  return commands;
}

void Gpu::run(const std::vector<VkCommandBuffer>& commands) {
  VkFence fence = make(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = static_cast<uint32_t>(commands.size()),
                           .pCommandBuffers = commands.data()};
  {
    const std::lock_guard lock(mutex_);
    check(vkQueueSubmit(queue, 1, &batch, fence));
  }
  check(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
}

std::vector<uint32_t> read_module(const std::string& kernel) {
  const char* const folder = std::getenv("SCENARIO_MODULES");
  expect(folder != nullptr, "SCENARIO_MODULES is set");
  const std::filesystem::path path = std::filesystem::path(folder) / (kernel + ".spv");
  const auto bytes = std::filesystem::file_size(path);
  std::vector<uint32_t> words(bytes / sizeof(uint32_t));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(bytes));
  return words;
}

void barrier(VkCommandBuffer commands) {
  const VkMemoryBarrier all{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all,
                       0, nullptr, 0, nullptr);
}

void transition(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to) {
  const VkImageMemoryBarrier all{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                 nullptr,
                                 VK_ACCESS_MEMORY_WRITE_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                 from,
                                 to,
                                 VK_QUEUE_FAMILY_IGNORED,
                                 VK_QUEUE_FAMILY_IGNORED,
                                 image,
                                 {VK_IMAGE_ASPECT_COLOR_BIT, 0, 2, 0, 2}};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1, &all);
}

}  // namespace shadergen::scenarios
