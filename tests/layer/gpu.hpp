// Just enough plain Vulkan for the scenarios. They share nothing with shadergen's runtime, as the
// layer is for programs that do not use it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace shadergen::scenarios {

// The exit statuses of the program.
inline constexpr int kBroken = 3;
inline constexpr int kDeviceLacksIt = 77;

void expect(bool holds, const char* what);
inline void check(VkResult result) { expect(result == VK_SUCCESS, "a Vulkan call succeeds"); }

struct GpuOptions {
  std::vector<const char*> extensions;
  void* features = nullptr;  // a chain
  bool robust = false;
  bool validation = true;  // any message of which ends the program
};

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  uint32_t* words = nullptr;
};

struct LayoutOptions {
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;  // of binding 1
  uint32_t count = 1;
  VkDescriptorBindingFlags binding_flags = 0;
  VkDescriptorSetLayoutCreateFlags flags = 0;
  const VkSampler* immutable_sampler = nullptr;
};

struct Layout {
  VkDescriptorSetLayout set = VK_NULL_HANDLE;
  VkPipelineLayout pipeline = VK_NULL_HANDLE;
};

class Gpu {
 public:
  explicit Gpu(const GpuOptions& options);
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  // The object lasts as long as the device.
  template <typename Info, typename Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*release)(VkDevice, Handle, const VkAllocationCallbacks*),
              const std::type_identity_t<Info>& info) {
    Handle handle = VK_NULL_HANDLE;
    check(create(device, &info, nullptr, &handle));
    at_end([=, this] { release(device, handle, nullptr); });
    return handle;
  }
  void at_end(std::function<void()> action);
  template <typename Function>
  Function function(const char* name) const {
    return reinterpret_cast<Function>(vkGetDeviceProcAddr(device, name));
  }

  // It is not made for copying from. The caller of the first destroys it.
  Buffer unowned_buffer(VkDeviceSize bytes, VkBufferUsageFlags usage, const void* chain = nullptr);
  Buffer buffer(VkDeviceSize bytes, VkBufferUsageFlags usage, const void* chain = nullptr);
  void destroy(const Buffer& buffer) const;
  // Of 4 x 4 texels, with 2 levels and 2 layers.
  VkImage image(VkFormat format, VkImageUsageFlags usage);
  Layout layout(const LayoutOptions& options);
  VkDescriptorSet set(const Layout& layout);
  VkPipeline pipeline(const Layout& layout, const std::string& kernel,
                      const std::function<void(VkComputePipelineCreateInfo&)>& change = {});
  VkCommandBuffer begin(VkCommandBufferUsageFlags usage = 0,
                        VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  // Submits, and waits for a fence.
  void run(const std::vector<VkCommandBuffer>& commands);

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;

 private:
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted);

  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  std::mutex mutex_;  // for the queue and the list
  std::vector<std::function<void()>> at_end_;
};

std::vector<uint32_t> read_module(const std::string& kernel);
// Between all earlier and all later commands.
void barrier(VkCommandBuffer commands);
void transition(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to);

}  // namespace shadergen::scenarios
