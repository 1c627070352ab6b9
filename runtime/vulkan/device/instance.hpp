#pragma once

#include "shadergen/device.hpp"
#include "vulkan/device/api.hpp"

namespace shadergen::detail {

using MessageHandler = decltype(DeviceOptions::on_message);

// The runtime asks for no more, as its table of features has the later ones by their extensions.
inline constexpr std::uint32_t kNewestVersion = VK_API_VERSION_1_3;

class Instance {
 public:
  explicit Instance(const DeviceOptions& options);
  explicit Instance(const AdoptedDevice& adopted);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  Api api;
  VkInstance handle = VK_NULL_HANDLE;
  std::uint32_t version = kNewestVersion;   // that the application asked for
  std::uint32_t known_header = UINT32_MAX;  // of the validation layer, if that is on
  bool prints = false;                      // it delivers the output of debugPrintfEXT

 private:
  bool owned_ = false;
  MessageHandler on_message_;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
};

}  // namespace shadergen::detail
