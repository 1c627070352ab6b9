#pragma once

#include "vulkan/device/instance.hpp"

namespace shadergen::detail {

// A VkDevice, made or adopted, and the facts about it. Nothing here changes once it is made.
class Gpu {
 public:
  explicit Gpu(const DeviceOptions& options);
  explicit Gpu(const AdoptedDevice& from);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  template <typename Handle, typename Info>
  Owned<Handle> make(VkResult(VKAPI_PTR* create)(VkDevice, const Info*,
                                                 const VkAllocationCallbacks*, Handle*),
                     typename Owned<Handle>::Destroy destroy,
                     const std::type_identity_t<Info>& what, const char* action) const {
    Handle handle = VK_NULL_HANDLE;
    check(create(device(), &what, nullptr, &handle), action);
    return {device(), handle, destroy};
  }

  VkDevice device() const { return handles.device; }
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
