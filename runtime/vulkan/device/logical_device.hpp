#pragma once

#include "vulkan/device/instance.hpp"

namespace shadergen::detail {

// A VkDevice, made or adopted, and the facts about it. Nothing here changes once it is made.
class LogicalDevice {
 public:
  explicit LogicalDevice(const DeviceOptions& options);
  explicit LogicalDevice(const AdoptedDevice& from);
  LogicalDevice(const LogicalDevice&) = delete;
  LogicalDevice& operator=(const LogicalDevice&) = delete;
  ~LogicalDevice();

  template <typename Handle, typename Info>
  Owned<Handle> make(VkResult(VKAPI_PTR* create)(VkDevice, const Info*,
                                                 const VkAllocationCallbacks*, Handle*),
                     typename Owned<Handle>::Destroy destroy,
                     const std::type_identity_t<Info>& what, const char* action) const {
    Handle made = VK_NULL_HANDLE;
    check(create(handle(), &what, nullptr, &made), action);
    return {handle(), made, destroy};
  }

  VkDevice handle() const { return handles.device; }
  VkFormatProperties format_properties(Format format) const;

  Instance instance;
  Api vk;
  AdoptedDevice handles;
  DeviceInfo info;
  const bool adopted;
  std::uint32_t timestamp_bits = 0;

 private:
  void load();
};

}  // namespace shadergen::detail
