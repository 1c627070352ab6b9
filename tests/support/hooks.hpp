#pragma once

#include <functional>
#include <shadergen/device.hpp>

namespace shadergen {

// Gets a device function's name and the driver's own, and gives the one that the runtime is to
// call.
using Hook = std::function<PFN_vkVoidFunction(std::string_view name, PFN_vkVoidFunction real)>;

// The same device, to be adopted through `hook`. There is one hook at a time.
inline AdoptedDevice hooked(AdoptedDevice device, Hook hook) {
  static Hook current;
  static PFN_vkGetInstanceProcAddr instance_function;
  static PFN_vkGetDeviceProcAddr device_function;
  struct Lookups {
    static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL of_device(VkDevice handle, const char* name) {
      return current(name, device_function(handle, name));
    }
    static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL of_instance(VkInstance handle,
                                                                const char* name) {
      const PFN_vkVoidFunction real = instance_function(handle, name);
      if (std::string_view(name) != "vkGetDeviceProcAddr") return real;
      device_function = reinterpret_cast<PFN_vkGetDeviceProcAddr>(real);
      return reinterpret_cast<PFN_vkVoidFunction>(of_device);
    }
  };
  current = std::move(hook);
  instance_function = std::exchange(device.get_instance_proc_addr, Lookups::of_instance);
  return device;
}

}  // namespace shadergen
