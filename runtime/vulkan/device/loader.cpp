#include "vulkan/device/loader.hpp"

#include "format/fault.hpp"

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

#if defined(_WIN32)
constexpr const char* kLibraries[] = {"vulkan-1.dll"};
constexpr const char* kDriverAdvice =
    "Install your GPU's driver from its maker, which includes Vulkan";
constexpr const char* kLayerAdvice = "install the Vulkan SDK";
#elif defined(__APPLE__)
// The loader comes first, as only it can add layers. macOS searches neither the Vulkan SDK's folder
// nor Homebrew's.
constexpr const char* kLibraries[] = {"libvulkan.1.dylib",
                                      "libvulkan.dylib",
                                      "vulkan.framework/vulkan",
                                      "/usr/local/lib/libvulkan.1.dylib",
                                      "/opt/homebrew/lib/libvulkan.1.dylib",
                                      "libMoltenVK.dylib",
                                      "MoltenVK.framework/MoltenVK",
                                      "/usr/local/lib/libMoltenVK.dylib",
                                      "/opt/homebrew/lib/libMoltenVK.dylib"};
constexpr const char* kDriverAdvice =
    "Install the Vulkan SDK, or `brew install molten-vk vulkan-loader`. A program that links "
    "MoltenVK itself sets DeviceOptions::get_instance_proc_addr";
constexpr const char* kLayerAdvice =
    "install the Vulkan SDK, or `brew install vulkan-validationlayers`";
#elif defined(__ANDROID__)
constexpr const char* kLibraries[] = {"libvulkan.so"};
constexpr const char* kDriverAdvice = "Vulkan 1.1 needs Android 9 or later, and a GPU that has it";
constexpr const char* kLayerAdvice = "put libVkLayer_khronos_validation.so in the app's jniLibs";
#else
constexpr const char* kLibraries[] = {"libvulkan.so.1", "libvulkan.so"};
constexpr const char* kDriverAdvice =
    "Install your GPU's Vulkan driver, or one that runs on the CPU: on Debian or Ubuntu, "
    "`apt install libvulkan1 mesa-vulkan-drivers`";
constexpr const char* kLayerAdvice = "on Debian or Ubuntu, `apt install vulkan-validationlayers`";
#endif

// The library stays open: drivers do not take well to being unloaded.
void* entry_point_in(const char* file) {
  constexpr const char* kName = "vkGetInstanceProcAddr";
#ifdef _WIN32
  HMODULE library = LoadLibraryA(file);
  return library != nullptr ? reinterpret_cast<void*>(GetProcAddress(library, kName)) : nullptr;
#else
  void* library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  return library != nullptr ? dlsym(library, kName) : nullptr;
#endif
}

PFN_vkGetInstanceProcAddr open_loader() {
  for (const char* file : kLibraries) {
    if (void* function = entry_point_in(file))
      return reinterpret_cast<PFN_vkGetInstanceProcAddr>(function);
  }
  return nullptr;
}

}  // namespace

PFN_vkGetInstanceProcAddr entry_point_or_loader(PFN_vkGetInstanceProcAddr given) {
  if (given != nullptr) return given;
  static const PFN_vkGetInstanceProcAddr loader = open_loader();
  if (loader == nullptr) fail_without_driver("the Vulkan loader is not installed");
  return loader;
}

void fail_without_driver(std::string_view problem) { fail({problem, ". ", kDriverAdvice}); }

void fail_without_layer(std::string_view layer) {
  fail({"validation and debugPrintfEXT need the layer ", layer, ": ", kLayerAdvice});
}

}  // namespace shadergen::detail
