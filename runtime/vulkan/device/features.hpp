#pragma once

#include <array>
#include <string>
#include <vector>

#include "format/feature_table.hpp"
#include "vulkan/device/api.hpp"

namespace shadergen::detail {

// What a physical device offers, before its features are asked for.
struct PhysicalDevice {
  VkPhysicalDevice handle;
  std::uint32_t version;       // that the device and the instance both have
  std::uint32_t known_header;  // of the validation layer, which must see nothing newer
  std::vector<VkExtensionProperties> extensions;

  bool has(std::string_view extension) const;
};

// The features that the runtime knows and a device has, as vkCreateDevice takes them.
class Features {
 public:
  Features(const Api& api, const PhysicalDevice& physical, const std::vector<std::string>& disabled,
           bool robust_access);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  const void* chain() const { return structs_.data(); }

  std::vector<std::string> names;
  std::vector<const char*> extensions;

 private:
  // VkPhysicalDeviceFeatures is the longest struct.
  static constexpr std::size_t kMaxMembers = sizeof(VkPhysicalDeviceFeatures) / sizeof(VkBool32);

  // Every features struct has this form, so none needs a header as new as itself.
  struct Struct {
    std::uint32_t type;
    void* next;
    std::array<VkBool32, kMaxMembers> flags;
  };

  std::vector<Struct> structs_;
};

}  // namespace shadergen::detail
