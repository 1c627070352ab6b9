#include "vulkan/device/api.hpp"

#include "shadergen/device.hpp"

namespace shadergen::detail {
namespace {

constexpr std::pair<VkResult, std::string_view> kResultTexts[] = {
    {VK_ERROR_OUT_OF_HOST_MEMORY, "out of host memory"},
    {VK_ERROR_OUT_OF_DEVICE_MEMORY, "out of device memory"},
    {VK_ERROR_DEVICE_LOST,
     "the device was lost. A kernel may have run too long or reached outside its buffers; "
     "make a new Device to go on"},
    {VK_ERROR_INITIALIZATION_FAILED, "the driver failed to initialise it"},
    {VK_ERROR_MEMORY_MAP_FAILED, "the memory cannot be mapped"},
    {VK_ERROR_LAYER_NOT_PRESENT, "a layer's library cannot be loaded"},
    {VK_ERROR_EXTENSION_NOT_PRESENT, "an extension is missing"},
    {VK_ERROR_FEATURE_NOT_PRESENT, "a feature is missing"},
    {VK_ERROR_TOO_MANY_OBJECTS, "there are too many objects of its kind"},
    {VK_ERROR_FORMAT_NOT_SUPPORTED, "the device lacks the format"},
};

}  // namespace

void Api::load(VkInstance instance, bool has_debug_utils) {
#define SHADERGEN_LOAD(name) name = find<PFN_vk##name>(instance, "vk" #name);
  SHADERGEN_INSTANCE_FUNCTIONS(SHADERGEN_LOAD)
#undef SHADERGEN_LOAD
  if (has_debug_utils) return;
  SetDebugUtilsObjectNameEXT = nullptr;
  CmdBeginDebugUtilsLabelEXT = nullptr;
  CmdEndDebugUtilsLabelEXT = nullptr;
}

void Api::load(VkDevice device) {
#define SHADERGEN_LOAD(name) \
  name = reinterpret_cast<PFN_vk##name>(GetDeviceProcAddr(device, "vk" #name));
  SHADERGEN_DEVICE_FUNCTIONS(SHADERGEN_LOAD)
#undef SHADERGEN_LOAD
  if (auto* by_extension = GetDeviceProcAddr(device, "vkGetBufferDeviceAddressKHR")) {
    GetBufferDeviceAddress = reinterpret_cast<PFN_vkGetBufferDeviceAddress>(by_extension);
  }
}

void fail_call(VkResult result, std::string_view action) {
  for (const auto& [code, text] : kResultTexts) {
    if (code != result) continue;
    const std::string message = concat({"cannot ", action, ": ", text});
    if (result == VK_ERROR_DEVICE_LOST) throw DeviceLost(message);
    if (is_out_of_memory(result)) throw OutOfMemory(message);
    throw Error(message);
  }
  fail({"cannot ", action, ": the driver returned VkResult ", std::to_string(result)});
}

}  // namespace shadergen::detail
