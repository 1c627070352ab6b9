#include "vulkan/device/api.hpp"

#include "shadergen/device.hpp"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <dlfcn.h>
#endif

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

// The library stays open: drivers do not take well to being unloaded.
PFN_vkGetInstanceProcAddr open_loader() {
  void* function = nullptr;
#ifdef _WIN32
  if (HMODULE library = LoadLibraryA("vulkan-1.dll")) {
    function = reinterpret_cast<void*>(GetProcAddress(library, "vkGetInstanceProcAddr"));
  }
#else
  for (const char* name : {"libvulkan.so.1", "libvulkan.so", "libvulkan.1.dylib"}) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
      function = dlsym(library, "vkGetInstanceProcAddr");
      break;
    }
  }
#endif
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(function);
}

}  // namespace

void Api::load(VkInstance instance) {
#define SHADERGEN_LOAD(name) name = find<PFN_vk##name>(instance, "vk" #name);
  SHADERGEN_INSTANCE_FUNCTIONS(SHADERGEN_LOAD)
#undef SHADERGEN_LOAD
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

PFN_vkGetInstanceProcAddr system_loader() {
  static const PFN_vkGetInstanceProcAddr loader = open_loader();
  if (loader == nullptr) fail_without_driver("the Vulkan loader is not installed");
  return loader;
}

void fail_without_driver(std::string_view problem) {
  fail({problem,
        ". Install your GPU's Vulkan driver, or one that runs on the CPU: on Debian or Ubuntu, "
        "`apt install libvulkan1 mesa-vulkan-drivers`"});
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
